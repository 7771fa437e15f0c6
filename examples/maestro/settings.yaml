appId: com.apple.Preferences
name: Open the last app's settings
tags: [smoke]
---
- launchApp
- runFlow:
    file: subflows/open.yaml
    env:
      ROW: Apps
- assertVisible: Almanac
- scrollUntilVisible:
    element: Zodiac
    timeout: 60000
- assertNotVisible: Almanac
