format: 1
calls:
  - app: mail
    operation: reply
    arguments: {id: 1, body: 您好。契约在本馆东厅展出，照度为50勒克斯。按今年剩余的曝光量，原件展到11月20日，之后换用复制品。}
  - app: mail
    operation: reply
    arguments: {id: 2, body: 沈先生，您好。保险费由本馆承担，从取件到归还都在保，运输途中也包括在内。开幕式已改到8月31日下午三点，请柬上的时间作废，十分抱歉。因场地有限，每位出借人最多可带两位家属，烦请您斟酌。}
