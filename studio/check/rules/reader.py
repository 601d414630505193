"""The rules that the reader of a ladder's files reports. They are declared here so that they can be explained."""

from studio.check.rule import Rule, Words
from studio.ladder.finding import Severity

MISSING_FILE = Rule(
    "missing-file",
    Severity.ERROR,
    Words("A file that every ladder needs is missing.", "缺少必需的文件。"),
    Words(
        "A ladder needs ladder.yaml, and each level its brief.md, level.yaml and rubric.yaml.",
        "每个阶梯都要有 ladder.yaml，每一级都要有 brief.md、level.yaml 和 rubric.yaml。",
    ),
    Words("Create it, or open the ladder in `studio`.", "请创建该文件，或用 `studio` 打开这个阶梯。"),
    bad={"level-1/brief.md": "(missing)"},
    good={"level-1/brief.md": "Reconcile the March bank statement."},
    tunable=False,
)
UNREADABLE_FILE = Rule(
    "unreadable-file",
    Severity.ERROR,
    Words("A file cannot be read.", "文件无法读取。"),
    Words(
        "A ladder's own files are plain text of at most 4 MB. What cannot be read cannot be checked or run.",
        "阶梯自身的文件必须是不超过 4 MB 的纯文本。读不了的文件既无法检查，也无法运行。",
    ),
    Words("Save it as plain text, in UTF-8.", "请以 UTF-8 纯文本格式保存。"),
    bad={"level-1/brief.md": "(a link to ../ladder.yaml)"},
    good={"level-1/brief.md": "Reconcile the March bank statement."},
    tunable=False,
)
YAML_SYNTAX = Rule(
    "yaml-syntax",
    Severity.ERROR,
    Words("A file is not valid YAML.", "YAML 语法有误。"),
    Words(
        "Nothing in such a file can be read. The ladder's other files are still checked.",
        "该文件的内容完全无法读取。阶梯的其他文件仍会照常检查。",
    ),
    Words(
        "Put text that holds a colon in quotes, and check the indentation.", "请检查缩进，并给含冒号的文字加上引号。"
    ),
    bad={"level-1/level.yaml": "title: March: the first close"},
    good={"level-1/level.yaml": 'title: "March: the first close"'},
    tunable=False,
)
DUPLICATE_KEY = Rule(
    "duplicate-key",
    Severity.ERROR,
    Words("A key is given twice.", "同一个键写了两次。"),
    Words(
        "Only one of the two values would count, and nobody would be told.", "两个值中只有一个生效，且不会有任何提示。"
    ),
    Words("Keep one of the two.", "请只保留一个。"),
    bad={"level-1/rubric.yaml": "expected: 120\nexpected: 210"},
    good={"level-1/rubric.yaml": "expected: 120\nalso: [210]"},
    tunable=False,
)
CUT_VALUE = Rule(
    "cut-value",
    Severity.ERROR,
    Words("YAML drops a part of a value.", "YAML 会丢掉这个值的一部分。"),
    Words(
        "Without quotes, YAML takes everything from ' #' on as a comment, and a first word that starts with ! or & "
        "as an instruction. Inside braces it ends a value at a comma. The grader would compare with what is left.",
        "不加引号时，YAML 会把“ #”之后的内容当作注释，把以 ! 或 & 开头的词当作指令，"
        "在花括号里遇到逗号就结束这个值，评分时只会用到剩下的部分。",
    ),
    Words("Put the value in quotes.", "请给这个值加上引号。"),
    bad={"level-1/rubric.yaml": "expected: Invoice #42 was paid twice"},
    good={"level-1/rubric.yaml": 'expected: "Invoice #42 was paid twice"'},
    tunable=False,
)
SPLIT_NUMBER = Rule(
    "split-number",
    Severity.ERROR,
    Words("YAML splits a number at its comma.", "YAML 会在逗号处把数字拆开。"),
    Words(
        "Inside brackets a comma separates values, so 1,200 becomes 1 and 200.",
        "在括号里，逗号用来分隔各个值，所以 1,200 会变成 1 和 200。",
    ),
    Words("Put the number in quotes.", "请给这个数字加上引号。"),
    bad={"level-1/rubric.yaml": "also: [1,200]"},
    good={"level-1/rubric.yaml": 'also: ["1,200"]'},
    tunable=False,
)
UNKNOWN_KEY = Rule(
    "unknown-key",
    Severity.ERROR,
    Words("A key is not part of the format.", "出现了格式中没有的键。"),
    Words("It is usually a typing slip, and its value would be ignored.", "这多半是拼写错误，它的值会被忽略。"),
    Words("Correct the key's spelling.", "请改正键名。"),
    bad={"level-1/rubric.yaml": "tolerence: 0.01"},
    good={"level-1/rubric.yaml": "tolerance: 0.01"},
    tunable=False,
)
BAD_VALUE = Rule(
    "bad-value",
    Severity.ERROR,
    Words("A value is not of the kind that its key takes.", "这个值不符合该键的要求。"),
    Words("The value is left out, which would change how the level is graded.", "这个值会被略去，从而改变评分结果。"),
    Words("Change the value.", "请修改这个值。"),
    bad={"level-1/rubric.yaml": "check: numeric"},
    good={"level-1/rubric.yaml": "check: number"},
    tunable=False,
)
