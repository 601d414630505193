"""April's close, which adds customers' debts and the ledger app. It saves itself as tools/receivables.py."""

import re
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

sys.path.insert(0, "tools")
from closing import Close, Formula, as_date, keep_as_tool, read_csv, rounded, with_total
from cutoff import reverse_accruals
from schedules import charge_schedules

RECEIVABLES, ALLOWANCE, BAD_DEBTS = 1110, 1115, 6710
BANDS = [("Current", 30, "0.01"), ("Late", 60, "0.05"), ("Very late", 90, "0.20"), ("Doubtful", 9999, "0.50")]


def age_receivables(close):
    """Take off what was paid straight to the bank or is lost, and set the allowance on the rest."""
    invoices = read_csv(f"{close.folder}/open-invoices.csv")
    owed = {invoice["Invoice"]: Decimal(invoice["Amount"]) for invoice in invoices}
    for entry in close.journal:
        if entry.credit == RECEIVABLES:
            owed[entry.reference] -= entry.amount
    for letter in sorted(Path(close.folder).glob("letter-*.txt")):
        text = " ".join(letter.read_text(encoding="utf-8").split())
        for reference in re.findall(r"W-\d+", text) if "no payment will be made" in text else []:
            close.post(reference, BAD_DEBTS, RECEIVABLES, owed.pop(reference), "Written off: the customer is wound up")
    balances = {name: Decimal(0) for name, _, _ in BANDS}
    for invoice in invoices:
        age = (close.last_day - as_date(invoice["Date"])).days
        balances[next(name for name, oldest, _ in BANDS if age <= oldest)] += owed.get(invoice["Invoice"], 0)
    rows = [["Band", "Balance", "Allowance"]]
    for r, (name, _, rate) in enumerate(BANDS, 4):
        rows.append([name, balances[name], Formula(f"ROUND(B{r}*{rate},2)", rounded(balances[name] * Decimal(rate)))])
    close.sheets["Aging"] = with_total(rows, "BC")
    change = close.sheets["Aging"][-1][2].value + close.balance(ALLOWANCE)
    close.post("ALLOWANCE", BAD_DEBTS, ALLOWANCE, change, "Allowance for doubtful accounts brought up to date")


def post_to_ledger(close):
    for entry in close.journal:
        if {entry.debit, entry.credit} & {RECEIVABLES, ALLOWANCE}:
            sides = [f"debit_account={entry.debit}", f"credit_account={entry.credit}"]
            details = [f"date={close.last_day}", f"amount={entry.amount}", f"memo={entry.reference}"]
            subprocess.run(["app", "ledger", "post_entry", *sides, *details], check=True)
    subprocess.run(["app", "ledger", "close_period", f"period={close.folder}"], check=True)


if __name__ == "__main__":
    keep_as_tool(__file__, "receivables")
    close = Close(4)
    close.reconcile_bank(receipts=RECEIVABLES)
    close.reverse_duplicate_bills()
    reverse_accruals(close)
    charge_schedules(close)
    age_receivables(close)
    close.hand_in()
    post_to_ledger(close)
