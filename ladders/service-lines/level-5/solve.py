"""The tap samples and the year's report."""

import re
import sys
from datetime import datetime, timedelta

import docx

sys.path.insert(0, "tools")
from contract import give_filters, pdf_text
from lines import filed, write_council, write_csv
from restate import town_in_december

CUSTODY = """\
B01 | 75 Cooper Avenue | 2026-08-11 | 10:10 pm | 6:40 am | bathroom
B02 | 23 Cooper Avenue | 2026-08-11 | 9:00 pm | 7:35 am | kitchen
B03 | 67 North Main Street | 2026-08-11 | 9:10 pm | 7:20 am | kitchen
B04 | 63 Yarrow Street | 2026-08-11 | 10:55 pm | 6:55 am | bathroom
B05 | 36 Foundry Street | 2026-08-11 | 9:20 pm | 6:35 am | bathroom
B06 | 39 South Main Street | 2026-08-11 | 11:15 pm | 7:30 am | kitchen
B07 | 11 Thimble Street | 2026-08-11 | 11:50 pm | 5:20 am | kitchen
B08 | 76 North Main Street | 2026-08-11 | 11:15 pm | 7:00 am | kitchen
B09 | 45 Cinder Street | 2026-08-11 | 10:40 pm | 6:20 am | kitchen
B10 | 5 Foundry Street | 2026-08-11 | 10:10 pm | 6:35 am | kitchen
B11 | 51 Cooper Avenue | 2026-08-11 | 11:20 pm | 7:15 am | kitchen, ran it first
B12 | 79 Plover Street | 2026-08-11 | 9:35 pm | 6:00 am | kitchen
B13 | 34 Thimble Street | 2026-08-11 | 11:25 pm | 7:20 am | kitchen
B14 | 22 Nettle Street | 2026-08-11 | 1:15 am | 6:40 am | kitchen
B15 | 77 Quince Street | 2026-08-12 | 11:35 pm | 7:30 am | kitchen
B16 | 49 Fuller Street | 2026-08-12 | 10:45 pm | 7:50 am | bathroom
B17 | 57 Fuller Street | 2026-08-12 | 9:35 pm | 7:15 am | kitchen
B18 | 68 Cooper Avenue | 2026-08-12 | 10:00 pm | 7:40 am | kitchen
B19 | 82 South Main Street | 2026-08-12 | 9:00 pm | 6:55 am | kitchen
B20 | 26 Cinder Street | 2026-08-12 | 11:30 pm | 6:20 am | kitchen
B21 | 73 Thimble Street | 2026-08-12 | 9:30 pm | 7:05 am | kitchen
B22 | 12 Cooper Avenue | 2026-08-12 | 9:25 pm | 7:30 am | kitchen
B23 | 53 Bobbin Street | 2026-08-12 | 10:50 pm | 6:30 am | bathroom
B24 | 23 Nettle Street | 2026-08-12 | 11:20 pm | 6:45 am | bathroom
B25 | 1 Nettle Street | 2026-08-12 | 10:10 pm | 6:20 am | garden spigot
B26 | 8 Thimble Street | 2026-08-12 | 10:25 pm | 6:50 am | kitchen
B27 | 74 Bobbin Street | 2026-08-12 | 11:15 pm | 6:30 am | bathroom
B28 | 18 South Main Street | 2026-08-12 | 11:35 pm | 7:15 am | kitchen
B29 | 77 Cinder Street | 2026-08-13 | 9:30 pm | 7:35 am | kitchen
B30 | 24 Plover Street | 2026-08-13 | 9:00 pm | 6:10 am | bathroom
B31 | 27 Foundry Street | 2026-08-13 | 9:15 pm | 6:25 am | kitchen
B32 | 79 North Main Street | 2026-08-13 | 11:35 pm | 6:25 am | kitchen
B33 | 27 Quince Street | 2026-08-13 | 10:35 pm | 6:20 am | kitchen
B34 | 37 Nettle Street | 2026-08-13 | 11:25 pm | 7:15 am | bathroom
B35 | 7 South Main Street | 2026-08-13 | 10:30 pm | 7:00 am | kitchen
B36 | 23 Harrow Street | 2026-08-13 | 9:20 pm | 6:55 am | kitchen
B37 | 8 Foundry Street | 2026-08-13 | 11:00 pm | 7:10 am | bathroom
B38 | 32 Thimble Street | 2026-08-13 | 11:20 pm | 6:30 am | kitchen
B39 | 46 Nettle Street | 2026-08-13 | 11:20 pm | 6:45 am | bathroom
B40 | 38 North Main Street | 2026-08-13 | 9:00 pm | 7:15 am | kitchen
"""
TREATED = [
    "softener right after meter",
    "whole house filter next to meter",
    "water conditioner w salt tank on the incoming line",
    "had to bypass softner to do the swap, put it back after",
    "big carbon tank treats the whole house",
    "brine tank in the way, all the water goes thru that unit",
]
DILUTED = "B19"


