/** Works out the answer for each key once, and keeps it for as long as the function lives. */
export function remembering<T>(answer: (key: string) => T): (key: string) => T {
  const known = new Map<string, T>();
  return (key) => {
    if (!known.has(key)) known.set(key, answer(key));
    return known.get(key) as T;
  };
}

/** Defers work that would slow start-up, and does it once. */
export function lazy<T>(make: () => T): () => T {
  let value: T | undefined;
  return () => {
    value ??= make();
    return value;
  };
}

/** Remembers a result for as long as the object that it was made from is alive. */
export function perObject<K extends object, T>(make: (key: K) => T): (key: K) => T {
  const results = new WeakMap<K, T>();
  return (key) => {
    const known = results.get(key);
    if (known !== undefined || results.has(key)) return known as T;
    const made = make(key);
    results.set(key, made);
    return made;
  };
}
