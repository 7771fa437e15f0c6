import { Either } from "effect"
import { describe, expect, it } from "vitest"
import { parseFlow } from "../../src/flows/file/load.ts"
import { patternOf } from "../../src/flows/maestro/patterns.ts"
import { maestroOf, mistakesIn } from "./support.ts"

const parsed = (text: string) => Either.getOrThrowWith(parseFlow("f.yaml", text, {}), (error) => error)

describe("Maestro's format", () => {
  it("reports the mistakes of a flow, its subflows and its scripts together", () => {
    const commands = [
      "tapon: Go",
      "tapOn: { txt: Go }",
      "tapOn:\n  text: Go",
      "swipe: { direction: sideways }",
      "runFlow: none.yaml",
      "runFlow: a.yaml",
      "repeat: { commands: [scroll] }",
      "repeat:\n    while:\n      true: ${true}\n    commands: [scroll]",
      "evalScript: ${output.a = }",
      "runScript: s.js",
      "assertWithAI: It looks right",
      "tapOn: { point: 50% }",
      "extendedWaitUntil: { timeout: soon, visible: { below: { css: a } } }",
      "launchApp: { permissions: { camera: maybe } }",
      "inputText"
    ]
    const files = { "f.yaml": maestroOf(commands), "a.yaml": "name: A\n---\n- runFlow: f.yaml\n", "s.js": "let a\nlet a" }
    expect(mistakesIn(files)).toMatchInlineSnapshot(`
      [
        "f.yaml:3: commands[0].tapon is not one of Maestro's commands. Did you mean tapOn?",
        "f.yaml:4: commands[1].tapOn.txt is not known here. Did you mean text?",
        "f.yaml:6: commands[2].text stands beside tapOn. Indent it further if it belongs to that, or else begin it with a dash.",
        "f.yaml:7: commands[3].swipe.direction must be one of UP, DOWN, LEFT, RIGHT.",
        "f.yaml:8: commands[4].runFlow names none.yaml, which does not exist.",
        "f.yaml:10: commands[6].repeat is an endless loop. It needs times, or a while that can turn false.",
        "f.yaml:11: commands[7].repeat is an endless loop. It needs times, or a while that can turn false.",
        "f.yaml:15: commands[8].evalScript is not valid JavaScript: Unexpected end of input.",
        "f.yaml:16: commands[9].runScript names a script that is not valid JavaScript. s.js:2: Identifier 'a' has already been declared.",
        "f.yaml:17: commands[10].assertWithAI cannot be done, since it needs the AI service of Maestro's cloud. Remove it, or give it optional: true.",
        "f.yaml:18: commands[11].tapOn.point must be a point, such as "50%,80%" or "120,400".",
        "f.yaml:19: commands[12].extendedWaitUntil.visible.below.css is for web pages in a browser, and cannot be used on a phone.",
        "f.yaml:19: commands[12].extendedWaitUntil.timeout must be a number from 0 to 3600000.",
        "f.yaml:20: commands[13].launchApp cannot be done: its permissions.camera must be one of "allow", "deny", "unset".",
        "f.yaml:21: commands[14].inputText needs text.",
        "a.yaml:1: appId is required.",
        "a.yaml:3: commands[0].runFlow makes a cycle of subflows: f.yaml > a.yaml > f.yaml.",
      ]
    `)
  })

  it.each([
    ["commands without a header", "- launchApp\n", /:1: .*begins with "appId:"/],
    ["a header without its dashes", "appId: a.b\n- launchApp\n", /:2: .*---/],
    ["a header alone", "appId: a.b\n---\n", /commands must be a list/],
    ["a flow for a browser", "url: https://example.com\n---\n- scroll\n", /for a browser/],
    ["a third document", `${maestroOf(["scroll"])}---\n- scroll\n`, /:4: A file holds one flow/],
    ["a Markdown fence", `\`\`\`yaml\n${maestroOf(["scroll"])}\`\`\``, /:1: The flow is in a Markdown fence/]
  ])("refuses %s", (_, text, message) => {
    expect(mistakesIn({ "f.yaml": text })[0]).toMatch(message)
  })

  it("says before the first step what it will leave out", () => {
    const commands = [
      "back",
      "pressKey: Volume Up",
      "startRecording: demo",
      "assertNoDefectsWithAI: { optional: true }",
      "tapOn: { text: Go, retryTapIfNoChange: true }",
      "assertTrue: output.a == 1",
      "runFlow: { when: { platform: Android }, file: android.yaml }"
    ]
    const { warnings } = parsed(maestroOf(commands, "onflowStart: [launchApp]\n"))
    expect(warnings.map((line) => line.split(" ", 4).join(" "))).toEqual([
      "f.yaml:2: onflowStart is ignored.",
      "f.yaml:4: commands[0].back is skipped,",
      "f.yaml:5: commands[1].pressKey is skipped,",
      "f.yaml:6: commands[2].startRecording is skipped,",
      "f.yaml:7: commands[3].assertNoDefectsWithAI is skipped,",
      "f.yaml:8: commands[4].tapOn.retryTapIfNoChange is ignored:",
      "f.yaml:9: commands[5].assertTrue is always"
    ])
  })

  it("reads a file as editors and web pages leave it", () => {
    const text = maestroOf(["launchApp", "tapOn:\n    id: go", "inputText: 007"], "name: Go\ntags:\n  - smoke\n")
    const meaning = (flow: string) => {
      const { name, tags, appId, steps } = parsed(flow)
      return [name, tags, appId, steps.map(({ summary }) => summary)]
    }
    expect(meaning(text)).toEqual(["Go", ["smoke"], "com.example.signin", ["launchApp", "tapOn id go", "inputText 007"]])
    for (const changed of [`\ufeff${text.replaceAll("\n", "\r\n")}`, `---\n${text}---\n`, text.replaceAll(" ", "\u00a0")])
      expect(meaning(changed)).toEqual(meaning(text))
  })

  it.each<[string, Array<string>, Array<string>]>([
    ["sign in", ["Sign In", "SIGN\nIN"], ["Sign In Now"]],
    ["Total.*", ["Total:\n5"], ["A total"]],
    ["a|b", ["A", "b"], ["ab", "a\nc"]],
    ["Price ($5)", ["Price ($5)"], ["Price 5"]],
    ["(unclosed", ["(Unclosed"], ["unclosed"]],
    ["(?i)\\Q1+1\\E \\p{Alpha}++\\!", ["1+1 two!"], ["11 two!"]],
    ["(?!Cancel).*[\\-\\]]", ["Go-", "Go]"], ["Cancel-"]],
    ["Let's go", ["\u200eLet’s go"], []]
  ])("matches the pattern %s as Java does", (pattern, matching, others) => {
    expect([...patternOf(pattern)([...matching, ...others])]).toEqual(matching)
  })
})
