repo:
  namespace: tessel
  api: v2.2
