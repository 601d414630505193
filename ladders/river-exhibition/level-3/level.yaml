title: 按自己选的展厅排光照计划
deliverables: [光照计划.csv, 轮换说明.md]
minutes: 45
reuses:
  - from: 1
    kind: data
    what: 自己选的展厅和照度，以及各件的光敏等级
    files: [展厅方案.csv, 展品清单.csv]
  - from: 1
    kind: domain-knowledge
    what: 年曝光量按自然年累计，周一闭馆
  - from: 1
    kind: strategy
    what: 先找出重复登记的记录
  - from: 1
    kind: user-context
    what: 馆长的三个习惯：先写结论、不写估值、不露藏家姓名
dirty_data: [图卷的一次展出登记了两遍。, 契约有一次展出在去年。]
