// Reads a flow of Maestro's: its header, its lists of commands, and the commands that hold others.
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Record from "effect/Record"
import { parse } from "node:path"
import type { FlowFile } from "../file/files.ts"
import type { Content, LoadOptions } from "../file/load.ts"
import { type Block, type FlowNode, type Frame, type Place, stepAt } from "../file/nodes.ts"
import { inWords } from "../file/steps.ts"
import { suggestionFor, tagsFrom, textFrom } from "../file/values.ts"
import { hasExpression, syntaxProblem } from "../script/expressions.ts"
import type { Script } from "../script/script.ts"
import { CHECKS } from "./checks.ts"
import type { Command, Commands } from "./command.ts"
import { envIn, isOptional, loopIn, retriesIn, testIn } from "./control.ts"
import { DEVICE, SOME_APP } from "./device.ts"
import { Fields } from "./fields.ts"
import { readTwice } from "./late.ts"
import { scrollUntilVisible } from "./scrolling.ts"
import { TOUCHES } from "./touches.ts"
import { TYPING } from "./typing.ts"

/** A step that runs some code, if it has any, and gives what scripts have logged. */
const scriptStep = (
  place: Place,
  script: Script | undefined,
  file?: { readonly name: string; readonly code: string }
): FlowNode => {
  const run = Effect.map((file && script?.run(file.name, file.code)) ?? Effect.void, () => {
    const log = script?.takeLog() ?? []
    return { result: {}, ...(log.length > 0 && { output: { log } }) }
  })
  return stepAt(place, "script", { plan: { access: "none", run } })
}

/** Its expression has been evaluated by then, like that of any other argument. */
const evalScript: Command = {
  lone: "script",
  leavesValue: true,
  steps: ({ fields, place, script }) => {
    fields.require("script")
    if (fields.text("script") !== undefined && script === undefined)
      fields.refuse("would do nothing. Its code goes between ${ and }, and cannot have a $ in it", "script")
    return [scriptStep(place, script)]
  }
}

const COMMANDS: Commands = { ...TOUCHES, scrollUntilVisible, ...TYPING, ...CHECKS, ...DEVICE, evalScript }
const HOLDING = ["runFlow", "repeat", "retry", "runScript"]
const AS_ACTION = ["back", "hideKeyboard", "scroll", "clearKeychain", "pasteText"]

interface Reading {
  readonly file: FlowFile
  readonly appId: string
  /** Shared by a flow and its subflows. */
  readonly found: { leavesValue: boolean }
}

interface Entry {
  readonly name: string
  readonly path: string
  readonly value: unknown
  readonly place: Place
  readonly label: string | undefined
  readonly optional: boolean
}

const summaryOf = (name: string, value: unknown): string =>
  `${name} ${inWords(Predicate.isRecord(value) ? Record.remove(value, "optional") : (value ?? {}))}`.trim()

/** Commands that are named with their values, which tells the turns of a loop apart. Any other could be given a password. */
const SHOWS_VALUES = /On$|^assertVisible$|^scrollUntilVisible$|^extendedWaitUntil$/

