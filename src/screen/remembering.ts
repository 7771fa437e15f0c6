/** Caches a function's result for each object, for as long as that object lives. */
export const remembering = <Key extends object, Value extends object>(make: (key: Key) => Value): ((key: Key) => Value) => {
  const known = new WeakMap<Key, Value>()
  return (key) => {
    const value = known.get(key) ?? make(key)
    known.set(key, value)
    return value
  }
}
