"""The first inventory, and the tool that later ones start from. It saves itself as tools/lines.py.

What only a reader can take from a scan, a mail or a free note is written out here as it was read.
"""

import csv
import difflib
import re
import shutil
from collections import Counter, defaultdict, namedtuple
from datetime import datetime
from pathlib import Path

import openpyxl
from openpyxl.chart import BarChart, Reference

Evidence = namedtuple("Evidence", "day premise side material kind")
"""`kind` is laid (a house's first service), seen, renewed or cleared (a renewal that took lead or GRR pipe out)."""
UTILITY, CUSTOMER = "Utility side", "Customer side"
STATUSES = ["Lead", "GRR", "Unknown", "Non-lead"]
SPELLINGS = {
    "Lead": "lead|ld|pb",
    "Galvanized": r"galv\w*|g\.i",
    "Copper": "copper|cop|cu|type k",
    "Plastic": "pe|poly|hdpe|plastic",
}
SUFFIXES = {
    "Street": "st street",
    "Avenue": "av ave avenue",
    "Road": "rd road",
    "Lane": "ln la lane",
    "Court": "ct court",
    "Drive": "dr drive",
    "Terrace": "ter terr terrace",
}
NOT_DONE = ("Order withdrawn", "Ground frozen", "Not laid", "Ruled out")
RENEWED_IN_2021 = """\
3 Kiln Lane
5 Kiln Lane
7 Kiln Lane
9 Kiln Lane
15 Kiln Lane
21 Kiln Lane
23 Kiln Lane
29 Kiln Lane
31 Kiln Lane
35 Kiln Lane
37 Kiln Lane
41 Kiln Lane
43 Kiln Lane
2 Kiln Lane
8 Kiln Lane
12 Kiln Lane
14 Kiln Lane
16 Kiln Lane
18 Kiln Lane
26 Kiln Lane
28 Kiln Lane
30 Kiln Lane
36 Kiln Lane
40 Kiln Lane
42 Kiln Lane
46 Kiln Lane
57 Cinder Street
59 Cinder Street
65 Cinder Street
60 Cinder Street
59 Thimble Street
56 Thimble Street
"""
"""The houses to which the record drawing's new services lead, as marked up in the field."""
LOOSE_LEAVES = """\
1928-04-10 | 45 Saddler Street | Lead | -
1928-04-12 | 77 Cooper Avenue | Lead | -
1928-04-18 | 40 Cooper Avenue | Copper | -
1928-04-24 | 85 Cooper Avenue | Copper | -
1928-05-03 | 84 Cooper Avenue | Copper | -
1928-05-09 | 14 Quince Street | Copper | -
1928-05-17 | 67 Quince Street | Copper | -
1928-05-18 | 44 Nettle Street | Galvanized | Copper
1928-05-21 | 25 Cooper Avenue | Copper | Galvanized
1928-05-28 | 68 Thimble Street | Lead | Galvanized
1928-05-31 | 18 North Main Street | Lead | Galvanized
1928-06-06 | 23 Cooper Avenue | Lead | -
1928-06-06 | 18 Cinder Street | Copper | -
1928-06-26 | 55 Harrow Street | Copper | Copper
1928-06-26 | 70 Nettle Street | Lead | Galvanized
1928-07-03 | 9 Quince Street | Lead | Galvanized
1928-07-12 | 71 Quince Street | Lead | Galvanized
1928-07-16 | 39 Cooper Avenue | Lead | Copper
1928-07-17 | 73 Quince Street | Copper | Lead
1928-07-18 | 74 Cinder Street | Lead | Copper
1928-07-24 | 71 Thimble Street | Lead | Copper
1928-07-27 | 33 Harrow Street | Galvanized | Copper
1928-08-06 | 26 Nettle Street | Lead | Copper
1928-08-28 | 27 Alder Street | Galvanized | Lead
1928-09-07 | 34 Thimble Street | Galvanized | -
1928-09-10 | 2 Cooper Avenue | Galvanized | -
1928-09-11 | 21 Thimble Street | Galvanized | -
1928-09-13 | 70 Harrow Street | Galvanized | -
1928-09-13 | 15 Thimble Street | Lead | Galvanized
1928-09-17 | 26 Cooper Avenue | Lead | Galvanized
1928-09-24 | 10 Cinder Street | Galvanized | Galvanized
1928-10-01 | 59 Cooper Avenue | Lead | Galvanized
1928-10-05 | 60 Quince Street | Copper | Lead
1928-10-11 | 66 Alder Street | Copper | Lead
1928-10-11 | 23 Fuller Street | Galvanized | Lead
1928-10-23 | 71 Nettle Street | Galvanized | Galvanized
1928-10-30 | 18 Alder Street | Galvanized | Galvanized
1928-10-31 | 15 Saddler Street | Lead | Galvanized
1928-11-07 | 82 South Main Street | Galvanized | Lead
1928-11-12 | 46 Nettle Street | Galvanized | Lead
1928-11-15 | 68 Nettle Street | Lead | Lead
1929-04-04 | 13 Plover Street | Lead | -
1929-04-10 | 25 Saddler Street | Galvanized | -
1929-04-12 | 10 Thimble Street | Galvanized | -
1929-04-17 | 16 Cooper Avenue | Galvanized | -
1929-04-17 | 25 Nettle Street | Galvanized | -
1929-04-18 | 54 Quince Street | Galvanized | -
1929-04-18 | 61 Plover Street | Lead | Copper
1929-04-22 | 9 Cooper Avenue | Lead | Lead
1929-05-06 | 52 Foundry Street | Lead | Lead
1929-05-07 | 8 Alder Street | Copper | Copper
1929-05-13 | 22 Plover Street | Galvanized | Copper
1929-05-21 | 19 Saddler Street | Lead | Copper
1929-05-22 | 58 Nettle Street | Lead | Copper
1929-05-27 | 4 Cinder Street | Lead | Copper
1929-05-30 | 81 Thimble Street | Copper | Copper
"""
FITTERS_SAW = {
    332397: "Lead",
    242773: None,
    208986: None,
    120559: "Lead",
    407901: None,
    544209: "Lead",
    303676: "Plastic",
    454567: "Lead",
    911489: None,
    949011: "Plastic",
    434291: "Galvanized",
    959237: None,
    191351: "Galvanized",
    511829: "Galvanized",
    473338: None,
}
"""By the serial number of the meter put in, where the note overrules the box. None: the pipe was not seen."""
OWN_DIGS = [
    ("2025-12-09", "20 Bobbin Street", UTILITY, "Copper"),
    ("2025-12-16", "78 Thimble Street", UTILITY, "Copper"),
    ("2026-01-13", "12 South Main Street", UTILITY, "Copper"),
    ("2026-01-20", "56 Bobbin Street", UTILITY, "Copper"),
    ("2026-01-20", "56 Bobbin Street", CUSTOMER, "Plastic"),
    ("2026-02-10", "89 North Main Street", UTILITY, "Copper"),
    ("2026-03-12", "79 Cinder Street", UTILITY, "Copper"),
]


