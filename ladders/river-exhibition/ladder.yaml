format: 1
title: 筹办特展《江上人家》
domain: research-education
role: 博物馆展览部馆员
language: zh
authors: [ana]
summary: 由模型撰写的示例，青芦市博物馆及其中的人和文物均属虚构。智能体从选展厅、写说明牌、排光照计划，一直做到回复来信和评估延展。第1级有两个展厅都合格，此后的天数、日期和结论都随它自己的选择而不同，样例“选西厅”走的就是另一条路。馆长的习惯只说一次。多数评分项由裁判模型判定。
written_by: model
