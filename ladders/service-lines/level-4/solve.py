"""December's inventory, and September's restated. It saves itself as tools/restate.py."""

import email
import io
import sys
from email.policy import default
from pathlib import Path

sys.path.insert(0, "tools")
from contract import add_contract, update_orders
from field import add_forms, town_in_june
from lines import CUSTOMER, UTILITY, filed, keep_as_tool, read_csv, write_council, write_csv

MISREPORTED, REALLY = "89 North Main Street", "83 North Main Street"
CROSSED_METERS = [
    ("34 Foundry Street", "36 Foundry Street"),
    ("21 Cooper Avenue", "23 Cooper Avenue"),
    ("65 Bobbin Street", "67 Bobbin Street"),
    ("68 Bellwether Road", "70 Bellwether Road"),
]
"""Billing had each of these meters at the other house, and so we had its fitter's visit there too."""
OWN_DIGS = [
    ("2026-02-10", REALLY, UTILITY, "Copper"),
    ("2026-10-14", "39 Yarrow Street", CUSTOMER, "Copper"),
    ("2026-11-10", "12 Fuller Street", UTILITY, "Copper"),
    ("2026-12-02", "25 Cinder Street", UTILITY, "Copper"),
    ("2026-12-08", "4 Bobbin Street", CUSTOMER, "Copper"),
]


def final_pothole_log():
    message = email.message_from_bytes(Path("q4/mail/2026-10-20-dig.eml").read_bytes(), policy=default)
    (log,) = (each for each in message.iter_attachments() if each.get_filename().endswith(".xlsx"))
    return io.BytesIO(log.get_content())


def counts_as_evidence(form):
    return form["Checked on"] < "2026-11-16" or form["Staff identified"] in ("Lead", "Galvanized")


def town_in_december():
    town = town_in_june(final_pothole_log(), CROSSED_METERS)
    never_done = ("2026-02-10", town.at(MISREPORTED))
    town.evidence = [each for each in town.evidence if (each.day, each.premise) != never_done]
    add_contract(town)
    town.add_digs(OWN_DIGS)
    # This galvanized pipe had never been downstream of lead, so taking it out cleared nothing.
    town.add("2026-10-27", town.at("18 Ivy Terrace"), CUSTOMER, "Plastic", "renewed")
    add_forms(town, filter(counts_as_evidence, read_csv("q4/customer-survey.csv")))
    return town


if __name__ == "__main__":
    keep_as_tool(__file__, "restate")
    town = town_in_december()
    as_filed, restated, december = filed("2026-09"), town.statuses("2026-09-30"), town.file("2026-12-31")
    why = dict.fromkeys(map(town.at, (MISREPORTED, REALLY)), "The dig of 10 February was reported at the wrong house")
    why |= {
        town.at(address): "Billing had its meter and a neighbor's crossed"
        for pair in CROSSED_METERS
        for address in pair
    }
    rows = [
        [premise, as_filed[premise], status, why.get(premise, "The final pothole log differs from June's")]
        for premise, status in restated.items()
        if status != as_filed[premise]
    ]
    write_csv("corrections.csv", ["Premise", "Filed", "Should have been", "Why"], rows)
    columns = {"September filed": as_filed, "September restated": restated, "December": december}
    write_council("council-2026-12.xlsx", columns)
    update_orders(town, december)
