import { App, applyDocumentTheme, type McpUiHostContext } from "@modelcontextprotocol/ext-apps"
import type { Frame, PageTool } from "../protocol.ts"

/** The page's way to the server. */
export interface Link {
  /** Gives the tool's reply, which may hold an `error`, and rejects if there was none. */
  readonly call: (tool: PageTool, input: object) => Promise<unknown>
  /** False where the page may not hand over a file. */
  readonly download: (name: string, frame: Frame) => Promise<boolean>
  /** A host may keep the page for longer than the server that made its key. */
  readonly renewKey?: () => Promise<void>
}

const POLL_TIMEOUT_MILLIS = 10_000
const ACTION_TIMEOUT_MILLIS = 60_000

const timeoutOf = (tool: PageTool): number => (tool === "pua_screen_frame" ? POLL_TIMEOUT_MILLIS : ACTION_TIMEOUT_MILLIS)

const withKey = (input: object): Record<string, unknown> => ({ ...input, key: document.body.dataset.key || undefined })

const overHttp: Link = {
  call: async (tool, input) => {
    const request = { method: "POST", body: JSON.stringify(withKey(input)), signal: AbortSignal.timeout(timeoutOf(tool)) }
    return (await fetch(`/${tool}${location.search}`, request)).json()
  },
  download: async (name, { mimeType, data }) => {
    Object.assign(document.createElement("a"), { download: name, href: `data:${mimeType};base64,${data}` }).click()
    return true
  }
}

const throughHost = async (onClose: () => void): Promise<Link> => {
  const app = new App({ name: "iphone-use", version: "1" }, { availableDisplayModes: ["inline", "fullscreen"] })
  const follow = ({ theme, displayMode }: McpUiHostContext = {}): void => {
    if (theme !== undefined) applyDocumentTheme(theme)
    if (displayMode !== undefined) document.body.toggleAttribute("data-inline", displayMode === "inline")
  }
  app.onhostcontextchanged = follow
  app.onteardown = () => {
    onClose()
    return {}
  }
  document.body.toggleAttribute("data-inline", true)
  await app.connect()
  follow(app.getHostContext())
  return {
    renewKey: async () => {
      if (app.getHostCapabilities()?.serverResources === undefined) return
      const [resource] = (await app.listServerResources()).resources
      const [page] = resource === undefined ? [] : (await app.readServerResource({ uri: resource.uri })).contents
      if (page !== undefined && "text" in page) document.body.dataset.key = /data-key="(\w+)"/.exec(page.text)?.[1] ?? ""
    },
    call: async (name, input) =>
      (await app.callServerTool({ name, arguments: withKey(input) }, { timeout: timeoutOf(name) })).structuredContent,
    download: async (name, { mimeType, data: blob }) =>
      app.getHostCapabilities()?.downloadFile !== undefined &&
      !(await app.downloadFile({ contents: [{ type: "resource", resource: { uri: `file:///${name}`, mimeType, blob } }] }))
        .isError
  }
}

export const openLink = async (onClose: () => void): Promise<Link> =>
  document.body.dataset.host === "app" ? throughHost(onClose) : overHttp
