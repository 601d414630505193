title: 评估延展两周
deliverables: [延展清单.csv, 延展意见.md]
minutes: 60
reuses:
  - from: 1
    kind: data
    what: 自己选的展厅和展品
    files: [展厅方案.csv, 展品清单.csv]
  - from: 3
    kind: data
    what: 各件的可展天数
    files: [光照计划.csv]
  - from: 1
    kind: domain-knowledge
    what: 病害仍在发展的文物不得展出；湿度的上下限
  - from: 1
    kind: strategy
    what: 对照旧记录，分清旧伤和新病害
  - from: 1
    kind: user-context
    what: 馆长的三个习惯：先写结论、不写估值、不露藏家姓名
dirty_data: [监测表里有三个展厅，只有自己选的那个有关。, 青花盘的小磕是旧伤。]
