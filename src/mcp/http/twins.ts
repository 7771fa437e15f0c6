// Revision 2026-07-28 has no sessions, so two windows of one program send the same name. They are told apart by what else
// their requests show: each counts its own request ids, and has connections of its own.

/** What is known of one of the conversations that share a name. */
export interface Twin {
  /** The highest whole-number id that it has sent, and the latest few, since requests can overtake each other. */
  readonly highest: number
  readonly latest: ReadonlyArray<number>
  /** It has used the connection that the request came on. */
  readonly knowsConnection: boolean
  readonly isConnected: boolean
  /** It has a request under way, or had one a moment ago, so it may be sending several at once. */
  readonly isActive: boolean
  /** It has asked for a phone, so a request that is wrongly given to it or kept from it could reach the wrong one. */
  readonly hasReserved: boolean
  readonly hasSeveralPhones: boolean
}

export type Counter = Pick<Twin, "highest" | "latest">

export const NOTHING_SENT: Counter = { highest: -1, latest: [] }

const IDS_KEPT = 32
/** How far ahead of its turn a request can come, among others that were sent with it. */
const OVERTAKING = 8

const isCounted = (id: unknown): id is number => Number.isSafeInteger(id)

export const counted = (counter: Counter, id: unknown): Counter =>
  isCounted(id) ? { highest: Math.max(counter.highest, id), latest: [...counter.latest, id].slice(-IDS_KEPT) } : counter

/** How far an id lies from the one that a twin would send next. One that it has used cannot be its. */
const distance = ({ highest, latest }: Counter, id: unknown): number => {
  if (!isCounted(id)) return 0
  if (latest.includes(id) || id <= highest - IDS_KEPT) return Infinity
  // Some clients count from 0, and others from 1.
  return highest < 0 ? Math.max(0, id - 1) : Math.abs(id - highest - 1)
}

/** Larger ids are times, or are drawn at random. */
const LARGEST_COUNT = 1e8

/** Whether a twin has counted without a gap or a repeat, as a program does and a person with curl may not. */
const countsSteadily = ({ highest, latest }: Counter): boolean =>
  highest < LARGEST_COUNT &&
  new Set(latest).size === latest.length &&
  latest.every((id) => highest - id < latest.length + OVERTAKING)

/** A request on a new connection that breaks a steady count is another client's, as when both outlived the last server. */
const isStrangerTo = (twin: Twin, id: unknown): boolean => {
  if (!isCounted(id) || twin.knowsConnection || !countsSteadily(twin)) return false
  if (twin.latest.includes(id)) return twin.isConnected && twin.latest.length > 1
  // A count also jumps ahead while the network is down. A newcomer is safe only if it cannot repeat the twin's last write at once.
  return distance(twin, id) > OVERTAKING && (id < twin.highest || twin.hasReserved || twin.hasSeveralPhones)
}

const narrowed = <T>(all: ReadonlyArray<T>, wanted: (each: T) => boolean): ReadonlyArray<T> =>
  all.some(wanted) ? all.filter(wanted) : all

/** Whose a request is, among twins that are given from the oldest to the newest. A client begins with `server/discover`. */
export const senderOf = <T extends Twin>(twins: ReadonlyArray<T>, id: unknown, isDiscovery: boolean): T | "new" | "unknown" => {
  const far = (twin: T): number => distance(twin, id)
  const nearest = Math.min(...twins.map(far))
  const continues = isCounted(id) && id > 1 && nearest <= OVERTAKING
  if (twins.every((twin) => isStrangerTo(twin, id)) || (isDiscovery && !continues)) return "new"
  const possible = twins.filter((twin) => far(twin) <= nearest + OVERTAKING)
  const nearestOf = (some: ReadonlyArray<T>): ReadonlyArray<T> => some.filter((twin) => far(twin) === Math.min(...some.map(far)))
  // A connection that only one of them has used is as good as a name, but clients in one program share theirs.
  const users = twins.filter(({ knowsConnection }) => knowsConnection)
  const onlyUser = users.length === 1 ? users[0] : undefined
  if (onlyUser !== undefined && far(onlyUser) === nearest) return onlyUser
  // A twin with no connection may have ended, but a new one is just what it opens if it has only closed an idle one.
  const suspects =
    users.length === 0
      ? [...nearestOf(possible), ...nearestOf(possible.filter(({ isActive }) => isActive))]
      : [...nearestOf(narrowed(possible, ({ isConnected }) => isConnected)), onlyUser]
  const likely = possible.filter((twin) => suspects.includes(twin))
  if (likely.length > 1 && likely.some(({ hasReserved }) => hasReserved)) return "unknown"
  return narrowed(likely, ({ isActive }) => isActive).at(-1) ?? "new"
}
