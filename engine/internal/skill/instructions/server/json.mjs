/**
 * @param {unknown} value
 * @returns {value is Record<string, unknown>}
 */
export function isObject(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/**
 * Encodes as the engine does: keys in order, two-space indent and a final newline.
 * @param {unknown} value
 */
export function encode(value) {
  /** @type {(key: string, inner: unknown) => unknown} */
  const inKeyOrder = (_, inner) =>
    isObject(inner)
      ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1)))
      : inner;
  return `${JSON.stringify(value, inKeyOrder, 2)}\n`;
}
