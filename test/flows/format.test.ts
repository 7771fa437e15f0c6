import { Either, FastCheck } from "effect"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { composeFlow } from "../../src/flows/saved/compose.ts"
import { type LoadOptions, parseFlow } from "../../src/flows/file/load.ts"
import { maskFor } from "../../src/flows/run/secrets.ts"
import { flowOf, textOf } from "./support.ts"

const FIXTURE = textOf(join(import.meta.dirname, "fixtures/version-1.yaml"))
const GIVEN = { params: { who: "Support" }, env: { TEST_PASSWORD: "pass word" } }

const meaning = (text: string, options: LoadOptions = {}): Array<any> =>
  Either.getOrThrowWith(parseFlow("f.yaml", text, options), (error) => error).steps.map(
    ({ plan, traits }: any) => plan?.input ?? traits.awaits
  )

const mistakes = (text: string, options: LoadOptions = {}) =>
  Either.getOrThrow(Either.flip(parseFlow("f.yaml", text, options))).message.split("\n")

describe("the flow format", () => {
  it("opens version 1, with every scalar as it was typed", () => {
    const chat = { type: "Cell", label: "家庭群" }
    expect(meaning(FIXTURE, GIVEN)).toEqual([
      { bundle_id: "com.example.chat", verify: true },
      { selector: chat },
      { button: "No" },
      { selector: { name: "null", row: "Costs ${price}" }, text: "007 for Support, $007" },
      { text: "pass word", submit: true },
      { text: "~", replace: false },
      { selector: { type: "PickerWheel", index: 1 }, value: "on" },
      { direction: "down" },
      { selector: chat, through_list: true },
      { kind: "long_press", x: 10, y: 20, duration: 0.5 },
      { name: "home" },
      { action: "open_url", url: "https://example.com/#top" },
      { want: "in_tree", selector: { predicate: "label == 'Support'" } },
      { want: "on_screen", selector: chat },
      { want: "gone", selector: { label: "Loading" } },
      { want: "value", selector: { label: "Total" }, value: "1e3" },
      { save_as: "json" },
      {}
    ])
    expect(Either.getOrThrow(parseFlow("f.yaml", FIXTURE, GIVEN)).steps.slice(1, 3)).toMatchObject([
      { expect: { label: "1.10" }, line: 12 },
      { optional: true, timeout: 0.5 }
    ])
  })

  it.each<[string, (text: string) => string]>([
    ["Windows line ends", (text) => text.replaceAll("\n", "\r\n")],
    ["lone carriage returns", (text) => text.replaceAll("\n", "\r")],
    ["no-break spaces from a web page", (text) => text.replace(/^ *(- )?(\w+: )?/gm, (start) => start.replaceAll(" ", "\u00a0"))],
    ["a byte-order mark", (text) => `\ufeff${text}`],
    ["spaces and tabs at the ends of lines, and blank lines", (text) => text.replaceAll("\n", " \t\n  \n")],
    [
      "wide indents and gaps",
      (text) =>
        text
          .replace(/^ +/gm, "$&$&")
          .replace(/^( +)- /gm, "$1-   ")
          .replace(/: (?=[\w{])/g, "  :   ")
    ],
    ["a list that is not indented", (text) => text.replace(/(?<=steps:[^]*)^ {2}/gm, "")],
    ["document markers", (text) => `---\n${text}...`]
  ])("reads a file with %s as it does a clean one", (_, change) => {
    expect(meaning(change(FIXTURE), GIVEN)).toEqual(meaning(FIXTURE, GIVEN))
  })

  it("keeps a block of text as it is", () => {
    const text = "Total:\u00a05\n\n\u00a0- ${a"
    const block = `type_text:\n      text: |-\n${text.replace("$", "$$$$").replace(/^(?=.)/gm, "        ")}\n      allow_newlines:\u00a0true`
    expect(meaning(flowOf([block]))).toEqual([{ text, allow_newlines: true }])
  })

  it("reports every mistake with its file, line and field", () => {
    const steps = [
      "tap: { selector: { lable: Add } }",
      "tapp: {}",
      "swipe:\n      direction: sideways\n      verify: maybe",
      "type_text:\n      text: ${nobody}",
      "tap: { selector: { ref: a1b2 }, observe: diff }",
      "tap:\n      selector:\n        label: Order #5",
      "press_button: { name: home }\n    optional: true",
      "set_value: { selector: { label: A } }",
      "tap: { x: 1, x: 2, y: 3 }",
      "assert: { selector: { label: } }"
    ]
    expect(
      mistakes(flowOf(steps, "params:\n  city:\n"), { params: { town: "x" } }).map((line) => line.split(" ", 4).join(" "))
    ).toEqual([
      "f.yaml:2: params has no",
      "f.yaml:3: params.city has no",
      "f.yaml:5: steps[0].tap.selector.lable is not",
      "f.yaml:6: steps[1].tapp is not",
      "f.yaml:8: steps[2].swipe.direction must be",
      "f.yaml:9: steps[2].swipe.verify must be",
      "f.yaml:11: steps[3].type_text.text uses ${nobody},",
      "f.yaml:12: steps[4].tap.observe holds for",
      "f.yaml:12: steps[4].tap.selector.ref holds for",
      "f.yaml:15: steps[5].tap.selector.label is cut",
      "f.yaml:17: steps[6].optional needs a",
      "f.yaml:18: steps[7].set_value.value is required.",
      "f.yaml:19: steps[8].tap.x is given",
      "f.yaml:20: steps[9].assert.selector.label is empty."
    ])
  })

  const bomb = Array.from({ length: 7 }, (_, at) => `a${at + 1}: &a${at + 1} [${`*a${at},`.repeat(10)}]`).join("\n")
  const secret = "secrets: { pin: PIN }\n"

  it.each([
    ["a newer version", "version: 2\nacts: []", /^f.yaml:1: version is 2, and this release reads flows up to version 1/],
    ["no version", "steps: [screenshot: {}]", /version must be 1/],
    ["an empty file", "", /begins with "version: 1"/],
    ["a bare placeholder between braces", flowOf(["type_text: { text: ${a} }"]), /:3: Not valid YAML.*needs quotes/],
    [
      "a text that YAML takes for a tag",
      flowOf(["type_text:\n      text: !important note"]),
      /:4: Not valid YAML.*put it in quotes/
    ],
    ["two steps under one dash", flowOf(["screenshot:\n    swipe:"]), /has both swipe and screenshot/],
    ["too many steps", flowOf(Array(201).fill("screenshot:")), /1 to 200 steps/],
    ["aliases that multiply", `a0: &a0 x\n${bomb}`, /at most 20000 values and 500 aliases/],
    ["an alias inside itself", "version: 1\nsteps: &s [*s]", /nested too deeply/],
    ["placeholders that multiply", flowOf([`type_text: { text: "${"${a}".repeat(21)}" }`], "params: { a: x }\n"), /more than 20/],
    ["endless nesting", "[".repeat(20_000), /Not valid YAML/],
    ["a secret in a selector", flowOf(['tap: { selector: { label: "${pin}" } }'], secret), /only the text of type_text/],
    ["a password in place of its variable", flowOf(["screenshot:"], "secrets: { pin: p@ss }\n"), /pin must be the name of an/],
    ["a parameter as a pattern", flowOf(['tap: { selector: { predicate: "label LIKE ${a}" } }'], "params: { a: x }\n"), /LIKE/]
  ])("refuses %s", (_, text, message) => {
    expect(mistakes(text, { env: { PIN: "1" } })[0]).toMatch(message)
  })

  it("keeps a parameter as text, in a value and in a predicate", () => {
    const a = `x' OR "y" \\ \${a} }\n  - tap: {}`
    const steps = [
      "type_text: { text: '${a}', allow_newlines: true }",
      `wait: { selector: { predicate: 'name == \${a} OR label == "<\${a}>"' } }`
    ]
    const [typed, waited] = meaning(flowOf(steps, "params: { a: x }\n"), { params: { a } })
    expect(typed.text).toBe(a)
    const tail = "\\\\ ${a} }\\u000a  - tap: {}"
    expect(waited.selector.predicate).toBe(`name == 'x\\' OR "y" ${tail}' OR label == "<x\\' OR \\"y\\" ${tail}>"`)
  })

  it("reads back whatever was recorded", () => {
    const pieces = FastCheck.constantFrom(
      ..."${a}|$|{|}|$$| #1|#a|: |- |'|\"|\\|on|007|~|\n| |\u00a0|\u2028|,|[|*|&|!|%|饺|🥟".split("|")
    )
    const text = FastCheck.array(pieces, { minLength: 1, maxLength: 6 }).map((parts) => parts.join(""))
    FastCheck.assert(
      FastCheck.property(text, text, (label, typed) => {
        const args = { selector: { label }, text: typed, allow_newlines: true }
        expect(meaning(composeFlow([{ op: "type_text", args, warnings: ["A remark."] }]).yaml)).toEqual([args])
      }),
      { seed: 6, numRuns: 400 }
    )
  })

  it("masks a secret however the screen spells it", () => {
    const mask = maskFor(["4242424242424242", 'Ab"c\\d é+1'])
    const echoes = ["4242 4242 4242 4242", "424242424242", JSON.stringify('AB"C\\D É+1').slice(1, -1), "Ab%22c%5Cd%20%C3%A9%2B1"]
    expect(mask({ lines: echoes.map((echo) => `<${echo}>`), count: 4242 })).toEqual({
      lines: echoes.map(() => "<[secret]>"),
      count: 4242
    })
  })
})
