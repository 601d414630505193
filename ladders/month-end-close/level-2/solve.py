"""February's close, which adds equipment and prepaid expenses. It saves itself as tools/schedules.py."""

import sys
from decimal import Decimal
from pathlib import Path

sys.path.insert(0, "tools")
from closing import Close, Formula, as_date, keep_as_tool, read_csv, rounded

PREPAID, EQUIPMENT, ACCUMULATED, DEPRECIATION = 1310, 1510, 1515, 6510
LEAST_CAPITALIZED, USEFUL_LIFE = 1000, 60


def new_items(close):
    """Move this month's equipment and prepaid costs out of expenses."""
    path = Path(close.folder, "bill-details.csv")
    for bill in read_csv(path) if path.exists() else []:
        reference, cost, starts = bill["Invoice"], Decimal(bill["Amount"]), as_date(bill["From"])
        expense = close.bills[reference]["Debit"] if reference in close.bills else None
        if bill["Type"] == "equipment" and cost / int(bill["Quantity"]) >= LEAST_CAPITALIZED:
            close.post(reference, EQUIPMENT, expense, cost, "Moved from expenses to equipment")
            yield [reference, bill["Item"], starts, DEPRECIATION, cost, USEFUL_LIFE, 0]
        elif bill["Type"] == "cover":
            ends = as_date(bill["To"])
            months = 12 * (ends.year - starts.year) + ends.month - starts.month + 1
            close.post(reference, PREPAID, expense, cost, "Moved from expenses to prepaid")
            yield [reference, bill["Item"], starts, expense, cost, months, 0]


def charge_schedules(close):
    items = []
    for row in close.carried("Schedules") if close.month > 2 else []:
        terms = [int(row["Expense account"]), rounded(row["Cost"]), int(row["Months"]), rounded(row["To date"])]
        items.append([row["Reference"], row["Item"], as_date(row["Starts"]), *terms])
    rows = [["Reference", "Item", "Starts", "Expense account", "Cost", "Months", "This month", "To date", "Remaining"]]
    for r, (reference, item, starts, expense, cost, months, before) in enumerate([*items, *new_items(close)], 4):
        charge = rounded(min(cost / months, cost - before) if starts <= close.last_day else 0)
        credit, why = (ACCUMULATED, "depreciation") if expense == DEPRECIATION else (PREPAID, "share")
        close.post(reference, expense, credit, charge, f"One month's {why} of the {item.lower()}")
        remaining = Formula(f"E{r}-H{r}", cost - before - charge)
        rows.append([reference, item, starts, expense, cost, months, charge, before + charge, remaining])
    close.sheets["Schedules"] = rows


if __name__ == "__main__":
    keep_as_tool(__file__, "schedules")
    close = Close(2)
    close.reconcile_bank()
    close.reverse_duplicate_bills()
    charge_schedules(close)
    close.hand_in()