/** A text that is to be absent may be a password that the app must hide, and so may a variable with such a name. */
const MAY_BE_SECRET = /"notVisible":|\$\{[^$]*(pass|pwd?(?![a-z])|secret|token|key|pin|otp|code|card|cvv)/i

const single = (command: Command, { name, path, value, place, label, optional }: Entry, reading: Reading): FlowNode => {
  const { file, found } = reading
  found.leavesValue ||= command.leavesValue === true
  // The header's app can be an expression too, so it is given to the command as if it were written there.
  const usesApp = command.usesApp === true && (value === null || (Predicate.isRecord(value) && !value.appId))
  const whole = usesApp ? { ...value, appId: reading.appId } : value
  const showsValues = label === undefined && SHOWS_VALUES.test(name) && !MAY_BE_SECRET.test(JSON.stringify(value))
  const { sample, late } = readTwice({ file, path, value: whole, lone: command.lone }, (fields, given, script) => {
    fields.ignore("label", "optional")
    const summary = showsValues ? summaryOf(name, given) : place.summary
    return command.steps({ fields, place: { ...place, summary }, file, optional, script })
  })
  return { _tag: "Deferred", ...place, sample, steps: late }
}

/** The name in `file`, which is needed before anything is evaluated. */
const fileIn = (fields: Fields): string | undefined => {
  const name = fields.raw("file")
  return typeof name === "string" && hasExpression(name)
    ? fields.refuse("cannot have an expression, since every file is read before the first step", "file")
    : fields.text("file")
}

const scriptIn = (fields: Fields, place: Place, { file, found }: Reading): ReadonlyArray<FlowNode> => {
  fields.require("file")
  found.leavesValue = true
  const name = fileIn(fields)
  const code = name === undefined ? undefined : file.text(fields.pathOf("file"), name)
  if (name === undefined || code === undefined) return []
  const problem = syntaxProblem(code)
  if (problem)
    fields.refuse(`names a script that is not valid JavaScript. ${file.beside(name)}:${problem.line}: ${problem.message}`, "file")
  const steps = (script: Script) => Effect.succeed([scriptStep(place, script, { name: file.beside(name), code })])
  return [{ _tag: "Deferred", ...place, sample: [], steps }]
}

const bodyIn = (fields: Fields, place: Place, mayBeFile: boolean, reading: Reading): ReadonlyArray<FlowNode> => {
  const isFile = mayBeFile && fields.has("file")
  if (!fields.has("commands") && !isFile) fields.lacks(mayBeFile ? "needs a file or commands" : "needs commands")
  else if (!isFile) return commandsIn(fields.raw("commands"), fields.pathOf("commands"), reading)
  else if (fields.has("commands")) fields.refuse("takes a file or commands, and not both")
  const name = isFile ? fileIn(fields) : undefined
  const inner = name === undefined ? undefined : reading.file.include(fields.pathOf("file"), name)
  return inner === undefined ? [] : [{ _tag: "Block", ...place, unnamed: true, ...flowIn(inner, reading.found) }]
}

const holding = ({ name, path, value, place, label, optional }: Entry, reading: Reading): FlowNode => {
  const { file } = reading
  const fields = new Fields({ ...file, isChecking: true }, path, value, name === "repeat" ? undefined : "file")
  fields.ignore("label", "optional")
  const summary = label ?? [name, fields.names().includes("file") ? fields.text("file") : undefined].join(" ").trim()
  const here = { ...place, summary }
  const when = name === "runFlow" || name === "runScript" ? testIn(fields, "when", file) : undefined
  // What only another platform runs may use its commands and files, so it is not read.
  if (when?.isForOthers) return { _tag: "Omitted", ...here, status: "skipped", note: "It is for another platform." }
  const block: Block = {
    _tag: "Block",
    ...here,
    when: when?.late,
    isSwitched: when?.isScripted === true,
    unnamed: name === "runScript",
    ...(name === "repeat"
      ? { repeat: loopIn(fields, file, optional) }
      : { env: envIn(fields.raw("env"), fields.pathOf("env"), file) }),
    ...(name === "retry" && { retries: retriesIn(fields, file) }),
    steps: name === "runScript" ? scriptIn(fields, here, reading) : bodyIn(fields, here, name !== "repeat", reading)
  }
  fields.finish()
  return block
}

const unknownCommand = (name: string): string =>
  /^\w+:/.test(name)
    ? "needs a space after its colon"
    : `is not one of Maestro's commands. ${suggestionFor(name, [...Object.keys(COMMANDS), ...HOLDING], "docs/maestro.md lists them")}`

const commandIn = (given: unknown, at: string, reading: Reading): FlowNode | undefined => {
  const { file } = reading
  const [first, second] = Predicate.isRecord(given)
    ? Object.entries(given)
    : typeof given === "string"
      ? [[given, null] as const]
      : []
  if (first === undefined) return file.complain(at, "must be a command, such as launchApp or tapOn: Sign In")
  const [written, argument] = first
  if (second !== undefined)
    return file.complain(
      `${at}.${second[0]}`,
      `stands beside ${written}. Indent it further if it belongs to that, or else begin it with a dash`
    )
  const isAction = written === "action" && typeof argument === "string" && AS_ACTION.includes(argument)
  const [name, value] = isAction ? [argument, null] : [written === "hide keyboard" ? "hideKeyboard" : written, argument]
  const path = `${at}.${written}`
  const command = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined
  if (command === undefined && !HOLDING.includes(name)) return file.complain(path, unknownCommand(name))
  const label = Predicate.isRecord(value) ? textFrom(value.label, `${path}.label`, file.complain) : undefined
  const place = file.place(at, label ?? (command === undefined ? name : summaryOf(name, value)))
  const entry: Entry = { name, path, value, place, label, optional: isOptional(value, path, file) }
  const node = command === undefined ? holding(entry, reading) : single(command, entry, reading)
  return entry.optional ? { _tag: "Block", ...place, summary: node.summary, optional: true, unnamed: true, steps: [node] } : node
}

const commandsIn = (listed: unknown, path: string, reading: Reading): ReadonlyArray<FlowNode> => {
  if (Array.isArray(listed)) return listed.flatMap((each, at) => commandIn(each, `${path}[${at}]`, reading) ?? [])
  return reading.file.complain(path, "must be a list of commands, each after a dash") ?? []
}

const HEADER = ["appId", "name", "tags", "env", "onFlowStart", "onFlowComplete"]

const headerOf = ({ source: { value } }: FlowFile): Readonly<Record<string, unknown>> => (Predicate.isRecord(value) ? value : {})

const flowIn = (file: FlowFile, found: Reading["found"]): Frame & Pick<Block, "steps"> => {
  const header = headerOf(file)
  const appId = textFrom(header.appId, "appId", file.complain)
  if (header.appId === undefined || header.appId === null)
    file.complain(
      "appId",
      "url" in header ? "is required. A flow with a url is for a browser, and not for a phone" : "is required"
    )
  // Maestro allows any key here, so a misspelt hook would never run.
  for (const key of Object.keys(header).filter((each) => !HEADER.includes(each))) {
    const suggestion = suggestionFor(key, HEADER, "")
    if (suggestion !== "") file.warn(key, `is ignored. ${suggestion}`)
  }
  const reading: Reading = { file, appId: appId ?? SOME_APP, found }
  const hook = (name: string): Block | undefined =>
    header[name] === undefined || header[name] === null
      ? undefined
      : { _tag: "Block", ...file.place(name, name), steps: commandsIn(header[name], name, reading) }
  const [builtIn, own] = [{ MAESTRO_FILENAME: parse(file.path).name }, envIn(header.env, "env", file)]
  return {
    env: (script) => Effect.map(script.having(builtIn, own(script)), (values) => ({ ...builtIn, ...values })),
    before: hook("onFlowStart"),
    steps: commandsIn(file.source.commands, "commands", reading),
    after: hook("onFlowComplete")
  }
}

/** The header's app, if it takes no more than a variable's value to know it. */
const knownApp = ({ appId, env }: Readonly<Record<string, unknown>>, params: LoadOptions["params"]): string | undefined => {
  const variables: Readonly<Record<string, unknown>> = { ...params, ...(Predicate.isRecord(env) && env) }
  const name = /^\$\{(\w+)\}$/.exec(String(appId))?.[1]
  const value = name === undefined ? appId : variables[name]
  return typeof value === "string" && !hasExpression(value) ? value : undefined
}

export const readMaestro = (file: FlowFile, { params }: LoadOptions): Content => {
  const [header, found] = [headerOf(file), { leavesValue: false }]
  const flow = flowIn(file, found)
  if (Array.isArray(file.source.commands) && file.source.commands.length === 0) file.complain("commands", "is empty")
  return {
    ...flow,
    format: "maestro",
    name: textFrom(header.name, "name", file.complain),
    description: undefined,
    tags: tagsFrom(header.tags, file.complain),
    appId: knownApp(header, params),
    params: {},
    secrets: new Map(),
    stepCount: flow.steps.length,
    resumable: !found.leavesValue && (flow.before ?? flow.after) === undefined
  }
}
