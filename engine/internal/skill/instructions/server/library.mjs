// Which library to serve. One that `agentpack skill register` has installed under the name that
// the server follows comes first, so that an installed bundle keeps up with the text.

import { Buffer } from "node:buffer";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import process from "node:process";
import { sumOf } from "./digest.mjs";
import { settings } from "./settings.mjs";
import { statePath } from "./state.mjs";

/**
 * @typedef {object} Item
 * @property {string} path
 * @property {string[]} domains
 * @property {boolean} core
 * @property {string[]} hosts
 * @property {string} [project]
 * @property {string} [project_marker]
 * @property {string} text
 *
 * @typedef {object} Library
 * @property {string} origin Where it is from, in words.
 * @property {string} revision
 * @property {string[]} domains
 * @property {string[]} default_domains
 * @property {Item[]} items
 */

const VERSION = 1;
const LIBRARY_FILE = "agentpack-library.json";
const DROPPINGS = [".DS_Store", "Thumbs.db", "__pycache__", ".git"];

/**
 * Looks again at each call, since a server outlives many registrations.
 * @returns {Library}
 */
export function chooseLibrary() {
  let origin = "built in";
  const link = settings.follows && newestLink(settings.follows);
  if (link) {
    try {
      return read(path.join(checkedSkill(link), LIBRARY_FILE), `registered at ${link}`);
    } catch (error) {
      origin += `, because ${link} cannot be used: ${error instanceof Error ? error.message : error}`;
    }
  } else if (settings.follows) {
    origin += `, because no skill ${settings.follows} is registered`;
  }
  return read(new URL("library.json", import.meta.url), origin);
}

/**
 * @param {string | URL} file
 * @param {string} origin
 * @returns {Library}
 */
function read(file, origin) {
  const content = fs.readFileSync(file, "utf8");
  const library = JSON.parse(content);
  if (library.schema_version !== VERSION) {
    throw new Error(`its format is not ${VERSION}; install a newer bundle`);
  }
  return { ...library, origin, revision: `sha256:${sumOf(content)}` };
}

/**
 * Of the hosts' links to a skill, the one that was set last.
 * @param {string} name
 */
function newestLink(name) {
  const claude = process.env.CLAUDE_CONFIG_DIR || path.join(os.homedir(), ".claude");
  const folders = [statePath("desktop"), path.join(os.homedir(), ".agents"), claude];
  return folders
    .map((folder) => path.join(folder, "skills", name))
    .map((link) => ({ link, time: linkTime(link) }))
    .filter(({ time }) => time > 0)
    .sort((a, b) => b.time - a.time)[0]?.link;
}

/** @param {string} link */
function linkTime(link) {
  try {
    const info = fs.lstatSync(link);
    return info.isSymbolicLink() ? info.mtimeMs : 0;
  } catch {
    return 0;
  }
}

/**
 * Returns the folder behind a link, if its generation still has the digest that names it.
 * @param {string} link
 */
function checkedSkill(link) {
  const skill = fs.realpathSync(link);
  const generation = path.dirname(skill);
  if (!fs.existsSync(path.join(generation, "engine.sha256"))) {
    throw new Error("it is not a registered instructions skill");
  }
  const listing = filesBelow(generation, "")
    .sort((a, b) =>
      Buffer.compare(Uint8Array.from(Buffer.from(a)), Uint8Array.from(Buffer.from(b))),
    )
    .map(
      (file) =>
        `${sumOf(Uint8Array.from(fs.readFileSync(path.join(generation, file))))}  ${file}\n`,
    );
  if (sumOf(listing.join("")) !== path.basename(generation)) {
    throw new Error("it has been changed; see `agentpack skill status`");
  }
  return skill;
}

/**
 * @param {string} root
 * @param {string} prefix
 * @returns {string[]}
 */
function filesBelow(root, prefix) {
  return fs
    .readdirSync(path.join(root, prefix), { withFileTypes: true })
    .filter(({ name }) => !DROPPINGS.includes(name))
    .flatMap((entry) =>
      entry.isDirectory() ? filesBelow(root, `${prefix}${entry.name}/`) : prefix + entry.name,
    );
}
