appId: com.apple.Preferences
---
- scrollUntilVisible:
    element: ${ROW}
- tapOn: ${ROW}
