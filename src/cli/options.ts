import * as Options from "@effect/cli/Options"
import * as Option from "effect/Option"

export interface PhoneOptions {
  readonly stateDir: string | undefined
  readonly url: string | undefined
  readonly device: string | undefined
  readonly virtual: boolean
}

export const textOption = (name: string, placeholder: string, description: string): Options.Options<string | undefined> =>
  Options.text(name).pipe(
    Options.withPseudoName(placeholder),
    Options.withDescription(description),
    Options.optional,
    Options.map(Option.getOrUndefined)
  )

export const integerOption = (name: string, description: string): Options.Options<number | undefined> =>
  Options.integer(name).pipe(Options.withDescription(description), Options.optional, Options.map(Option.getOrUndefined))

export const flagOption = (name: string, description: string): Options.Options<boolean> =>
  Options.withDescription(Options.boolean(name), description)

export const phoneFields = {
  stateDir: textOption("state-dir", "DIR", "Where state is kept. Default: ~/.local/share/iphone-use"),
  url: textOption("url", "URL", "WebDriverAgent's address on loopback, such as http://127.0.0.1:18100."),
  device: textOption("device", "NAME", "One of several phones, by the name that it was set up with."),
  virtual: flagOption("virtual", "Use a virtual phone that lasts as long as the command.")
}

export const phoneOptions: Options.Options<PhoneOptions> = Options.all(phoneFields)

export const fleetOption: Options.Options<string | undefined> = textOption(
  "fleet",
  "URL",
  "Uses the phones that hosts serve to this NATS server. --device then takes HOST/PHONE."
)

export const jsonOption: Options.Options<boolean> = flagOption("json", "Print one JSON document.")

export const portOption: Options.Options<number> = Options.integer("port").pipe(
  Options.withDescription("The port to listen on. Default: any free one."),
  Options.withDefault(0)
)
