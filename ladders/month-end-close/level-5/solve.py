"""May's close, which adds the stock count and the figures for the lender, and keeps the ledger app up."""

import sys
from decimal import Decimal

sys.path.insert(0, "tools")
from closing import MONTHS, Close, Formula, read_csv, read_sheet, rounded, with_total, workbook_of
from cutoff import agree_purchases
from receivables import RECEIVABLES, age_receivables, post_to_ledger
from schedules import charge_schedules

INVENTORY, LOAN, WRITE_DOWNS, INTEREST = 1210, 2510, 5020, 7010
LEAST_RATIO = Decimal("3.25")


def value_stock(close):
    counts = sorted(read_sheet("2026-05/stock-count.xlsx", "Count"), key=lambda line: line["Time"])
    quantities = {line["Item"].strip().upper(): int(line["Quantity"]) for line in counts}
    rows = [["Item", "Quantity", "Unit value", "Value"]]
    owned = [item for item in read_csv("2026-05/stock-list.csv") if item["Owner"] == "Shop"]
    for r, item in enumerate(owned, 4):
        quantity = quantities[item["Item"]]
        unit = min(Decimal(item["Unit cost"]), Decimal(item["Selling price"]) - Decimal(item["Cost to sell"]))
        rows.append([item["Item"], quantity, unit, Formula(f"B{r}*C{r}", quantity * unit)])
    close.sheets["Stock"] = with_total(rows, "D")
    loss = close.balance(INVENTORY) - close.sheets["Stock"][-1][3].value
    close.post("COUNT", WRITE_DOWNS, INVENTORY, loss, "Inventory written down to the value of the count")


def agree_loan(close):
    """Correct the loan to the lender's figure. Gives the principal that falls due within twelve months."""
    payments = read_csv("2026-05/loan-statement.csv")
    paid = [payment for payment in payments if payment["Status"] == "paid"]
    gap = Decimal(paid[-1]["Balance"]) + close.balance(LOAN)
    close.post(paid[-1]["Reference"], INTEREST, LOAN, gap, "Interest had been entered as a repayment of the loan")
    return sum(Decimal(payment["Principal"]) for payment in payments[len(paid) : len(paid) + 12])


def report_to_lender(close, principal_due):
    assets, payable = close.added_up(1000, 1499), close.added_up(2000, 2499, -1)
    ratio = rounded(assets.value / (payable.value + principal_due))
    close.figures = [
        ["Current assets", assets],
        ["Current liabilities", Formula(f"{payable.text}+{principal_due}", payable.value + principal_due)],
        ["Current ratio", Formula("ROUND(B9/B10,2)", ratio)],
    ]
    rows = [["Month", "Revenue", "Net income"]]
    for month, name in enumerate(MONTHS[:4], 1):
        summary = {line["Line"]: rounded(line["Amount"]) for line in read_sheet(workbook_of(month), "Summary")}
        rows.append([name, summary["Revenue"], summary["Net income"]])
    rows.append(["May", *(close.added_up(4000, high, -1, month_only=True) for high in (4999, 9999))])
    close.sheets["Year to date"] = with_total(rows, "BC")
    verdict = "Met" if ratio >= LEAST_RATIO else "Breached"
    close.memo["Loan"] = [[["Test", "Result"], ["Current ratio", str(ratio)], ["Covenant", verdict]]]


if __name__ == "__main__":
    close = Close(5)
    close.reconcile_bank(receipts=RECEIVABLES)
    close.reverse_duplicate_bills()
    charge_schedules(close)
    close.sheets["Purchases"] = agree_purchases(close)
    age_receivables(close)
    value_stock(close)
    report_to_lender(close, agree_loan(close))
    close.hand_in()
    post_to_ledger(close)
