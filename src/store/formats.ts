/** What the settings look like, both as arguments and in `config.json`. */
export const FORMATS = {
  udid: [/^[A-Za-z\d-]{8,64}$/, "8 to 64 letters, digits and hyphens"],
  team_id: [/^[A-Z\d]{10}$/, "10 capitals or digits"],
  bundle_id: [/^[A-Za-z][A-Za-z\d-]*(\.[A-Za-z\d-]+){2,}$/, "three or more dotted parts, starting with a letter"]
} as const

/** Xcode adds this to the bundle id that a runner is built with. */
export const RUNNER_SUFFIX = ".xctrunner"
