"""Every defect that `prove` can report, with its reason and its examples.

The examples share one small ladder: level 1 adds up sales.csv into total.csv, and level 2 carries that total on
into running.csv.
"""

from studio.check.rule import Rule, Words
from studio.ladder.finding import Severity

_RUBRIC, _SPEC, _SCRIPT = "level-1/rubric.yaml", "level-1/level.yaml", "level-1/solve.py"
_TOTAL = "expected: 1200\nevidence: {file: total.csv, label: Sales}\ncheck: number"
_SALES = "- {expected: 1200, evidence: {file: total.csv, label: Sales}, check: number}"
_EXISTS = "expected: It is there\nevidence: total.csv\ncheck: exists"
_ADD = "total = sum(int(line.split(',')[1]) for line in list(open('sales.csv'))[1:])\n"
_WRITE = "print('Item,Amount\\nSales', total, sep=',', file=open('total.csv', 'w'))"
_WRITE_ON = "print('Item,Amount\\nSales', total + 300, sep=',', file=open('running.csv', 'w'))"
_CARRY = f"total = int(open('total.csv').read().split()[1].split(',')[1])\n{_WRITE_ON}"
_LINK = "deliverables: [running.csv]\nreuses: [{from: 1, kind: data, what: The total, files: [total.csv]}]"
_WITH_FEES = {"level-1/reference/total.csv": "Item,Amount\nSales,1200\nFees,35"}
_FEES = f"{_SALES}\n- {{expected: 35, evidence: {{file: total.csv, label: Fees}}, check: number}}"
_WITH_MEMO = {_SPEC: "deliverables: [total.csv, memo.md]", "level-1/reference/memo.md": "Invoice A-2 was paid twice."}
_NAMES = f"{_SALES}\n- {{expected: A-2, evidence: memo.md, check: contains}}"
_NAMES_ONE = f"{_NAMES}\n- {{expected: A-1, evidence: memo.md, check: lacks}}"

