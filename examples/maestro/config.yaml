flows:
  - "*"
executionOrder:
  flowsOrder: [settings]