def keep_as_tool(script, name):
    Path("tools").mkdir(exist_ok=True)
    shutil.copyfile(script, f"tools/{name}.py")


def read_csv(path):
    with open(path, newline="", encoding="utf-8-sig") as stream:
        return list(csv.DictReader(stream))


def write_csv(path, header, rows):
    with open(path, "w", newline="", encoding="utf-8") as stream:
        csv.writer(stream, lineterminator="\n").writerows([header, *rows])


def material_in(text):
    found = (name for name, words in SPELLINGS.items() if re.search(rf"\b({words})\b", (text or "").lower()))
    return next(found, None)


class Town:
    """Billing's premises, and all the evidence about their lines."""

    def __init__(self, crossed_meters=()):
        self.accounts = read_csv("billing/accounts.csv")
        self.addresses = {account["Premise"]: account["Service address"] for account in self.accounts}
        self.premises = {address: premise for premise, address in self.addresses.items()}
        self.streets = {address.partition(" ")[2] for address in self.premises}
        self.open = {account["Premise"]: account for account in self.accounts if not account["Closed"]}
        self.evidence, self.cut_off, self.fitters_notes = [], set(), defaultdict(str)
        self.shared_stops = []
        self.read_tap_book()
        self.read_projects()
        self.read_meters(crossed_meters)
        self.add_digs(OWN_DIGS)

    def streets_like(self, text):
        words = text.lower().replace(".", "").split()
        suffix = next((full for full, short in SUFFIXES.items() if words[-1] in short.split()), "")
        name = " ".join(words[:-1] if suffix else words).title()
        if name.endswith("Main"):
            names = {"N": ["North Main"], "S": ["South Main"], "M": ["North Main", "South Main"]}[name[0]]
        else:
            names = difflib.get_close_matches(name, {street.rpartition(" ")[0] for street in self.streets}, 1)
        return [street for street in self.streets if street.rpartition(" ")[0] in names and street.endswith(suffix)]

    def candidates(self, address):
        number, _, street = address.partition(" ")
        spelled = (f"{number} {each}" for each in self.streets_like(street))
        return [self.premises[each] for each in spelled if each in self.premises]

    def at(self, address):
        (premise,) = self.candidates(address)
        return premise

    def add(self, day, premise, side, material, kind):
        if material:
            self.evidence.append(Evidence(day, premise, side, material, kind))

    def add_digs(self, digs):
        for day, address, side, material in digs:
            self.add(day, self.premises[address], side, material, "cleared")

    def read_tap_book(self):
        for day, address, *materials in (line.split(" | ") for line in LOOSE_LEAVES.splitlines()):
            for side, text in zip((UTILITY, CUSTOMER), materials, strict=True):
                self.add(day, self.premises[address], side, material_in(text), "laid")
        above, latest, has_new_depot_street = None, "", False
        tapped_on = {}
        served_since = {each.premise: each.day for each in self.evidence}
        for account in sorted(self.accounts, key=lambda account: account["Opened"]):
            served_since.setdefault(account["Premise"], account["Opened"])
        for cells in openpyxl.load_workbook("records/tap-book.xlsx").active.iter_rows(min_row=4, values_only=True):
            above = row = [above[i] if cell in ('"', "do.") else cell for i, cell in enumerate(cells)]
            _, written, number, street, work, utility, customer, remark = row
            day, remark = datetime.strptime(written, "%d %b %Y").date().isoformat(), remark or ""
            # The book is in order of date, so an entry from the past has its year's digits the wrong way round.
            latest = day = day if day >= latest else day[:2] + day[3] + day[2] + day[4:]
            if remark.startswith(NOT_DONE):
                continue
            (street,) = self.streets_like(street)
            if corrected := re.search(r"should be No\. (\d+)", remark):
                number = corrected[1]
            # Until the first tap in today's Depot Street, that name can only mean the old one.
            has_new_depot_street |= street == "Depot Street" and work == "New" and day >= "1968-07-01"
            if street == "Depot Street" and not has_new_depot_street:
                street = "Lantern Street"
            if day < "1968-07-01" and street == "Ridge Road":
                number += 100
            premise = self.premises[f"{number} {street}"]
            # A new tap is not the first service of a house that already has an entry or an account.
            served_since[premise] = min(day, served_since.get(premise, day))
            kind = "laid" if work == "New" and served_since[premise] == day else "renewed"
            if work == "Cut off":
                # On the day of a new tap, it is the old one that is cut off.
                if tapped_on.get(premise) != day:
                    self.cut_off.add(premise)
                continue
            tapped_on[premise] = day
            self.cut_off.discard(premise)
            for side, text in ((UTILITY, utility), (CUSTOMER, customer)):
                self.add(day, premise, side, material_in(text), kind)

    def read_projects(self):
        for address, premise in self.premises.items():
            number, street = int(address.split()[0]), address.partition(" ")[2]
            # The certificate was amended in pen.
            if street == "Alder Street" and number <= 58:
                self.add("2011-10-21", premise, UTILITY, "Copper", "renewed")
            # Moving the main to the opposite curb made the odd numbers the short services.
            if street == "Harrow Street" or (street == "Saddler Street" and number % 2):
                self.add("2016-11-04", premise, UTILITY, "Copper", "renewed")
            if address in RENEWED_IN_2021.splitlines():
                self.add("2021-09-17", premise, UTILITY, "Plastic", "renewed")

    def read_meters(self, crossed):
        where = {int(account["Meter"]): account["Premise"] for account in self.accounts if account["Meter"]}
        for pair in crossed:
            one, other = (int(self.open[self.premises[address]]["Meter"]) for address in pair)
            where[one], where[other] = where[other], where[one]
        closed = [account for account in self.accounts if account["Closed"] and account["Meter"]]
        closed.sort(key=lambda account: account["Closed"])
        # Going back in time, since a meter that was repaired has stood in two houses.
        for visit in reversed(read_csv("meters/meter-visits.csv")):
            # Until an account closed, its meter was in its house, wherever it went afterwards.
            while closed and closed[-1]["Closed"] >= visit["Date"]:
                account = closed.pop()
                where[int(account["Meter"])] = account["Premise"]
            meter = int(visit["Meter in"])
            premise = where[int(visit["Meter out"])] = where[meter]
            self.add(visit["Date"], premise, CUSTOMER, FITTERS_SAW.get(meter, visit["Service pipe"]), "seen")
            self.fitters_notes[premise] += visit["Notes"]

    def histories(self, day):
        """Each line's evidence, oldest first. Houses known to be on one curb stop have one utility side."""
        history = defaultdict(list)
        neighbors = {premise: other for known, premise, other in self.shared_stops if known <= day}
        for each in sorted(each for each in self.evidence if each.day <= day):
            history[each.premise].append(each)
            if each.side == UTILITY and each.premise in neighbors:
                history[neighbors[each.premise]].append(each)
        return history

    def cleared_since(self, day):
        """The lines out of which lead or GRR pipe was taken, on that day or later in 2026."""
        histories = self.histories("2026-12-31").items()
        return {
            premise
            for premise, history in histories
            if any(each.kind == "cleared" and each.day >= day for each in history)
        }

    def inventory(self, day):
        """Each connected line's two materials and its status."""
        history = self.histories(day)
        return {premise: classify(history[premise]) for premise in sorted(self.addresses.keys() - self.cut_off)}

    def file(self, day):
        """Write the inventory, and give each line's status."""
        lines = self.inventory(day)
        rows = [[premise, self.addresses[premise], *line] for premise, line in lines.items()]
        write_csv(f"inventory-{day[:7]}.csv", ["Premise", "Address", UTILITY, CUSTOMER, "Status"], rows)
        return self.statuses(day)

    def statuses(self, day):
        return {premise: status for premise, (_, _, status) in self.inventory(day).items()}


