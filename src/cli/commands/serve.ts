import * as Options from "@effect/cli/Options"
import * as Effect from "effect/Effect"
import { InvalidConfiguration } from "../../core/errors.ts"
import { serveOverHttp } from "../../mcp/http/serve.ts"
import { rackFor } from "../../runtime/iphone.ts"
import { nameOf } from "../../runtime/rack.ts"
import { Endpoint } from "../../wda/endpoint.ts"
import { integerOption, jsonOption, phoneFields, textOption } from "../options.ts"
import { subcommand } from "../subcommand.ts"
import { print, printError } from "../terminal.ts"

const options = {
  ...phoneFields,
  device: Options.text("device").pipe(
    Options.withPseudoName("NAME"),
    Options.withDescription("Serves only this phone. It can be given several times. Default: every phone."),
    Options.repeated
  ),
  port: integerOption("port", "The port to listen on. Default: the last one, or any that is free."),
  listen: textOption("listen", "ADDRESS", "The IP address to listen on. Default: 127.0.0.1. Any but loopback needs TLS."),
  tlsCert: textOption("tls-cert", "FILE", "The server's certificate, as PEM."),
  tlsKey: textOption("tls-key", "FILE", "Its private key, as PEM."),
  fleet: textOption("fleet", "URL", "Also offers the phones to the fleet at this NATS server."),
  hostName: textOption("host-name", "NAME", "What the fleet calls this computer. Default: its own name."),
  json: jsonOption
}

const ABOUT = "Serves this computer's phones over MCP's Streamable HTTP, with a page of their previews, until Ctrl-C."

export default subcommand("serve", ABOUT, options, ({ device: names, listen = "127.0.0.1", json, fleet, hostName, ...given }) =>
  Effect.gen(function* () {
    if (names.length > 1 && given.url !== undefined)
      return yield* new InvalidConfiguration("--url is one phone's address, so it takes one --device at most.")
    if (hostName !== undefined && fleet === undefined) return yield* new InvalidConfiguration("--host-name goes with --fleet.")
    const rack = yield* rackFor({ ...given, offered: names.length === 0 ? undefined : names, takesLonePhone: true })
    const phones = yield* rack.phones
    // A mistyped name would be served as a phone on which every call fails.
    if (names.length > 0) yield* Effect.forEach(phones, ({ services }) => Effect.provide(Endpoint.url, services))
    const offered = phones.map((phone) => nameOf(phone, phones))
    const choice = names.length === 0 && given.url === undefined ? "all" : `only ${offered.toSorted().join("/")}`
    const loadHost = Effect.promise(() => import("../../fleet/host.ts"))
    const host = fleet === undefined ? undefined : yield* (yield* loadHost).joinFleet(rack, fleet, hostName)
    const { url, token, tokenFile, ownersPage } = yield* serveOverHttp(rack, { ...given, listen, choice })
    yield* print(json ? JSON.stringify({ url, token }) : url)
    if (!json)
      yield* printError(`Serving ${offered.join(", ")}. An agent needs the bearer token in ${tokenFile}, which --json prints.`)
    yield* printError(`The owner's page can touch and approve, so give it to no agent: ${ownersPage}`)
    if (host !== undefined && !json) yield* printError(`The fleet knows this computer as ${host.name}.`)
    return yield* host?.displaced ?? Effect.never
  }).pipe(Effect.scoped)
)
