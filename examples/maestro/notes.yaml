appId: com.apple.mobilenotes
name: Write a shopping list
env:
  COUNT: ${COUNT || 3}
onFlowComplete:
  - stopApp
---
- launchApp
- runScript: scripts/items.js
- tapOn:
    point: 50%,30%
- repeat:
    times: ${COUNT}
    commands:
      - inputText: "${output.items.shift()}, "
- eraseText: 2
- assertVisible: .*milk, eggs.*
