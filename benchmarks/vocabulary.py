"""Made-up settings and sentences, in English and Chinese, from which no two generated ladders read alike."""

import random
from dataclasses import dataclass


@dataclass(frozen=True)
class Language:
    """Word lists and sentence frames. A frame's {a} is a trait, {n} and {m} things, {v} a verb and {p} a person."""

    code: str
    traits: str
    things: str
    verbs: str
    people: str
    frames: tuple[str, ...]
    targets: tuple[str, ...]
    judged: tuple[tuple[str, str], ...]
    headers: tuple[str, str, str, str]
    ask: str
    carry: str
    running: str
    joint: str

    def fill(self, frame: str, chance: random.Random, **more: object) -> str:
        """A frame with words drawn for its slots."""
        trait, verb, person = (chance.choice(words.split()) for words in (self.traits, self.verbs, self.people))
        thing, other = chance.sample(self.things.split(), 2)
        return frame.format(a=trait, n=thing, m=other, v=verb, p=person, **more)

    def prose(self, sentences: int, chance: random.Random) -> str:
        """A paragraph that means little and reads like office prose."""
        return self.joint.join(self.fill(chance.choice(self.frames), chance) for _ in range(sentences))

    def names(self, count: int, chance: random.Random) -> list[str]:
        """Different names of two words each."""
        pairs = [(trait, thing) for trait in self.traits.split() for thing in self.things.split()]
        return [self.joint.join(pair) for pair in chance.sample(pairs, count)]


ENGLISH = Language(
    code="en",
    traits="overdue spare regional seasonal imported damaged reserved bulk leased sterile chilled urgent archived "
    "shared municipal coastal nightly pending surplus trial certified mobile rural annual",
    things="pallets invoices permits samples shifts valves licences tickets parcels claims rentals sensors vouchers "
    "cables meals filters deposits routes badges contracts panels reagents refunds bookings fittings grants "
    "uniforms batteries surveys repairs seedlings lenses",
    verbs="counts ships inspects books renews stores audits orders returns labels weighs approves schedules tracks",
    people="foreman registrar buyer dispatcher pharmacist treasurer surveyor curator planner steward chemist clerk",
    frames=(
        "Our {p} {v} {a} {n} before {m} arrive.",
        "Most {a} {n} travel with {m}, which the {p} {v}.",
        "Last quarter's {n} overlapped {a} {m}, says the {p}.",
        "Nobody {v} {n} unless {a} {m} run short.",
        "Each {p} {v} {m} apart from {a} {n}.",
        "Head office {v} {a} {n} whenever {m} change hands.",
        "Expect {a} {m} among {n} that one {p} {v}.",
    ),
    targets=(
        "The total for {name} adds up its lines",
        "The amount of {name} is summed over all the {n} lists",
        "Every line of {name} that the {p} {v} is in its total",
    ),
    judged=(
        ("The memo says who {v} the {name}", "Names the {p} as responsible for the {name}"),
        ("The memo explains the movement in {name}", "Gives {a} {n} as the cause, rather than {m}"),
        ("The memo proposes a next step for {name}", "Asks the {p} to compare them with the {a} {m}"),
    ),
    headers=("Ref", "Party", "Item", "Amount"),
    ask="Total the records in {folder} by Item into {file}, with the columns Item and Amount, ending in {running}.",
    carry="Carry it on from {file}.",
    running="Running total",
    joint=" ",
)
CHINESE = Language(
    code="zh",
    traits="逾期 备用 区域 季节 进口 破损 预留 散装 租赁 无菌 冷藏 加急 归档 共用 市政 沿海 "
    "夜间 待审 剩余 试用 认证 移动 乡镇 年度",
    things="托盘 发票 许可 样品 班次 阀门 执照 工单 包裹 理赔 租金 探头 凭单 电缆 餐食 滤芯 押金 "
    "线路 工牌 合同 面板 试剂 退款 预约 管件 拨款 制服 电池 问卷 维修 苗木 镜片",
    verbs="清点 发运 检验 登记 续办 存放 审核 订购 退回 标记 称重 批准 排期 跟踪",
    people="领班 登记员 采购员 调度员 药师 出纳 测量员 馆长 计划员 管理员 化验员 文员",
    frames=(
        "{p}先{v}{a}{n}，再等{m}。",
        "多数{a}{n}随{m}交{p}{v}。",
        "据{p}说，{n}曾与{a}{m}重叠。",
        "{a}{m}短缺时才{v}{n}。",
        "{p}把{m}同{a}{n}分开{v}。",
        "{m}转手后，总部{v}{a}{n}。",
    ),
    targets=("{name}的合计等于各行之和", "{name}的金额汇总了全部{n}清单", "{p}{v}的{name}都计入了合计"),
    judged=(
        ("备忘录写明了由谁{v}{name}", "指出{name}由{p}负责"),
        ("备忘录解释了{name}的变动", "原因是{a}{n}，而非{m}"),
        ("备忘录对{name}提出了下一步做法", "请{p}将其与{a}{m}核对"),
    ),
    headers=("单号", "经办", "项目", "金额"),
    ask="请把 {folder} 里的记录按项目汇总到 {file}，列为项目和金额，最后一行是{running}。",
    carry="请接着 {file} 往下算。",
    running="累计总额",
    joint="",
)
