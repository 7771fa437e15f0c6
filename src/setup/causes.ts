export interface Cause {
  readonly kind: string
  readonly sign: RegExp
  /** What is wrong, then what to do. */
  readonly advice: string
}

/** Reads a table that has, for each kind of cause, the advice for each pattern. Case does not count in a pattern. */
const byKind = (table: Record<string, Record<string, string>>): ReadonlyArray<ReadonlyArray<Cause>> =>
  Object.entries(table).map(([kind, signs]) =>
    Object.entries(signs).map(([sign, advice]) => ({ kind, sign: new RegExp(sign, "i"), advice }))
  )

const REBUILD = 'Rebuild: `iphone-use setup --rebuild`, or pua_setup with action "build".'

export const ADVICE_ON = {
  developerMode:
    "Developer Mode is off. On the phone, turn on Settings > Privacy & Security > Developer Mode, let it restart, and confirm.",
  pairing: "The phone is not paired with this computer. Connect it by cable, unlock it and tap Trust.",
  expired: `The provisioning profile has expired (a free account's lasts 7 days). ${REBUILD}`,
  signIn: "Xcode is not signed in to an Apple account. Sign in under Xcode > Settings > Accounts; a free account will do.",
  xcode:
    "Install Xcode from the App Store and open it once. Then run: sudo xcode-select -s /Applications/Xcode.app/Contents/Developer",
  locked: "The phone is locked. Unlock it, keep it awake, and start again.",
  noPhone: "Connect an iPhone by cable, unlock it and tap Trust. For a simulator: `iphone-use setup --simulator`.",
  cable: "The phone is on Wi-Fi only, where its runner cannot be reached. Connect it by cable.",
  absent: "The phone was not found. Connect it by cable and unlock it, then list the devices again with `iphone-use doctor`."
} as const

/** xcodebuild prints this and then waits for ever, often even after the phone is unlocked. */
export const WAITING_FOR_UNLOCK: RegExp = /unlock .{1,80} to continue|com\.apple\.dt\.deviceprep\W+code\W{1,3}-3\b/i

/** Within a kind, the better explanation comes first: a missing account also shows as a missing profile. */
const CAUSES = byKind({
  automation: {
    "not authorized for performing ui testing actions":
      "The phone refuses UI automation. Unlock it, turn on Settings > Developer > Enable UI Automation, and restart the runner: `iphone-use setup --restart`.",
    "timed out while enabling automation mode":
      "The phone asked for its passcode to allow UI automation, and got no answer. Start again, and enter it on the phone."
  },
  signing: {
    "requires a development team": "Signing has no team. Give one: `iphone-use setup --team ID`.",
    "no accounts|not logged in|session has expired": ADVICE_ON.signIn,
    "no account for team":
      "Xcode has no account for this team. The team id is the certificate's OU, not the code in brackets in its name. Check it, and sign in to that account in Xcode.",
    "failed to register bundle identifier|cannot be registered to your development team":
      "Another team owns this bundle id. Choose one of your own: `iphone-use setup --bundle-id ID`.",
    "no signing certificate":
      "The keychain has no development certificate and private key for this team. Create one under Xcode > Settings > Accounts > Manage Certificates.",
    "which does not match the bundle id":
      "The profile lacks the .xctrunner suffix that Xcode gives the runner. Remove that profile, so that automatic signing makes one, and rebuild.",
    "no profiles":
      "No provisioning profile fits. Check the team and its signing under Xcode > Settings > Accounts, and rebuild while online so that Xcode can make one."
  },
  expired: {
    "has either expired or has been revoked": `The certificate has expired or was revoked. Create another under Xcode > Settings > Accounts > Manage Certificates. ${REBUILD}`,
    "0xe8008011|provisioning profile has expired": ADVICE_ON.expired,
    "0xe8008018": `The runner's signature is no longer valid (a free profile lasts 7 days). ${REBUILD}`
  },
  install: {
    "maximum number|0xe8008029|installed apps using a free developer profile":
      "A free account may have 3 apps of its own on a phone. The owner has to remove one; none is ever removed for them.",
    "0xe8008015|a valid provisioning profile for this executable": `The profile does not cover this phone, or has run out (a free one lasts 7 days). Register the phone with the team by choosing it once in Xcode. ${REBUILD}`
  },
  developer_mode: { "developer mode": ADVICE_ON.developerMode },
  pairing: { "unpaired|not paired": ADVICE_ON.pairing },
  trust: {
    "untrusted|not trusted|not been explicitly trusted|invalid code signature|0xe800801c":
      "The phone does not trust the developer certificate yet. With the phone online, trust it under Settings > General > VPN & Device Management, and start again."
  },
  locked: {
    [WAITING_FOR_UNLOCK.source]: ADVICE_ON.locked,
    "kAMDMobileImageMounterDeviceLocked|BSErrorCodeDescription = Locked": ADVICE_ON.locked
  },
  device: { "specified device was not found|CoreDeviceError error 1000|unable to find a (destination|device)": ADVICE_ON.absent },
  port: {
    "address already in use|EADDRINUSE":
      "The port is already in use. Quit the program that has it, or choose another: `iphone-use setup --port N`."
  },
  host: {
    "xcodebuild is not installed|requires Xcode": ADVICE_ON.xcode,
    "agreed to the Xcode.{0,30} license": "Xcode's licence has not been accepted. Open Xcode once, and accept it.",
    "could not resolve host|unable to access 'http": "GitHub could not be reached. Check the network, and fetch again."
  }
})

/** Vague patterns, which are tried only when nothing in `CAUSES` matches. */
const GUESSES = byKind({
  expired: { expired: `Something has expired, most likely the profile (a free one lasts 7 days). ${REBUILD}` },
  // A good build prints `Provisioning Profile: "…"` as it signs.
  signing: {
    "provisioning profile(?!:)|signing certificate":
      "Check signing: the team, its certificate and its profile, under Xcode > Settings > Accounts."
  },
  locked: { "\\blocked\\b|passcode": "The phone is locked, or wants its passcode. Unlock it, and start again." }
})

/** Why a build or a runner failed, going by what Apple's programs said: the best cause of each kind that fits. */
export const causesIn = (said: string): ReadonlyArray<Cause> => {
  const fitting = (kinds: typeof CAUSES) => kinds.flatMap((causes) => causes.find(({ sign }) => sign.test(said)) ?? [])
  const exact = fitting(CAUSES)
  return exact.length > 0 ? exact : fitting(GUESSES)
}

export const adviceOn = (said: string): ReadonlyArray<string> => causesIn(said).map(({ advice }) => advice)
