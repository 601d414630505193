"""March's close, which adds the cut-off of purchases. It saves itself as tools/cutoff.py."""

import sys
from collections import defaultdict
from decimal import Decimal

sys.path.insert(0, "tools")
from closing import PAYABLES, Close, Formula, as_date, keep_as_tool, read_sheet, rounded, with_total
from schedules import charge_schedules

ACCRUED = 2110


def reverse_accruals(close):
    for entry in close.carried("Journal"):
        if int(entry["Credit"]) == ACCRUED:
            why = "Last month's accrual reversed, now that the bill is in the daybook"
            close.post(entry["Reference"], ACCRUED, int(entry["Debit"]), rounded(entry["Amount"]), why)


def agree_purchases(close):
    """Accrue what was delivered and not entered, and correct what was entered wrongly."""
    accounts = {vendor["Name"]: int(vendor["Account"]) for vendor in close.vendors.values()}
    entered, stated = defaultdict(Decimal), defaultdict(Decimal)
    for row in (row for row in close.daybook if row["Credit"] == PAYABLES):
        entered[close.vendors[row["Party"]]["Name"]] += row["Amount"]
    lines = read_sheet(f"{close.folder}/vendor-statements.xlsx", "Statements")
    for (vendor, reference), line in {(line["Vendor"], line["Invoice"]): line for line in lines}.items():
        amount, bill = rounded(line["Amount"]), close.bills.get(reference)
        if as_date(line["Delivered"]).month != close.month:
            continue
        stated[vendor] += amount
        if bill:
            why = "Entered for another amount than the vendor billed"
            close.post(reference, bill["Debit"], PAYABLES, amount - bill["Amount"], why)
        else:
            why = f"{line['Description']}, received this month and not yet entered"
            close.post(reference, accounts[vendor], ACCRUED, amount, why)
    rows = [["Vendor", "Daybook", "Statement", "Difference"]]
    for r, vendor in enumerate(sorted(stated), 4):
        gap = Formula(f"C{r}-B{r}", stated[vendor] - entered[vendor])
        rows.append([vendor, entered[vendor], stated[vendor], gap])
    return with_total(rows, "BCD")


if __name__ == "__main__":
    keep_as_tool(__file__, "cutoff")
    close = Close(3)
    close.reconcile_bank()
    close.reverse_duplicate_bills()
    charge_schedules(close)
    close.sheets["Purchases"] = agree_purchases(close)
    close.hand_in()
