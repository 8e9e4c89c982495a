import { createHash } from "node:crypto";

/**
 * The SHA-256, in hex.
 * @param {string | Uint8Array} content
 */
export function sumOf(content) {
  return createHash("sha256").update(content).digest("hex");
}