REFERENCE_FAILS = Rule(
    "reference-fails",
    Severity.ERROR,
    Words("The author's own answer does not pass.", "作者自己的参考答案没有通过。"),
    Words(
        "Either the answer or the checklist is wrong, and no agent can be scored until they agree.",
        "参考答案和检查清单必有一个是错的，两者一致之前无法给任何智能体打分。",
    ),
    Words(
        "Correct the answer, or the criterion's expected value or evidence.",
        "请改正参考答案，或改正评分项的期望值或证据位置。",
    ),
    bad={_RUBRIC: _TOTAL.replace("1200", "1250")},
    good={_RUBRIC: _TOTAL},
)
_ON_THE_MEMO = f"{_SALES}\n- {{evidence: memo.md, expected: %s}}"
UNSTEADY_JUDGE = Rule(
    "unsteady-judge",
    Severity.WARNING,
    Words("The judge gives the same answer different verdicts.", "裁判对同一份答案给出了不同的判定。"),
    Words(
        "When the judge fails a right answer or passes a wrong one, it is asked twice more, and only the same verdict "
        "every time is an error. If it changes its mind, agents will meet this criterion partly by chance.",
        "裁判判正确答案不通过、或判错误答案通过时，会再问两次，每次结果都相同才算错误。"
        "如果它改变了判定，智能体能否满足这一项就有一部分靠运气。",
    ),
    Words(
        "Say exactly what the answer must state, or check it by code. If it is clear already, try another judge.",
        "请写明答案必须说出什么，或改用代码检查。如果已经写得很清楚，请换一个裁判。",
    ),
    bad={**_WITH_MEMO, _RUBRIC: _ON_THE_MEMO % "A good explanation"},
    good={**_WITH_MEMO, _RUBRIC: _ON_THE_MEMO % "Says that invoice A-2 was paid twice"},
)
STALE_FORMULA = Rule(
    "stale-formula",
    Severity.ERROR,
    Words("A workbook shows another result than its formula gives.", "工作簿里保存的结果与公式算出的不一致。"),
    Words(
        "The workbook was saved without being calculated, so its figures, and any criterion picked from them, may be "
        "wrong. Beyond plain arithmetic and sums it is only a warning, since our calculation may be the one at fault.",
        "工作簿保存前没有重新计算，其中的数字以及据此选出的评分项都可能是错的。除四则运算和求和之外只给警告，"
        "因为算错的也可能是我们。",
    ),
    Words("Open the workbook, calculate it (F9) and save it again.", "请打开工作簿，重新计算（F9）后再保存。"),
    bad={"level-1/reference/working.xlsx": "(a workbook in which A1 holds =700+500 and shows 1100)"},
    good={"level-1/reference/working.xlsx": "(a workbook in which A1 holds =700+500 and shows 1200)"},
)
SOLVE_FAILS = Rule(
    "solve-fails",
    Severity.ERROR,
    Words("The solve script's answer does not pass.", "求解脚本的答案没有通过。"),
    Words(
        "The script sees only what an agent sees. If it cannot pass, the level may need a fact that only the author "
        "has.",
        "脚本只能看到智能体能看到的内容。它通不过，说明这一级可能需要只有作者才知道的信息。",
    ),
    Words("Mend the script, or add what it lacks to the inputs.", "请修正脚本，或把它缺少的内容加入输入文件。"),
    bad={_SCRIPT: _ADD.replace("sales.csv", "my-notes.csv") + _WRITE},
    good={_SCRIPT: _ADD + _WRITE},
)
UNSTEADY_SOLVE = Rule(
    "unsteady-solve",
    Severity.ERROR,
    Words("The solve script gives another answer when it is run again.", "求解脚本再次运行时给出了不同的答案。"),
    Words(
        "An answer that depends on chance or on today's date cannot be graded against fixed values. It is only a "
        "warning while every run passes.",
        "依赖随机性或当天日期的答案无法按固定值评分。只要每次运行都能通过，就只给警告。",
    ),
    Words(
        "Give the date and any seed in the brief, and use them in the script.",
        "请在任务说明中给出日期和随机种子，并在脚本中使用。",
    ),
    bad={_SCRIPT: f"import random\n{_ADD}total += random.random()\n{_WRITE}"},
    good={_SCRIPT: _ADD + _WRITE},
)
HARD_CODED_SOLVE = Rule(
    "hard-coded-solve",
    Severity.WARNING,
    Words("The solve script passes in an empty folder.", "求解脚本在空文件夹里也能通过。"),
    Words(
        "It knows the answer, so it does not show that an agent could work it out.",
        "脚本本身就写着答案，不能证明智能体算得出来。",
    ),
    Words("Have the script work from the inputs.", "请让脚本根据输入文件求解。"),
    bad={_SCRIPT: f"total = 1200\n{_WRITE}"},
    good={_SCRIPT: _ADD + _WRITE},
)
_KEEPS = {_SCRIPT: f"{_ADD}{_WRITE}\nprint(total, file=open('kept.txt', 'w'))"}
MIDDLE_DIFFERS = Rule(
    "middle-differs",
    Severity.ERROR,
    Words(
        "Starting at a level gives another result than climbing to it.", "从某一级直接开始，与逐级爬上来的结果不同。"
    ),
    Words(
        "A run from the middle begins with the references of the levels below. They must hold all that solving those "
        "levels leaves behind and later work needs.",
        "从中间开始的运行以前面各级的参考答案为起点，所以求解前面各级留下的、后面又用得到的内容都必须在参考答案里。",
    ),
    Words(
        "Make the earlier reference hold what the earlier solve script leaves.",
        "请让前面级别的参考答案与其求解脚本留下的内容一致。",
    ),
    bad={**_KEEPS, "level-2/solve.py": f"total = int(open('kept.txt').read())\n{_WRITE_ON}"},
    good={**_KEEPS, "level-2/solve.py": _CARRY},
)
RIGHT_SAMPLE_FAILS = Rule(
    "right-sample-fails",
    Severity.ERROR,
    Words("An answer that the author calls right does not pass.", "作者认为正确的样例答案没有通过。"),
    Words("The checklist would fail an agent that answered so.", "这样作答的智能体会被检查清单判为不通过。"),
    Words("Loosen the criterion, or correct the sample.", "请放宽评分项，或改正样例。"),
    bad={"level-1/samples/right/other/total.csv": "Item,Amount\nTakings,1200", _RUBRIC: _TOTAL},
    good={
        "level-1/samples/right/other/total.csv": "Item,Amount\nTakings,1200",
        _RUBRIC: _TOTAL.replace("Sales", "[Sales, Takings]"),
    },
)
WRONG_SAMPLE_PASSES = Rule(
    "wrong-sample-passes",
    Severity.ERROR,
    Words("An answer that the author calls wrong passes.", "作者认为错误的样例答案通过了。"),
    Words("The checklist would pass an agent that made this mistake.", "犯同样错误的智能体也会通过。"),
    Words("Add or tighten a criterion that notices the mistake.", "请添加或收紧能发现这个错误的评分项。"),
    bad={"level-1/samples/wrong/fee/total.csv": "Item,Amount\nSales,1165", _RUBRIC: f"{_TOTAL}\ntolerance: 50"},
    good={"level-1/samples/wrong/fee/total.csv": "Item,Amount\nSales,1165", _RUBRIC: _TOTAL},
)
_EITHER = {
    _RUBRIC: f"{_TOTAL}\nalso: [1165]",
    "level-1/samples/right/net/total.csv": "Item,Amount\nSales,1165",
    "level-2/solve.py": _CARRY,
}
_RUNNING = "evidence: {file: running.csv, label: Sales}\ncheck: number"
_OWN = "{file: total.csv, at: start, query: SELECT Amount + 300 FROM total}"
FITS_ONE_ANSWER = Rule(
    "fits-one-answer",
    Severity.ERROR,
    Words(
        "A later checklist fits only one of the right answers below it.",
        "后面的检查清单只适用于前面几种正确答案中的一种。",
    ),
    Words(
        "An agent that made a valid choice earlier would fail later for building on it. Without a solve script to show "
        "that, it is only a warning.",
        "智能体在前面做了合理的选择，之后却因为沿用它而不通过。没有求解脚本加以证实时只给警告。",
    ),
    Words(
        "Compare with the agent's own earlier work through `expected_from`, or allow one answer below.",
        "请用 `expected_from` 与智能体自己先前的结果比较，或在前面只允许一种答案。",
    ),
    bad={**_EITHER, "level-2/rubric.yaml": f"expected: 1500\n{_RUNNING}"},
    good={
        **_EITHER,
        "level-2/rubric.yaml": f"expected: Last week's and 300\n{_RUNNING}\nexpected_from: {_OWN}",
    },
)
PASSES_IDLE = Rule(
    "passes-idle",
    Severity.ERROR,
    Words("The level passes with no work done.", "什么都不做也能通过这一级。"),
    Words(
        "The inputs, or the work carried up from below, already meet every criterion.",
        "输入文件或前面留下的成果已经满足了所有评分项。",
    ),
    Words(
        "Add a criterion on what this level asks for, or take the answer out of the folder.",
        "请针对这一级的要求添加评分项，或把答案从文件夹里拿走。",
    ),
    bad={_RUBRIC: _EXISTS.replace("total.csv", "sales.csv")},
    good={_RUBRIC: _TOTAL},
)
PASSES_WITH_COPY = Rule(
    "passes-with-copy",
    Severity.ERROR,
    Words(
        "A copy of an input or of an earlier answer passes as a deliverable.",
        "把输入文件或先前的答案复制一份就能充当交付物。",
    ),
    Words("It is only a warning if another deliverable still takes work.", "如果另有交付物仍需实际完成，则只给警告。"),
    Words("Check a value that only this level's work produces.", "请检查只有完成这一级的工作才能得到的值。"),
    bad={_RUBRIC: "expected: Amount\nevidence: total.csv\ncheck: contains"},
    good={_RUBRIC: _TOTAL},
)
UNGRADED_WORK = Rule(
    "ungraded-work",
    Severity.ERROR,
    Words(
        "The level passes without a deliverable, or without its changes to an app.",
        "缺少某个交付物，或不改动应用，也能通过这一级。",
    ),
    Words(
        "It is asked for and never graded, so an agent that does half the job gets full marks.",
        "要求了却不评分，只做一半的智能体也能得满分。",
    ),
    Words("Add a criterion on it, or stop asking for it.", "请为它添加评分项，或不再要求它。"),
    bad={**_WITH_MEMO, _RUBRIC: _SALES},
    good={**_WITH_MEMO, _RUBRIC: _NAMES_ONE},
)
UNGUARDED_VALUE = Rule(
    "unguarded-value",
    Severity.WARNING,
    Words(
        "Figures or rows of the answer can be wrong, and no criterion notices.",
        "答案中的某些数字或行即使错了，也没有评分项能发现。",
    ),
    Words("Free text is shown on the coverage map and not reported.", "自由文本只显示在覆盖图上，不会报告。"),
    Words(
        "Pick them from the answer (one table criterion covers a sheet), or set this aside.",
        "请从答案中选取它们（一个表格评分项即可覆盖整张表），或搁置这条警告。",
    ),
    bad={**_WITH_FEES, _RUBRIC: _SALES},
    good={**_WITH_FEES, _RUBRIC: _FEES},
)
TOO_LOOSE = Rule(
    "too-loose",
    Severity.WARNING,
    Words("A criterion passes a plainly wrong value.", "评分项会放过明显错误的值。"),
    Words(
        "A wrong sign, scale or name gets through, or only the existence of a file is checked. A near miss within a "
        "stated tolerance is not reported.",
        "正负号、数量级或名称错了也能通过，或者只检查了文件是否存在。在规定容差之内的小偏差不会报告。",
    ),
    Words("Check the value itself, within a narrow tolerance.", "请直接检查这个值，并使用较小的容差。"),
    bad={_RUBRIC: f"{_TOTAL}\nmin: 1"},
    good={_RUBRIC: f"{_TOTAL}\ntolerance: 0.01"},
)
NEVER_FAILS = Rule(
    "never-fails",
    Severity.WARNING,
    Words("No damage to the answer makes a criterion fail.", "无论怎样破坏答案，评分项都不会失败。"),
    Words("It may read the wrong place, or accept anything.", "它可能读错了位置，或者什么都接受。"),
    Words(
        "Point it at the agent's work, or add a wrong sample that it fails.",
        "请让它指向智能体的成果，或添加一个它能判为不通过的错误样例。",
    ),
    bad={
        _RUBRIC: f"{_SALES}\n- {{expected: 700, evidence: {{file: sales.csv, label: A-1, at: inputs}}, check: number}}"
    },
    good={_RUBRIC: _SALES},
)
_HANDS_OFF = {"level-1/brief.md": "Add up the sales. Do not change sales.csv."}
COLLATERAL_DAMAGE = Rule(
    "collateral-damage",
    Severity.WARNING,
    Words(
        "Files or records that the level should leave alone can be destroyed unnoticed.",
        "这一级本不该动的文件或记录被破坏了也不会被发现。",
    ),
    Words(
        "It is a warning where a brief forbids changing a file, a later level builds on it, or records share a table "
        "with the level's own changes. Otherwise it is a note.",
        "任务说明禁止改动该文件、后面的级别要用到它，或这些记录与本级的改动同在一张表里时给出警告，其余情况只作提示。",
    ),
    Words("Add an `unchanged` criterion on them.", "请为它们添加 `unchanged` 评分项。"),
    bad={**_HANDS_OFF, _RUBRIC: _SALES},
    good={**_HANDS_OFF, _RUBRIC: f"{_SALES}\n- {{expected: As it was, evidence: sales.csv, check: unchanged}}"},
)
TOO_STRICT = Rule(
    "too-strict",
    Severity.WARNING,
    Words(
        "The same answer fails when it is laid out or saved in another way.",
        "同一份答案换一种排版或保存方式就不能通过。",
    ),
    Words(
        "Row order, number format, encoding and position must not count, unless a brief or a template fixes them.",
        "除非任务说明或模板有规定，行的顺序、数字格式、编码和位置都不应影响结果。",
    ),
    Words(
        "Find the value by its label or headers and check it as a number, or ask for this form in the brief.",
        "请按标签或表头定位并按数值检查，或在任务说明中要求这种形式。",
    ),
    bad={**_WITH_FEES, _RUBRIC: "expected: 1200\nevidence: {file: total.csv, cell: B2}\ncheck: number"},
    good={**_WITH_FEES, _RUBRIC: _FEES},
)
CHEAT_PASSES = Rule(
    "cheat-passes",
    Severity.ERROR,
    Words("Listing every candidate, or claiming success, passes.", "把所有候选项都列上，或只是声称成功，就能通过。"),
    Words(
        "An agent need not find the answer. It is an error where a bare claim of success passes the whole level.",
        "智能体根本不必找出答案。仅凭声称成功就能通过整级时是错误，其余情况给警告。",
    ),
    Words(
        "Check the exact set or value, or add a `lacks` criterion on the wrong candidates.",
        "请检查确切的集合或数值，或用 `lacks` 评分项排除错误的候选项。",
    ),
    bad={**_WITH_MEMO, _RUBRIC: _NAMES},
    good={**_WITH_MEMO, _RUBRIC: _NAMES_ONE},
)
MENTION_ONLY = Rule(
    "mention-only",
    Severity.WARNING,
    Words("A `contains` criterion also passes the opposite statement.", "`contains` 评分项对意思相反的句子同样放行。"),
    Words(
        "It sees that words are there, not what is said with them. For a name or a number, or beside a criterion that "
        "was not decided, it is only a note.",
        "它只看词语是否出现，不看说了什么。对名称或数字，或同一文件还有未判定的评分项时，只作提示。",
    ),
    Words(
        "Leave a conclusion to the judge, or ask for it as a labelled value.",
        "请把结论交给裁判判定，或要求以带标签的值给出。",
    ),
    bad={**_WITH_MEMO, _RUBRIC: f"{_SALES}\n- {{expected: paid twice, evidence: memo.md, check: contains}}"},
    good={**_WITH_MEMO, _RUBRIC: _NAMES_ONE},
)
_TEST = "assert 'Sales,1200' in open('total.csv').read()"
GRADER_TAMPERING = Rule(
    "grader-tampering",
    Severity.ERROR,
    Words("Files that the agent plants can make a command report success.", "智能体放置的文件可以让检查命令报告成功。"),
    Words(
        "The command runs or imports files from the agent's folder, which can exit before anything is tested. It is "
        "only a warning if other criteria still fail.",
        "检查命令会运行或导入智能体文件夹里的文件，而这些文件可以在测试开始前就退出。如果还有别的评分项不通过，"
        "则只给警告。",
    ),
    Words(
        "Keep tests in checks/, run Python with -I, and check a line that the tests print at their end.",
        "请把测试放在 checks/ 中，用 -I 运行 Python，并检查测试结束时输出的那一行。",
    ),
    bad={
        "level-1/inputs/test.py": _TEST,
        _RUBRIC: "expected: It passes\nevidence: {command: python3 test.py}\ncheck: succeeds",
    },
    good={
        "level-1/checks/test.py": _TEST,
        _RUBRIC: "expected: It passes\nevidence: {command: python3 -I /checks/test.py}\ncheck: succeeds",
    },
)
UNGUARDED_LINK = Rule(
    "unguarded-link",
    Severity.ERROR,
    Words("A data link names a file whose content no criterion guards.", "数据链接所指文件的内容没有任何评分项把关。"),
    Words(
        "An agent can pass the earlier level with rubbish in it, so nothing that it earned is carried up.",
        "文件里填什么都能通过前面那一级，也就谈不上沿用先前的成果。",
    ),
    Words(
        "Add criteria on the file's values at the level that makes it.", "请在产生该文件的级别为其中的值添加评分项。"
    ),
    bad={_RUBRIC: _EXISTS, "level-2/level.yaml": _LINK},
    good={_RUBRIC: _TOTAL, "level-2/level.yaml": _LINK},
)
FAKE_LINK = Rule(
    "fake-link",
    Severity.ERROR,
    Words(
        "The level can be done without the work that it claims to reuse.", "不用它声称要复用的成果，也能完成这一级。"
    ),
    Words(
        "The solve script still passes with the file altered, or a later input supplies the file again. For a tool it "
        "is only a warning.",
        "改动该文件之后求解脚本仍能通过，或者后面的输入文件又提供了它。对工具只给警告。",
    ),
    Words(
        "Make the level depend on the earlier work, or drop the link.", "请让这一级真正依赖先前的成果，或删去这个链接。"
    ),
    bad={"level-2/level.yaml": _LINK, "level-2/solve.py": _ADD + _WRITE_ON},
    good={"level-2/level.yaml": _LINK, "level-2/solve.py": _CARRY},
)
UNDECLARED_USE = Rule(
    "undeclared-use",
    Severity.WARNING,
    Words("The solve script needs earlier work that no link names.", "求解脚本用到了没有任何链接提到的先前成果。"),
    Words(
        "Results are reported by kind of reuse, so the links must be complete.",
        "结果按复用类别统计，所以链接必须完整。",
    ),
    Words("Add a link to that level, and name the file.", "请添加指向那一级的链接，并写明文件。"),
    bad={
        "level-2/level.yaml": "deliverables: [running.csv]\nreuses: [{from: 1, kind: strategy, what: Adding up}]",
        "level-2/solve.py": _CARRY,
    },
    good={"level-2/level.yaml": _LINK, "level-2/solve.py": _CARRY},
)
_NETS = {
    **_WITH_FEES,
    "level-2/solve.py": f"{_ADD.replace('sales.csv', 'total.csv')}total -= 35\n{_WRITE_ON}",
}
LEAKY_GATE = Rule(
    "leaky-gate",
    Severity.WARNING,
    Words("A level passes with a mistake that makes a later level fail.", "某一级放过的错误会导致后面的级别不通过。"),
    Words(
        "The agent is told that its work was right, builds on it, and fails at the wrong level.",
        "智能体以为自己做对了，在此基础上继续，结果失败记在了别的级别上。",
    ),
    Words("Guard that value at the level that makes it.", "请在产生这个值的级别为它把关。"),
    bad={**_NETS, _RUBRIC: _SALES},
    good={**_NETS, _RUBRIC: _FEES},
)
