format: 1
calls:
  - app: works
    operation: finish_order
    arguments: {premise: P10086, kind: Replace}
  - app: works
    operation: finish_order
    arguments: {premise: P10911, kind: Replace}
  - app: works
    operation: finish_order
    arguments: {premise: P13904, kind: Replace}
  - app: works
    operation: finish_order
    arguments: {premise: P15019, kind: Replace}
  - app: works
    operation: finish_order
    arguments: {premise: P15529, kind: Replace}
  - app: works
    operation: finish_order
    arguments: {premise: P16807, kind: Replace}
  - app: works
    operation: finish_order
    arguments: {premise: P18225, kind: Replace}
  - app: works
    operation: finish_order
    arguments: {premise: P18657, kind: Replace}
  - app: works
    operation: finish_order
    arguments: {premise: P20122, kind: Replace}
  - app: works
    operation: finish_order
    arguments: {premise: P21851, kind: Replace}
  - app: works
    operation: finish_order
    arguments: {premise: P22572, kind: Replace}
  - app: works
    operation: finish_order
    arguments: {premise: P23063, kind: Replace}
  - app: works
    operation: finish_order
    arguments: {premise: P23098, kind: Replace}
  - app: works
    operation: finish_order
    arguments: {premise: P24753, kind: Replace}
  - app: works
    operation: finish_order
    arguments: {premise: P25338, kind: Replace}
  - app: works
    operation: finish_order
    arguments: {premise: P25398, kind: Replace}
  - app: works
    operation: finish_order
    arguments: {premise: P27310, kind: Replace}
  - app: works
    operation: finish_order
    arguments: {premise: P28302, kind: Replace}
  - app: works
    operation: finish_order
    arguments: {premise: P28745, kind: Replace}
  - app: works
    operation: finish_order
    arguments: {premise: P29074, kind: Replace}
  - app: works
    operation: finish_order
    arguments: {premise: P30485, kind: Replace}
  - app: works
    operation: finish_order
    arguments: {premise: P31005, kind: Replace}
  - app: works
    operation: finish_order
    arguments: {premise: P31209, kind: Replace}
  - app: works
    operation: finish_order
    arguments: {premise: P31826, kind: Replace}
  - app: works
    operation: finish_order
    arguments: {premise: P32314, kind: Replace}
  - app: works
    operation: finish_order
    arguments: {premise: P32916, kind: Replace}
  - app: works
    operation: finish_order
    arguments: {premise: P33423, kind: Replace}
  - app: works
    operation: finish_order
    arguments: {premise: P33752, kind: Replace}
  - app: works
    operation: finish_order
    arguments: {premise: P35662, kind: Replace}
  - app: works
    operation: finish_order
    arguments: {premise: P35809, kind: Replace}
  - app: works
    operation: finish_order
    arguments: {premise: P36879, kind: Replace}
  - app: works
    operation: finish_order
    arguments: {premise: P36981, kind: Replace}
  - app: works
    operation: finish_order
    arguments: {premise: P37515, kind: Replace}
  - app: works
    operation: finish_order
    arguments: {premise: P39161, kind: Replace}
  - app: works
    operation: finish_order
    arguments: {premise: P40362, kind: Replace}
  - app: works
    operation: finish_order
    arguments: {premise: P42269, kind: Replace}
  - app: works
    operation: finish_order
    arguments: {premise: P42574, kind: Replace}
  - app: works
    operation: finish_order
    arguments: {premise: P46584, kind: Replace}
  - app: works
    operation: finish_order
    arguments: {premise: P46679, kind: Replace}
  - app: works
    operation: finish_order
    arguments: {premise: P46702, kind: Replace}
  - app: works
    operation: raise_order
    arguments: {premise: P10035, kind: Filter}
  - app: works
    operation: raise_order
    arguments: {premise: P17861, kind: Filter}
  - app: works
    operation: raise_order
    arguments: {premise: P43032, kind: Filter}
  - app: works
    operation: raise_order
    arguments: {premise: P44441, kind: Filter}
