/** What any job on a real phone can meet. They are on unless a test says otherwise. */
export const EVERYDAY_QUIRKS = [
  "staleLookup",
  "textNotHittable",
  "swapOnFocus",
  "busyAfterDrag",
  "openingZoom",
  "wobble"
] as const

export const QUIRKS = [
  ...EVERYDAY_QUIRKS,
  "overlayApp",
  "glideFlings",
  "alwaysFlings",
  "exactDragIgnored",
  "compoundPredicatesRefused",
  "shallowGesturesIgnored",
  "appListLacksApp",
  "lockFlagStuck",
  "homescreenIgnored",
  "unattachedLaunchIgnored",
  "droppedKeys",
  "smartPunctuation",
  "keyboardFrameDiffers"
] as const

/** A misbehaviour that can be switched on. docs/virtual-phone.md describes each. */
export type Quirk = (typeof QUIRKS)[number]
