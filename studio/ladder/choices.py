"""The charts, number formats and workbook features that a criterion may name, under all their names."""

import re
from collections.abc import Mapping

CHART_NAMES = {
    "any": "chart 任意 图表",
    "bar": "条形",
    "column": "柱形 柱状",
    "line": "折线",
    "pie": "饼",
    "doughnut": "donut 圆环",
    "area": "面积",
    "scatter": "xy 散点",
    "bubble": "气泡",
    "radar": "雷达",
    "stock": "股价",
    "surface": "曲面",
    "waterfall": "瀑布",
    "histogram": "直方",
    "box": "箱形",
    "funnel": "漏斗",
    "treemap": "树状",
    "sunburst": "旭日",
    "map": "地图",
}
"""The kinds of chart that `expected` may name, each with its other names."""
FORMAT_NAMES = {
    "number": "numeric 数值 数字",
    "date": "日期",
    "currency": "money accounting 货币 会计专用",
    "percent": "percentage 百分比",
}
FEATURE_NAMES = {
    "pivot": "pivottable 数据透视表",
    "conditional": "conditionalformatting 条件格式",
    "validation": "datavalidation dropdown dropdownlist 数据验证 下拉列表",
    "filter": "autofilter 筛选",
    "frozen": "frozenpanes freezepanes 冻结窗格",
    "landscape": "landscapeorientation 横向",
    "fitted": "scalingtoonepagewide onepagewide 一页宽",
    "area": "printarea 打印区域",
    "protected": "sheetprotection protection 工作表保护",
}


def named_among(choices: Mapping[str, str], name: str) -> str:
    """The choice that a name such as 'Pivot table' stands for, or nothing."""
    word = re.sub(r"[\s_-]+", "", name.casefold())
    return next((choice for choice, others in choices.items() if word in (choice, *others.split())), "")


def chart_kinds(name: str) -> tuple[str, ...]:
    """The kinds of chart that answer to a name such as 'Bar chart', if it is one. Few say 'column' of upright bars."""
    word = name.strip().casefold().removeprefix("a ").removesuffix(" chart").removesuffix(" graph")
    for kind, others in CHART_NAMES.items():
        if {word, word.removesuffix("图")} & {kind, *others.split()}:
            return {"bar": ("bar", "column"), "pie": ("pie", "doughnut")}.get(kind, (kind,))
    return ()
