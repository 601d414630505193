"""The sentences that a picked criterion is given, in the ladder's language."""

from studio.base.text import shorten

_PHRASES = {
    "value": ("{name} is right", "{name}正确"),
    "of": ("{column} for {row}", "{row}的{column}"),
    "cell": ("Cell {cell}", "单元格{cell}"),
    "formula": ("{name} is calculated, not typed in", "{name}由公式算出"),
    "a formula": ("A formula that draws on other cells", "引用其他单元格的公式"),
    "listed": ("{row} is listed", "列出了{row}"),
    "one row": ("Exactly one row for {row}", "{row}恰好有一行"),
    "set": ("The list under {name} is complete, with nothing extra", "{name}不多不少"),
    "column": ("{column} is right in every row of {name}", "{name}每一行的{column}正确"),
    "table": ("Every row of {name} is right", "{name}的每一行都正确"),
    "rows": (
        "The reference's {rows} rows, by {keys}, with their {columns}",
        "与参考答案的{rows}行一致：按{keys}对应，比较{columns}",
    ),
    "sum": ("The {column} column of {name} adds up to the right total", "{name}的{column}合计正确"),
    "count": ("{name} has the right number of rows", "{name}的行数正确"),
    "mentions": ("{name} mentions {fact}", "{name}提到{fact}"),
    "says": ("{name} makes this point: {gist}", "{name}表达了这一点：{gist}"),
    "same sense": ("{name} says the same in substance", "{name}意思相符"),
    "under": ("{file}, under {section}", "{file}的“{section}”部分"),
    "exists": ("{name} is there", "有{name}"),
    "not empty": ("It is there, and is not empty", "存在且不为空"),
    "unchanged": ("{name} is left as it was", "{name}未被改动"),
    "as before": ("The same content as when the level began", "内容与本级开始时相同"),
    "equal": ("{name} agrees with {other}", "{name}与{other}一致"),
    "same as": ("The same as {other}", "与{other}相同"),
    "in": ("{name} in {file}", "{file}中的{name}"),
    "rule": ("{name} has {amount} where {tests}", "{name}中{tests}的行{amount}"),
    "and": (" and ", "且"),
    ",": (", ", "、"),
    "at-least": ("at least {rows}", "至少有{rows}"),
    "exactly": ("exactly {rows}", "恰好有{rows}"),
    "at-most": ("at most {rows}", "至多有{rows}"),
    "none": ("no row", "一行也没有"),
    "row": ("one row", "一行"),
    "n rows": ("{n} rows", "{n}行"),
    "is": ("{column} is {value}", "{column}为{value}"),
    "not": ("{column} is not {value}", "{column}不为{value}"),
    "contains": ("{column} mentions {value}", "{column}提到{value}"),
    "min": ("{column} is at least {value}", "{column}不小于{value}"),
    "max": ("{column} is at most {value}", "{column}不大于{value}"),
    "blank": ("{column} is empty", "{column}为空"),
    "filled": ("{column} is filled in", "{column}不为空"),
}


class Wording:
    """Phrases in one language."""

    def __init__(self, language: str) -> None:
        self.index = int(language == "zh")

    def __call__(self, phrase: str, /, **values: object) -> str:
        return _PHRASES[phrase][self.index].format(**{name: shorten(str(text), 200) for name, text in values.items()})

    def listing(self, names: list[str]) -> str:
        """Names with commas between them."""
        return self(",").join(names)
