// What an app can be allowed, and what a step can need of a phone. The names of permissions are Maestro's.

export const PERMISSIONS = [
  "all",
  "bluetooth",
  "calendar",
  "camera",
  "contacts",
  "faceid",
  "health",
  "homekit",
  "location",
  "medialibrary",
  "microphone",
  "motion",
  "notifications",
  "photos",
  "reminders",
  "siri",
  "speech",
  "usertracking"
] as const

export type Permission = (typeof PERMISSIONS)[number]

export const SETTINGS = ["allow", "deny", "unset"] as const
export const LOCATION_SETTINGS = ["always", "inuse", "never"] as const

/** Only location can be `inuse`. Its `always` is `allow`, and its `never` is `deny`. */
export type Setting = (typeof SETTINGS)[number] | "inuse"

export interface PermissionChange {
  readonly permission: Permission
  readonly setting: Setting
}

/** Something that not every kind of phone can do. */
export type Need =
  | { readonly to: "uninstall" | "logs" | "crashes" | "clear_keychain" | "add_media" }
  | { readonly to: "install"; readonly path: string }
  | { readonly to: "clear_state"; readonly bundleId: string; readonly path?: string | undefined }
  | ({ readonly to: "permit" } & PermissionChange)
