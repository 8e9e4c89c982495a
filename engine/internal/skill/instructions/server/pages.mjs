// Pages, as instructions/pages.go cuts them and receipt/pages.go names them.

import { Buffer } from "node:buffer";
import { sumOf } from "./digest.mjs";
import { settings } from "./settings.mjs";

/**
 * Cuts a text where a line ends, or else between two characters.
 * @param {string} text
 */
export function pagesOf(text) {
  const pages = [];
  let rest = Buffer.from(text);
  while (rest.length > settings.page_bytes) {
    let end = rest.lastIndexOf("\n", settings.page_bytes - 1) + 1;
    if (end === 0) {
      end = settings.page_bytes;
      while ((rest[end] & 0xc0) === 0x80) {
        end--;
      }
    }
    pages.push(rest.toString("utf8", 0, end));
    rest = rest.subarray(end);
  }
  return [...pages, rest.toString()];
}

/**
 * The name of a page is learnt only from the end of the page before it.
 * @param {number} number From 1.
 * @param {string} ref
 * @param {string} marker The delivery's end marker, or "" when it has no receipt.
 */
export function pageName(number, ref, marker) {
  return `${number}-${sumOf(`${number} ${ref} ${marker}`).slice(0, 8)}`;
}
