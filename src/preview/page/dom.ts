export const byId = <T extends HTMLElement>(id: string, kind: new () => T): T => {
  const found = document.getElementById(id)
  if (found instanceof kind) return found
  throw new Error(`The page lacks #${id}.`)
}

export const part = (id: string): HTMLElement => byId(id, HTMLElement)

/** Strings become text nodes, so nothing from the phone is ever read as markup. */
export const make = (tag: string, className: string, ...children: ReadonlyArray<Node | string>): HTMLElement => {
  const made = Object.assign(document.createElement(tag), { className })
  made.append(...children)
  return made
}

/** Leaves equal text alone, since a screen reader announces every change. */
export const setText = (element: HTMLElement, text: string): void => {
  if (element.textContent !== text) element.textContent = text
}

/** Unlike `disabled`, this lets a button keep the keyboard's focus. */
export const setEnabled = (button: HTMLElement, enabled: boolean): void => button.setAttribute("aria-disabled", String(!enabled))

export const onPress = (button: HTMLElement, pressed: (event: MouseEvent) => unknown): void =>
  button.addEventListener("click", (event) => button.getAttribute("aria-disabled") === "true" || pressed(event))

export const delay = (millis: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, millis))

/** A click this soon after something has moved or changed was meant for what was there before. */
export const REACTION_MILLIS = 600

let shiftedAt = Number.NEGATIVE_INFINITY

/** Notes that the phone's screen has moved, or has come out from under a button. */
export const noteShift = (): void => void (shiftedAt = performance.now())

export const hasJustShifted = (): boolean => performance.now() - shiftedAt < REACTION_MILLIS
