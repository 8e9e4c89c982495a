// What the build has decided for this server.

import { readFileSync } from "node:fs";

/**
 * @typedef {object} Tool
 * @property {string} name
 * @property {{properties: Record<string, {type: string}>}} inputSchema
 *
 * @typedef {object} Settings
 * @property {string} name
 * @property {string} version
 * @property {string} [follows] The registered skill whose library is preferred.
 * @property {number} page_bytes
 * @property {Tool[]} tools
 */

/** @type {Settings} */
export const settings = JSON.parse(readFileSync(new URL("settings.json", import.meta.url), "utf8"));
