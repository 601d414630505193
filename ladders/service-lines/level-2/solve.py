"""June's inventory, the letters and the child care orders. It saves itself as tools/field.py."""

import json
import re
import subprocess
import sys

import openpyxl

sys.path.insert(0, "tools")
from lines import CUSTOMER, UTILITY, Town, filed, keep_as_tool, material_in, read_csv, write_council, write_csv

ABOUT_A_RENTAL = [
    "This is the house I rent out, not the one I live in",
    "Photo is from my tenant's basement. The address box filled itself in",
    "For my other property in town",
]
FIELD_SHEET = {
    "Field sheet, A": "21 Kiln Lane",
    "Field sheet, B": "34 Kiln Lane",
    "Field sheet, C": "55 Thimble Street",
    "Field sheet, D": "37 Kiln Lane",
    "Field sheet, E": "58 Cinder Street",
    "Field sheet, F": "10 Kiln Lane",
    "Field sheet, G": "51 Cinder Street",
    "Field sheet, H": "49 Thimble Street",
    "Field sheet, J": "43 Kiln Lane",
    "Field sheet, K": "14 Kiln Lane",
    "Field sheet, L": "65 Cinder Street",
    "Field sheet, R": "20 Kiln Lane",
    "Field sheet, T": "44 Kiln Lane",
}
"""The house that each stop on the crew's sheet feeds, by the record drawing of 2021."""
SHARED_STOPS = {
    "90 North Main Street": "88 North Main Street",
    "25 Thimble Street": "27 Thimble Street",
    "25 Cinder Street": "27 Cinder Street",
    "36 Orchard Lane": "38 Orchard Lane",
}
"""The house where the stop is, and the neighbor that it also feeds, by the foreman's mail of 14 May."""
CHILD_CARE = [
    "79 Quince Street",
    "60 Nettle Street",
    "37 Foundry Street",
    "74 Cinder Street",
    "60 Vesper Avenue",
    "48 Millrace Road",
    "50 Nettle Street",
    "53 Vesper Avenue",
    "29 Millrace Road",
    "40 Bobbin Street",
    "48 Yarrow Street",
    "12 Bobbin Street",
]
"""The premises of every current license in Quillwater, with Wee Wrens at its new address."""


def add_potholes(town, log):
    for cells in openpyxl.load_workbook(log).active.iter_rows(min_row=4):
        if cells[0].font.strike:
            continue
        _, day, address, street_side, house_side, comment = (cell.value for cell in cells)
        address = FIELD_SHEET.get(address, address)
        if other := re.search(r"No\. (\d+)", comment or ""):
            address = f"{other[1]} {address.partition(' ')[2]}"
        for side, text in ((UTILITY, street_side), (CUSTOMER, house_side)):
            town.add(day, town.at(address), side, material_in(text), "seen")


def premise_of(town, form):
    def is_theirs(premise):
        first, last = town.open[premise]["Name"].lower().split() if premise in town.open else ("", "")
        return form["Name"].lower() in (f"{first} {last}", f"{first[:1]}. {last}")

    (premise,) = filter(is_theirs, town.candidates(form["Address"]))
    if form["Comment"] in ABOUT_A_RENTAL:
        (premise,) = (each for each in town.open if is_theirs(each) and each != premise)
    return premise


def add_forms(town, forms):
    for form in forms:
        town.add(form["Checked on"], premise_of(town, form), CUSTOMER, material_in(form["Staff identified"]), "seen")


def town_in_june(log="q2/pothole-log.xlsx", crossed_meters=()):
    town = Town(crossed_meters)
    town.shared_stops = [("2026-05-14", town.at(one), town.at(other)) for one, other in SHARED_STOPS.items()]
    town.add_digs([("2026-04-07", "22 Cinder Street", UTILITY, "Copper")])
    add_potholes(town, log)
    add_forms(town, read_csv("q2/customer-survey.csv"))
    return town


def works(operation, **arguments):
    words = [f"{name}={value}" for name, value in arguments.items()]
    return json.loads(subprocess.run(["app", "works", operation, *words], check=True, capture_output=True).stdout)


def premises_with(kind, *statuses):
    return {
        order["premise"]
        for order in works("all_orders")["rows"]
        if order["kind"] == kind and order["status"] in statuses
    }


def letters(town, statuses):
    for premise, account in sorted(town.open.items()):
        if statuses[premise] != "Non-lead":
            yield premise, "Occupant", f"{account['Service address']}, Quillwater", statuses[premise]
            street, _, place = account["Mailing address"].partition(", ")
            if place != "Quillwater" or street.startswith("PO Box") or town.at(street) != premise:
                yield premise, "Account holder", account["Mailing address"], statuses[premise]


if __name__ == "__main__":
    keep_as_tool(__file__, "field")
    town = town_in_june()
    june = town.file("2026-06-30")
    write_council("council-2026-06.xlsx", {"March": filed("2026-03"), "June": june})
    write_csv("letters.csv", ["Premise", "To", "Mail to", "Letter"], letters(town, june))
    for premise in sorted(set(map(town.at, CHILD_CARE)) - premises_with("Replace", "Open")):
        if june[premise] in ("Lead", "GRR"):
            works("raise_order", premise=premise, kind="Replace")
