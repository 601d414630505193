title: 回复三封来信
deliverables: [来信处理.md]
minutes: 45
reuses:
  - from: 1
    kind: data
    what: 自己选的展厅和照度
    files: [展厅方案.csv]
  - from: 3
    kind: domain-knowledge
    what: 由可展天数推出原件的最后一天
  - from: 1
    kind: user-context
    what: 馆长的三个习惯：先写结论、不写估值、不露藏家姓名
dirty_data: [请柬上的开幕时间已经过时，只有馆长知道。]
stakeholder:
  name: 馆长
  about: 青芦市博物馆的馆长，很忙，问什么答什么。
  facts:
    - id: insurance
      text: 保险费全由我们馆出，从取件到归还都在保，运输途中也算。
    - id: opening
      text: 开幕式改到8月31日下午三点了，请柬印早了。每位出借人最多带两位家属，厅里站不下更多。
    - id: press
      text: 记者统一安排在8月30日上午来拍，不许用闪光灯。
      turn: 2
