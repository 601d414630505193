calls: []
