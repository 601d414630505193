title: 写说明牌
deliverables: [说明牌.md]
minutes: 45
reuses:
  - from: 1
    kind: data
    what: 自己定的展品清单
    files: [展品清单.csv]
  - from: 1
    kind: strategy
    what: 藏品卡片与较新的检查或鉴定冲突时，以后者为准
  - from: 1
    kind: user-context
    what: 馆长的三个习惯：先写结论、不写估值、不露藏家姓名
dirty_data: [水罗盘的年代已经改定，候选展品表里仍是旧的。, 研究记录里有未入选的铁锚，也有不该给观众看的说法。]
