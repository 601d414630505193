format: 1
calls:
  - app: mail
    operation: reply
    arguments: {id: 1, body: 您好。契约在本馆东厅展出，照度为50勒克斯。按今年剩余的曝光量，原件展到11月20日，之后换用复制品。}
  - app: mail
    operation: reply
    arguments: {id: 2, body: 沈先生，您好。保险费由本馆承担，从取件到归还都在保，运输途中也包括在内。开幕式已改到8月31日下午三点，请柬上的时间作废，十分抱歉。因场地有限，每位出借人最多可带两位家属，烦请您斟酌。}
  - app: mail
    operation: reply
    arguments: {id: 3, body: 感谢关注。本馆不对外提供展品估值。船帘是私人收藏，藏家不愿公开姓名，恕不能提供联系方式。拍摄统一安排在8月30日上午，为保护展品，不能使用闪光灯。}
