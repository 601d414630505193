"""The contractor's payment and September's inventory. It saves itself as tools/contract.py."""

import re
import sys

import openpyxl
import pypdfium2

sys.path.insert(0, "tools")
from field import premises_with, town_in_june, works
from lines import CUSTOMER, UTILITY, filed, keep_as_tool, material_in, write_council

INSPECTED = """\
2026-07-06 | 60 Nettle Street | lead out, copper in | copper, left
2026-07-06 | 59 Bobbin Street | lead out, copper in | galv out, copper in
2026-07-07 | 37 Foundry Street | lead out, copper in | copper, left
2026-07-07 | 74 Cinder Street | lead out, copper in | copper, left
2026-07-09 | 12 Bobbin Street | copper, left | galv out, poly in
2026-07-13 | 90 North Main Street | lead out, copper in | copper, left
2026-07-14 | 11 North Main Street | copper, left | copper, left
2026-07-15 | 79 Quince Street | lead out, copper in | copper, left
2026-07-16 | 9 Quince Street | lead out, copper in | galv out, poly in
2026-07-16 | 85 Thimble Street | lead out, copper in | lead out, copper in
2026-07-20 | 23 Quince Street | lead out, copper in | lead out, copper in
2026-07-20 | 41 Fuller Street | lead out, copper in | copper, left
2026-07-21 | 22 Thimble Street | lead out, copper in | galv out, poly in
2026-07-22 | 34 Cooper Avenue | lead out, copper in | lead out, poly in
2026-07-22 | 23 South Main Street | lead out, copper in | galv out, copper in
2026-07-23 | 4 Bobbin Street | lead out, copper in | lead, left
2026-07-24 | 19 Cinder Street | copper, left | copper, left
2026-07-27 | 11 Bobbin Street | lead out, copper in | copper, left
2026-07-31 | 8 Bobbin Street | lead out, copper in | galv out, copper in
2026-08-03 | 42 Fuller Street | lead out, copper in | lead out, copper in
2026-08-04 | 7 Cinder Street | lead out, copper in | lead out, copper in
2026-08-04 | 37 Cinder Street | lead out, copper in | galv, left
2026-08-05 | 8 Foundry Street | lead out, copper in | copper, left
2026-08-06 | 6 Cinder Street | copper, left | copper, left
2026-08-07 | 62 North Main Street | lead out, copper in | galv out, copper in
2026-08-12 | 77 Bobbin Street | lead out, copper in | galv out, copper in
2026-08-13 | 23 North Main Street | lead out, copper in | lead out, copper in
2026-08-14 | 3 Fuller Street | copper, left | lead out, poly in
2026-08-20 | 31 North Main Street | lead out, copper in | copper, left
2026-08-20 | 13 Plover Street | lead out, copper in | copper, left
2026-08-24 | 35 Nettle Street | lead out, copper in | lead out, poly in
2026-08-26 | 20 South Main Street | lead out, copper in | lead, left
2026-08-28 | 65 Nettle Street | lead out, copper in | lead out, poly in
2026-08-31 | 47 Fuller Street | lead out, copper in | lead out, copper in
2026-09-01 | 17 Plover Street | copper, left | lead out, poly in
2026-09-02 | 8 Fuller Street | lead out, copper in | copper, left
2026-09-03 | 28 Foundry Street | lead out, copper in | galv out, copper in
2026-09-09 | 11 Wicket Lane | lead out, copper in | galv out, copper in
2026-09-11 | 34 Wicket Lane | lead out, copper in | galv, left
2026-09-14 | 21 Quince Street | lead out, copper in | lead out, copper in
2026-09-14 | 79 North Main Street | lead out, copper in | copper, left
2026-09-17 | 71 Thimble Street | lead out, copper in | copper, left
2026-09-21 | 28 North Main Street | lead out, copper in | galv out, copper in
2026-09-22 | 66 Fuller Street | lead out, copper in | copper, left
"""
"""The inspector's record, without the line that is struck out."""


def inspected():
    return [line.split(" | ") for line in INSPECTED.splitlines()]


def pdf_text(path):
    return "\n".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path))


def add_contract(town):
    for day, address, *cells in inspected():
        for side, cell in zip((UTILITY, CUSTOMER), cells, strict=True):
            found, _, done = cell.partition(", ")
            is_left = done == "left"
            town.add(
                day, town.at(address), side, material_in(found if is_left else done), "seen" if is_left else "cleared"
            )


def price(day, street_side, house_side):
    """Only the first change order is signed by both."""
    total = 0
    if "out" in street_side:
        total += 3150
    if "out" in house_side:
        total += 4250 if day >= "2026-09-01" else 3900
    return total or 640


def write_payment(town):
    owed = {town.at(address): price(day, *cells) for day, address, *cells in inspected()}
    approved, book = sum(owed.values()), openpyxl.Workbook()
    payment, exceptions = book.active, book.create_sheet("Exceptions")
    payment.title = "Payment"
    for row in (["Work approved", approved], ["Retainage", approved / 20], ["Due now", approved - approved / 20]):
        payment.append(row)
    exceptions.append(["Item", "Billed", "Approved", "Reason"])
    pattern = r"(\d+) 2026-\d\d-\d\d (.+) (?:Both sides|Street side|House side|Dry hole) ([\d,]+)\.00"
    for item, address, amount in re.findall(pattern, pdf_text("q3/pay-application.pdf")):
        billed, due = int(amount.replace(",", "")), owed.pop(town.at(address), 0)
        if billed != due:
            reason = "The inspector records less work, or an earlier day" if due else "Billed twice, or never done"
            exceptions.append([int(item), billed, due, reason])
    book.save("payment.xlsx")


def give_filters(premises):
    for premise in sorted(set(premises) - premises_with("Filter", "Open", "Done")):
        works("raise_order", premise=premise, kind="Filter")


def update_orders(town, statuses):
    for premise in sorted(premises_with("Replace", "Open")):
        if statuses[premise] == "Non-lead":
            works("finish_order", premise=premise, kind="Replace")
    cut_into = town.cleared_since("2026-07-01")
    give_filters(premise for premise in cut_into if statuses[premise] in ("Lead", "GRR"))


if __name__ == "__main__":
    keep_as_tool(__file__, "contract")
    town = town_in_june()
    add_contract(town)
    write_payment(town)
    september = town.file("2026-09-30")
    write_council("council-2026-09.xlsx", {"June": filed("2026-06"), "September": september})
    update_orders(town, september)
