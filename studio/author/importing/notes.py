"""Saying what an import leaves out, in both of the interface's languages."""

from collections.abc import Sequence

from studio.base.text import count, shorten
from studio.check.rule import Words

WEIGHTS = Words(
    "Weights were left out: a level passes only if every criterion is met.",
    "未导入权重：每个评分项都满足，一级才算通过。",
)
PROMPT = Words("The task's prompt was left out: only criteria are imported.", "未导入任务的题目：这里只导入评分项。")
NO_HEADINGS = Words(
    "No headings were found, so the first row counts as a criterion too.", "没有找到表头，所以第一行也算作评分项。"
)

_THINGS = {
    "column": ("", "列"),
    "sheet": ("", "张工作表"),
    "table": ("", "张表格"),
    "list item": ("", "个列表项"),
    "picture": ("", "张图片"),
    "comment": ("", "条批注"),
    "paragraph outside the lists": ("paragraphs outside the lists", "段列表之外的文字"),
    "row above the headings": ("rows above the headings", "行表头上方的内容"),
    "row with no criterion": ("rows with no criterion", "行没有评分项的内容"),
    "value that its field cannot take": ("values that their fields cannot take", "个不合用的值"),
    "piece of hidden or deleted text": ("pieces of hidden or deleted text", "处隐藏或已删除的文字"),
    "link's address": ("links' addresses", "个链接地址"),
    "text in a diagram": ("texts in diagrams", "处图示中的文字"),
    "page header or footer": ("page headers or footers", "处页眉或页脚"),
}


def left_out(thing: str, which: int | Sequence[str]) -> tuple[Words, ...]:
    """A note on so many things, or on these named ones. There is none if nothing was left out."""
    number, names = (which, ()) if isinstance(which, int) else (len(which), which)
    listing = ", ".join(shorten(name, 50) for name in names[:6]) + ", …" * (len(names) > 6)
    plural, chinese = _THINGS[thing]
    english = f"{count(number, thing, plural)} left out" + (f": {listing}." if names else ".")
    return (Words(english, f"未导入 {number} {chinese}" + (f"：{listing}。" if names else "。")),) if number else ()