def results():
    text = pdf_text("sampling/lab-report-1.pdf") + pdf_text("sampling/lab-report-2.pdf")
    found = {}
    for bottle, below, figure, unit in re.findall(r"(B\d\d) (<?)([\d.]+) (\S)g/L", text):
        found[bottle] = 0 if below else round(float(figure) * (1000 if unit == "m" else 1), 1)
    found[DILUTED] = round(found[DILUTED] * 10, 1)
    return found


def why_not_counted(town, premise, day, last_used, filled, tap):
    last_used, filled = (datetime.strptime(each, "%I:%M %p") for each in (last_used, filled))
    if town.statuses(day)[premise] != "Lead":
        return "Not a Lead line on the day"
    if any(words in town.fitters_notes[premise] for words in TREATED):
        return "The house treats all of its water"
    if (filled - last_used) % timedelta(days=1) < timedelta(hours=6):
        return "Stood for less than six hours"
    return "" if tap in ("kitchen", "bathroom") else "Not the first water from a kitchen or bathroom tap"


def ninetieth_percentile(values):
    ordered, (place, tenths) = sorted(values), divmod(len(values) * 9, 10)
    return ordered[place - 1] + (ordered[place] - ordered[place - 1]) * tenths / 10


def write_report(figures):
    report = docx.Document()
    report.add_heading("Quillwater's service lines and tap water in 2026")
    verdict = "over" if figures["90th percentile"] > 10 else "not over"
    report.add_paragraph(f"Lead in August's tap samples was {verdict} the state's action level of 10 µg/L.")
    table = report.add_table(0, 2, "Table Grid")
    for row in [("Figure", "Value"), *figures.items()]:
        for cell, value in zip(table.add_row().cells, row, strict=True):
            cell.text = str(value)
    report.save("report-2026.docx")


town, lead, rows = town_in_december(), results(), []
for bottle, address, *taken in (line.split(" | ") for line in CUSTODY.splitlines()):
    reason = why_not_counted(town, town.at(address), *taken)
    rows.append([bottle, town.at(address), lead[bottle], "No" if reason else "Yes", reason])
write_csv("samples.csv", ["Bottle", "Premise", "Lead", "Counts", "Reason"], rows)
give_filters(premise for _, premise, result, _, _ in rows if result > 10)

december = filed("2026-12")
earlier = {"March": "2026-03-31", "June": "2026-06-30", "September": "2026-09-30"}
write_council("council-2026.xlsx", {name: town.statuses(day) for name, day in earlier.items()} | {"December": december})
counted = [result for _, _, result, counts, _ in rows if counts == "Yes"]
dug = town.cleared_since("2026-01-01")
write_report(
    {
        "Samples counted": len(counted),
        "90th percentile": ninetieth_percentile(counted),
        "Lines cleared": sum(december[premise] == "Non-lead" for premise in dug),
        "Lines to replace": sum(status in ("Lead", "GRR") for status in december.values()),
    }
)
