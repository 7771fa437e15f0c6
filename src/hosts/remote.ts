// A server that a host reaches over HTTP, such as `iphone-use serve`. Its token goes on no command line and into no message.
import * as Effect from "effect/Effect"
import { hash } from "node:crypto"
import { InvalidConfiguration, SetupFailed } from "../core/errors.ts"
import { isLoopback } from "../core/loopback.ts"
import { Settings } from "../core/settings.ts"
import { folderAt, prepareDirectory } from "../store/disk.ts"
import { PATHS } from "../store/files.ts"

export const TOKEN_VARIABLE = "IPHONE_USE_TOKEN"

const refused = (problem: string) => Effect.fail(new InvalidConfiguration(`--server ${problem}.`))

/** The address in the form that is registered. No error quotes it, in case it holds a secret. */
export const checkServerUrl = (given: string): Effect.Effect<string, InvalidConfiguration> => {
  const url = URL.canParse(given) ? new URL(given) : undefined
  // Hosts expand `${NAME}` in an address.
  if (url === undefined || !/^https?:$/.test(url.protocol) || /[${}#]/.test(given)) {
    return refused("takes the URL that `iphone-use serve` prints, such as http://127.0.0.1:8700/mcp")
  }
  if (url.username !== "" || url.password !== "" || url.searchParams.has("token")) {
    return refused(`takes no password or token in its URL. Give the token in ${TOKEN_VARIABLE}, or on stdin`)
  }
  if (url.protocol === "http:" && url.hostname !== "localhost" && !isLoopback(url.hostname.replace(/^\[|]$/g, ""))) {
    return refused(
      "needs https for any address but loopback, or the token and the phone's screen would cross the network unencrypted"
    )
  }
  if (url.pathname === "/") url.pathname = "/mcp"
  return Effect.succeed(url.href)
}

/** Takes a token by itself, or from the line that `iphone-use serve --json` prints. */
export const checkToken = (given: string | undefined): Effect.Effect<string, InvalidConfiguration> => {
  const token = /^\s*\{.*"token":\s*"([^"]*)"/.exec(given ?? "")?.[1] ?? given?.trim()
  if (!token) return Effect.fail(new InvalidConfiguration(`--server needs the server's token, in ${TOKEN_VARIABLE} or on stdin.`))
  return /^[\w.~+/=-]{1,4096}$/.test(token)
    ? Effect.succeed(token)
    : Effect.fail(new InvalidConfiguration("That is not a token. Give the one that `iphone-use serve --json` prints."))
}

export const headersFor = (token: string): Record<string, string> => ({ Authorization: `Bearer ${token}` })

/** Fails if the server turns the token down. One that does not answer may be started later, so that gives only a warning. */
export const tryToken = (url: string, token: string): Effect.Effect<string | undefined, SetupFailed> =>
  Effect.tryPromise((signal) => fetch(url, { method: "HEAD", headers: headersFor(token), redirect: "manual", signal })).pipe(
    Effect.timeout("5 seconds"),
    Effect.matchEffect({
      onFailure: () =>
        Effect.succeed(`${url} did not answer, or its certificate is not trusted here, so the token has not been tried.`),
      onSuccess: ({ status }) =>
        status === 401 || status === 403
          ? new SetupFailed(`${url} answered ${status}, so nothing was changed. Check the URL and the token.`)
          : Effect.succeed(undefined)
    })
  )

/** The private file from which a host reads a server's headers, each time that it connects. Each server has its own. */
export const headersFile = Effect.fnUntraced(function* (url: string, token: string) {
  const { root } = yield* Settings
  const [files, file] = [folderAt(root), `${PATHS.hostTokens}/${hash("sha256", new URL(url).origin).slice(0, 16)}.json`]
  const content = JSON.stringify(headersFor(token))
  return {
    path: files.path(file),
    isCurrent: String(yield* files.readBytes(file)) === content,
    save: Effect.zipRight(prepareDirectory(root), files.writeBytes(file, content))
  }
})
