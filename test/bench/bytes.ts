import { countTokens } from "gpt-tokenizer/encoding/o200k_base"
import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { centre, contains } from "../../src/screen/geometry.ts"
import { closest, isControl, isSwitch, type Tree } from "../../src/screen/tree/node.ts"
import { connect, LAUNCHER, mcp } from "./callers.ts"
import { type Findings, fixed, type Row, sum } from "./figures.ts"
import { virtualPhone } from "./phones.ts"
import { treeAt } from "./plugin.ts"

const MOBILE_MCP_HEADER_BYTES = 119
const MOBILE_MCP_TYPES = ["TextField", "Button", "Switch", "Icon", "SearchField", "StaticText", "Image"]

/** The lines that mobile-mcp 1.0.4 prints below its header. A name that differs from the label is the identifier. */
export const mobileMcpLines = ({ nodes }: Tree) =>
  nodes
    .filter(({ type, visible, name, rect }) => MOBILE_MCP_TYPES.includes(type) && visible && name && rect.x >= 0 && rect.y >= 0)
    .map(({ type, label, name, value, rect }) => {
      const fields = Object.entries({ label, name, value, id: name === label ? "" : name }).filter(([, text]) => text !== "")
      const said = fields.map(([field, text]) => `${field}=${JSON.stringify(text)}`)
      return `\n${type} ${said.join(" ")} at=${rect.x},${rect.y} size=${rect.width}x${rect.height}`
    })
    .join("")

/** The lines of text that WebDriverAgent calls visible, keyboard keys and chevrons aside. */
export const visibleTexts = ({ nodes, application }: Tree) =>
  nodes
    .filter((node) => node.visible && application && contains(application.rect, centre(node.rect)) && node.label !== "chevron")
    .filter((node) => (node.type === "StaticText" || isControl(node)) && !closest(node, ({ type }) => type === "Keyboard"))
    .flatMap((node) => [node.label, isSwitch(node) ? "" : node.value].flatMap((text) => text.split("\n")))
    .flatMap((text) => text.trim() || [])

/** U+FFFC stands for an attachment, and is no text that a person sees. */
const legible = (text: string) => text.replace(/[\s\ufffc]/g, "")

/** The size of the phone that a page was captured on. */
const sizeOf = async (source: string): Promise<{ width: number; height: number }> => {
  const phone = await virtualPhone({ source })
  const { value } = (await (await fetch(`${phone.url}/window/size`)).json()) as any
  await phone.close()
  return value
}

const readPage = async (source: string) => {
  const phone = await virtualPhone({ source, size: await sizeOf(source) })
  const server = await mcp(phone.url)
  const first = await server.text("pua_observe")
  // As in a job: the conversation began in another app, and so has been told the viewport.
  phone.open("com.apple.springboard")
  await server.text("pua_ready", { screenshot: false })
  phone.showSource(source)
  const result = await server.text("pua_observe")
  // This format is the plugin's observation, key for key.
  const plugin = await server.text("pua_observe", { format: "nodes" })
  const tree = await treeAt(phone.url, "accessible")
  await Promise.all([server.close(), phone.close()])
  const { outline } = JSON.parse(result)
  const texts = visibleTexts(tree)
  return {
    first,
    result,
    plugin,
    outline,
    mobile: mobileMcpLines(tree),
    texts,
    lost: texts.filter((text) => !legible(outline).includes(legible(text)))
  }
}

/** Whole pages as WebDriverAgent gave them, which leaves out parts of pages and those from other tools. */
const isOwnPage = (name: string) => /\.(xml|json)$/.test(name) && !/^(fragment|converted|untyped)-/.test(name)

export const observationSizes = async (folders: ReadonlyArray<string>): Promise<Findings> => {
  const paths = folders.flatMap((folder) => readdirSync(folder).flatMap((name) => (isOwnPage(name) ? join(folder, name) : [])))
  if (paths.length === 0) throw new Error(`There is no page source in ${folders.join(" or ")}`)
  const pages: Array<Awaited<ReturnType<typeof readPage>>> = []
  for (const path of paths) pages.push(await readPage(readFileSync(path, "utf8")))
  const total = (key: "first" | "result" | "plugin" | "outline" | "mobile", size: (text: string) => number) =>
    sum(pages.map((page) => size(page[key])))
  const row = (measure: string, ours: number, name: string, theirs: number, most: number): Row => ({
    measure,
    product: fixed(ours),
    baseline: `${name} ${fixed(theirs)}`,
    ratio: fixed(ours / theirs, 3),
    target: `at most 1/${Math.round(1 / most)}`,
    met: ours / theirs <= most
  })
  const bytes = (text: string) => Buffer.byteLength(text)
  const [lost, texts] = [pages.flatMap((page) => page.lost), pages.flatMap((page) => page.texts)]
  const headers = pages.length * MOBILE_MCP_HEADER_BYTES
  const first = `${fixed(total("first", bytes))} bytes, which is ${fixed(total("first", bytes) / total("plugin", bytes), 3)} of the plugin's`
  return {
    tables: [{ title: "`pua_observe` as a conversation's first call, which also gives the viewport", text: first }],
    rows: [
      row(`\`pua_observe\` on ${pages.length} pages, bytes`, total("result", bytes), "plugin", total("plugin", bytes), 1 / 5),
      row("The same in tokens", total("result", countTokens), "plugin", total("plugin", countTokens), 1 / 5),
      {
        measure: "Visible texts lost",
        product: [`${lost.length} of ${texts.length}`, ...lost].join("; "),
        baseline: "",
        ratio: "",
        target: "none",
        met: lost.length === 0
      },
      row("The `outline` alone, bytes", total("outline", bytes), "mobile-mcp", total("mobile", bytes) + headers, 1 / 3),
      row("The same in tokens, header aside", total("outline", countTokens), "mobile-mcp", total("mobile", countTokens), 1 / 3)
    ]
  }
}

const listingOf = async (args: Array<string>) => {
  const { client } = await connect(args)
  const { tools } = await client.listTools()
  await client.close()
  const forModel = tools.filter((tool: any) => tool._meta?.ui?.visibility?.includes("model") ?? true)
  const listed = forModel.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }))
  return { tools: listed.length, bytes: Buffer.byteLength(JSON.stringify(listed)) }
}

export const listingSize = async (mobileMcp: string | undefined): Promise<Findings> => {
  const ours = await listingOf([LAUNCHER, "mcp"])
  const theirs = mobileMcp === undefined ? undefined : await listingOf([mobileMcp])
  const said = ({ bytes, tools }: typeof ours) => `${fixed(bytes)} (${tools} tools)`
  return {
    rows: [
      {
        measure: "Tool names, descriptions and schemas, bytes",
        product: said(ours),
        baseline: theirs ? `mobile-mcp ${said(theirs)}` : "",
        ratio: theirs ? fixed(ours.bytes / theirs.bytes, 2) : "",
        target: "at most 16,000",
        met: ours.bytes <= 16_000
      }
    ]
  }
}
