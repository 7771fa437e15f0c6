import { readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { box, button, buttonRow, cell, type Row, text } from "../../src/virtual/builders.ts"
import { APPS, scratch } from "../support/rig.ts"
import { flowOf, instantRig, maestroOf, mistakesIn } from "./support.ts"

const product = (name: string, onAdd: (name: string) => void): Row => ({
  height: 60,
  draw: (rect) =>
    cell(rect, [text(name, box(16, rect.y + 19, 200, 22)), button("Add", box(300, rect.y + 8, 70, 44), () => onAdd(name))])
})

const NATURAL = `version: 1
name: Sign in twice
tags: smoke, account
steps:
  - launch_app: com.example.signin
  - name: Close the news
    when: Continue
    tap: Continue
  - run_flow:
      file: parts/sign-in.yaml
      params: { email: a@example.com }
  - assert: { not_visible: Forgot Password? }
  - launch_app: { bundle_id: com.example.signin, restart: true, arguments: [-fast, 1], environment: { MODE: 007 } }
  - when: { visible: Continue, timeout: 0 }
    steps:
      - tap: Continue
  - run_flow: parts/sign-in.yaml
  - wait: { label_contains: Signed in, timeout: 60s }
  - press_button: home
`

const SIGN_IN = `version: 1
params: { email: b@example.com }
secrets: { password: PASSWORD }
steps:
  - type_text: { label: Email, text: "\${email}" }
  - type_text: { selector: Password, text: "\${password}" }
  - tap: { type: Button, label: Sign In }
  - assert: Signed in as \${email}
`

describe("the structure of our own format", () => {
  it("runs a flow as a tester would write it, with a subflow that has a secret", async () => {
    const { play, phone, ends } = await instantRig({ whatsNew: true })
    const result = await play(NATURAL, { "parts/sign-in.yaml": SIGN_IN }, { env: { PASSWORD: "hunter22" } })
    expect(result).toMatchObject({ flow: "Sign in twice", complete: true, skipped: [5], completed_steps: 9 })
    expect(phone.state).toMatchObject({ signIns: ["a@example.com", "b@example.com"], foreground: APPS.home })
    expect(phone.state.launches[APPS.signIn]).toEqual({ arguments: ["-fast", "1"], environment: { MODE: "007" } })
    expect(ends).toContain("passed Close the news")
    expect(ends).toContain('passed run_flow parts/sign-in.yaml > type_text "Password" text "${password}"')
    expect((await play(NATURAL, { "parts/sign-in.yaml": SIGN_IN }, {})).refused).toMatch(
      /sign-in.yaml:3: secrets.password is a secret/
    )
  })

  it("touches the nearest match in a relation, counts what is seen, and refuses a tie", async () => {
    const { play, phone } = await instantRig()
    const added: Array<string> = []
    const names = ["Milk", "Eggs", "Tea", ...Array.from({ length: 12 }, (_, at) => `Soap ${at}`)]
    phone.show({ title: "Shop", rows: names.map((name) => product(name, (each) => added.push(each))) })
    const steps = [
      "tap: { label: Add, right_of: Eggs }",
      "tap: { label: Add, below: Eggs }",
      "tap: { label: Add, above: { label: Eggs, type: StaticText } }",
      "assert: { type: Button, label: Add, above: Soap 0, count: 3 }",
      "tap: { label: Add, right_of: Soap 11 }"
    ]
    expect(await play(flowOf(steps))).toMatchObject({ complete: true })
    expect((await play(flowOf(["tap: { label: Add, right_of: { label_contains: Soap 1 } }"]))).stop_reason).toBe(
      "ambiguous_target"
    )
    expect((await play(flowOf(["assert: { label: Soap 11, count: 2 }"]))).error.message).toBe("The count on screen is 1, not 2.")
    expect(added).toEqual(["Eggs", "Tea", "Milk", "Soap 11"])
  })

  it("repeats and retries, and gives no step to go on from once a block has acted", async () => {
    const { play, phone, ends } = await instantRig()
    let taps = 0
    phone.show({ title: "Count", rows: () => [buttonRow("More", () => taps++), buttonRow(`Count ${taps}`)] })
    const steps = [
      "{ repeat: 2, tap: More }",
      "repeat: { while: { not_visible: Count 4 }, steps: [tap: More] }",
      "retry: { times: 3, steps: [tap: More, assert: Count 6] }",
      "steps: [tap: More, assert: Count 0]",
      "tap: More"
    ]
    const result = await play(flowOf(steps))
    expect(result).toMatchObject({
      stopped_at: 3,
      line: 6,
      step: 'assert "Count 0"',
      warnings: [expect.stringContaining("tried again")]
    })
    expect([taps, result.from_step]).toEqual([7, undefined])
    expect(ends.slice(4, 8)).toEqual([
      'passed retry > tap "More"',
      'warned retry > assert "Count 6"',
      'passed retry, try 2 > tap "More"',
      'passed retry, try 2 > assert "Count 6"'
    ])
    expect((await play(flowOf(["tap: More", "steps: [assert: Count 0, tap: More]"]))).from_step).toBe(1)
  })

  it("stops a loop that changes nothing, and calls it endless", async () => {
    const { play } = await instantRig({ app: APPS.signIn })
    const { error } = await play(
      maestroOf(["repeat: { while: { visible: Email }, commands: [tapOn: { point: '50%,80%', repeat: 2, delay: 3500 }] }"])
    )
    expect(error).toMatchObject({ code: "invalid_flow", message: expect.stringContaining("endless loop") })
  })

  it("writes a picture where `run` is told to, and for an agent only in the state directory", async () => {
    const { play, stateDir } = await instantRig({ app: APPS.signIn })
    const path = join(scratch(), "new/page.png")
    expect((await play(flowOf([`screenshot: ${path}`]))).outputs).toEqual([{ step: 0, path }])
    expect(readFileSync(path).toString("latin1", 1, 4)).toBe("PNG")
    const { outputs } = await play(flowOf(["screenshot: ../../../out"]), {}, {})
    expect(outputs[0].path).toBe(join(stateDir, "exports/screenshots/out.png"))
  })

  it("reports the mistakes of a flow and its subflows together", () => {
    const steps = [
      "run_flow: none.yaml",
      "run_flow: { file: a.yaml, params: { colour: red } }",
      "tap: { label: Go, type: Buton }",
      "repeat: { steps: [tap: Go] }",
      "{ when: {}, tap: Go }",
      "{ assert: Go, timeout: 30000 }",
      "assert: { label: Go, count: 2, gone: true }",
      "{ steps: [tap: Go], optional: true }"
    ]
    const included = flowOf(["run_flow: flow.yaml", "tapp: Go"], "params:\n  size:\n")
    expect(mistakesIn({ "flow.yaml": flowOf(steps), "a.yaml": included })).toEqual([
      "flow.yaml:3: steps[0].run_flow.file names none.yaml, which does not exist.",
      "flow.yaml:4: steps[1].run_flow.params.colour is not a parameter of a.yaml, which has: size.",
      "flow.yaml:4: steps[1].run_flow needs size under params, since a.yaml has no default for it.",
      'flow.yaml:5: steps[2].tap.type is "Buton", and no element has that type. Did you mean Button?',
      "flow.yaml:6: steps[3].repeat is an endless loop. It needs times, or a while with visible or not_visible.",
      "flow.yaml:7: steps[4].when needs visible, not_visible or equals.",
      "flow.yaml:8: steps[5].timeout must be a number of seconds from 0 to 600.",
      "flow.yaml:9: steps[6].assert takes no count beside gone.",
      "flow.yaml:10: steps[7].optional is for a single step. To run these only if something is there, use when.",
      "a.yaml:5: steps[0].run_flow.file makes a cycle of subflows: flow.yaml > a.yaml > flow.yaml.",
      "a.yaml:6: steps[1].tapp is not known here. Did you mean tap?"
    ])
  })

  it("names a Markdown fence, and subflows that multiply", () => {
    expect(mistakesIn({ "f.yaml": `Here it is:\n\n\`\`\`yaml\n${flowOf(["tap: Go"])}\`\`\`\n` })).toEqual([
      expect.stringMatching(/^f.yaml:3: The flow is in a Markdown fence/)
    ])
    const doubling = Array.from({ length: 25 }, (_, at) => [`${at}.yaml`, flowOf(Array(2).fill(`run_flow: ${at + 1}.yaml`))])
    expect(mistakesIn({ ...Object.fromEntries(doubling), "25.yaml": flowOf(["screenshot"]) })[0]).toMatch(/at most 10000 steps/)
  })
})
