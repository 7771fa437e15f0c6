import type { SetupFailed } from "../../../core/errors.ts"
import { ADVICE_ON } from "../../causes.ts"
import { setupFailed } from "../../context.ts"

const ON_A_MAC = "Connect the phone to a Mac, run `iphone-use setup` there, then `iphone-use setup --stop`, and bring it back."

export const ADVICE = {
  goIos:
    "Install go-ios 1.2 or later (https://github.com/danielpaulus/go-ios/releases), and put its `ios` program on PATH. It starts a runner that was put on the phone from a Mac.",
  runner: `The runner has to be built and signed with Xcode, once. ${ON_A_MAC}`,
  image:
    "The runner needs Apple's developer image, which a phone forgets when it restarts. Ask the owner to run `iphone-use setup` in a terminal, which offers to download one. Or copy one from a Mac, and run `iphone-use setup --developer-image PATH`.",
  otherImage:
    "If the image does not suit this version of iOS, copy one from a Mac and run `iphone-use setup --developer-image PATH`. Or delete it, and run `iphone-use setup`.",
  update:
    "On iOS 17.0 to 17.4, go-ios needs root for its tunnel, and set-up does not use root. Update the phone to 17.4.1 or later."
} as const

/** The programs that have to be on PATH. A worker is known by what `ps` and `lsof` say of it. */
export const PROGRAMS = {
  ios: ADVICE.goIos,
  ps: "Install ps (on Debian: `apt install procps`).",
  lsof: "Install lsof (on Debian: `apt install lsof`)."
}

const CAUSES: ReadonlyArray<readonly [RegExp, string]> = [
  [/^ios is not installed/, ADVICE.goIos],
  [
    /failed getting device list/,
    "usbmuxd does not answer. Install it (on Debian: `apt install usbmuxd`), then plug the phone in, which starts it."
  ],
  [/Device not found/, ADVICE_ON.absent],
  [/PairRecord|InvalidHostID/, ADVICE_ON.pairing],
  [/DeviceLocked|PasswordProtected/, ADVICE_ON.locked],
  [/Developer ?Mode/i, ADVICE_ON.developerMode],
  [/Did not find (test app|AppInfo)/, ADVICE.runner],
  [/mounted the Developer Image/, ADVICE.image],
  [
    /cannot start test runner|could not get pid/i,
    `The phone would not launch the runner. Unlock it, and start again. If it stays so, the runner's profile has probably expired (a free account's lasts 7 days). ${ON_A_MAC}`
  ]
]

/** A failure of go-ios, with advice on each cause that it names. `otherwise` is for a failure that names none. */
export const explained = ({ message }: { readonly message: string }, otherwise: ReadonlyArray<string> = []): SetupFailed => {
  const steps = CAUSES.flatMap(([sign, advice]) => (sign.test(message) ? advice : []))
  return setupFailed(message, steps.length > 0 ? steps : otherwise)
}