def never_behind_lead(history):
    """Whether the utility side is known, and free of lead, for as long as the galvanized pipe has been there."""
    upstream = [each for each in history if each.side == UTILITY]
    put_in = [each for each in history if each.side == CUSTOMER and each.kind != "seen"]
    since = put_in[-1].day if put_in and put_in[-1].material == "Galvanized" else ""
    in_place = [each.day for each in upstream if each.kind != "seen" and each.day <= since]
    if in_place:
        upstream = [each for each in upstream if each.day >= in_place[-1]]
    elif not any(each.kind == "laid" for each in upstream):
        return False
    return not any(each.material == "Lead" or each.kind == "cleared" for each in upstream)


def classify(history):
    now = {UTILITY: "Unknown", CUSTOMER: "Unknown"} | {each.side: each.material for each in history}
    if "Lead" in now.values():
        status = "Lead"
    elif now[CUSTOMER] == "Galvanized" and not never_behind_lead(history):
        status = "GRR"
    else:
        status = "Unknown" if "Unknown" in now.values() else "Non-lead"
    return now[UTILITY], now[CUSTOMER], status


def filed(month):
    return {row["Premise"]: row["Status"] for row in read_csv(f"inventory-{month}.csv")}


def write_council(path, columns):
    """The council's sheet, from the lines' statuses under each column's heading."""
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Summary"
    counts = [Counter(statuses.values()) for statuses in columns.values()]
    for row in [["Status", *columns], *([status, *(each[status] for each in counts)] for status in STATUSES)]:
        sheet.append(row)
    sheet["A7"] = "GRR is galvanized pipe that requires replacement."
    for letter in "ABCDE":
        sheet.column_dimensions[letter].width = 19
    chart = BarChart()
    chart.add_data(Reference(sheet, 2, 1, len(columns) + 1, 5), titles_from_data=True)
    chart.set_categories(Reference(sheet, 1, 2, 1, 5))
    chart.title, chart.y_axis.title = "Quillwater's service lines by status, 2026", "Lines"
    chart.x_axis.delete = chart.y_axis.delete = False
    sheet.add_chart(chart, "A9")
    book.save(path)


if __name__ == "__main__":
    keep_as_tool(__file__, "lines")
    write_council("council-2026-03.xlsx", {"March": Town().file("2026-03-31")})
