// Selection. The build has ordered the items and domains, cleaned the text and decided what
// Desktop does not get, so all that is left to do here is to filter and join.

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";

/**
 * @typedef {object} Item
 * @property {string} path
 * @property {string[]} domains
 * @property {boolean} core
 * @property {string} [text] Absent when the item is unavailable.
 * @property {string} [unavailable] The reason.
 *
 * @typedef {object} Tool
 * @property {string} name
 * @property {{properties: Record<string, {type: string}>, required: string[]}} inputSchema
 *
 * @typedef {object} Library
 * @property {{name: string, version: string}} server
 * @property {Tool[]} tools
 * @property {number} inline_bytes
 * @property {string} revision
 * @property {string[]} domains
 * @property {string[]} default_domains
 * @property {Item[]} items
 *
 * @typedef {{text: string, ref: string, selection: string[], unavailable: Item[]}} Snapshot
 */

/** @type {Library} */
export const library = JSON.parse(readFileSync(new URL("library.json", import.meta.url), "utf8"));

const ALL = "all";

/**
 * @param {string[]} domains
 * @returns {Snapshot}
 */
export function compose(domains = library.default_domains) {
  const known = [...library.domains, ALL];
  const unknown = domains.find((domain) => !known.includes(domain));
  if (unknown !== undefined) {
    throw new Error(
      `There is no domain ${JSON.stringify(unknown)}; choose from ${known.join(", ")}.`,
    );
  }
  const selection = library.domains.filter(
    (domain) => domains.includes(domain) || domains.includes(ALL),
  );
  const items = library.items.filter(
    (item) => item.core || item.domains.some((domain) => selection.includes(domain)),
  );
  const text = items.flatMap((item) => item.text ?? []).join("\n");
  return {
    text,
    ref: createHash("sha256").update(text).digest("hex"),
    selection,
    unavailable: items.filter((item) => item.unavailable),
  };
}
