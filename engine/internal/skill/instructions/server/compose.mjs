// Selection, as compose.go and project.go do it. The build has ordered the items and cleaned their text.

import fs from "node:fs";
import path from "node:path";
import { DESKTOP } from "./client.mjs";
import { sumOf } from "./digest.mjs";

/**
 * @typedef {import("./client.mjs").Caller} Caller
 * @typedef {import("./library.mjs").Item} Item
 * @typedef {import("./library.mjs").Library} Library
 *
 * @typedef {object} Snapshot
 * @property {Library} library
 * @property {string} text
 * @property {string} ref
 * @property {string[]} selection
 * @property {{path: string, reason: string}[]} unavailable
 */

const ALL = "all";
const WORKSPACE_MARKERS = ["MODULE.bazel", "REPO.bazel", "WORKSPACE.bazel", "WORKSPACE"];

/**
 * @param {Library} library
 * @param {Caller} caller
 * @param {string[]} domains
 * @returns {Snapshot}
 */
export function compose(library, caller, domains = library.default_domains) {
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
  const items = library.items
    .filter((item) => item.core || item.domains.some((domain) => selection.includes(domain)))
    .map((item) => ({ ...item, reason: withheld(item, caller) }));
  const text = items.flatMap((item) => (item.reason ? [] : item.text)).join("\n");
  const unavailable = items.filter((item) => item.reason);
  return { library, text, ref: sumOf(text), selection, unavailable };
}

/**
 * Says why an item is not delivered here, or "" when it is.
 * @param {Item} item
 * @param {Caller} caller
 */
function withheld({ hosts, project, project_marker }, { host, cwd }) {
  if (hosts.length > 0 && !hosts.includes(host)) {
    return `it is only for ${hosts.join(" and ")}`;
  }
  if (!project) {
    return "";
  }
  const start = `it is for the project ${JSON.stringify(project)}, and`;
  if (cwd === undefined) {
    return host === DESKTOP
      ? `${start} Claude Desktop has no working directory`
      : `${start} the host did not tell its working directory`;
  }
  const inside = placesOf(cwd, project_marker ? [project_marker] : WORKSPACE_MARKERS).some(
    (place) => project === "." || `${place}/`.startsWith(`${project}/`),
  );
  return inside ? "" : `${start} the working directory is not inside that`;
}

/**
 * Gives a folder's path within each workspace that holds it.
 * @param {string} cwd
 * @param {string[]} markers
 */
function placesOf(cwd, markers) {
  const folder = fs.realpathSync(cwd);
  const places = [];
  for (let root = folder; ; root = path.dirname(root)) {
    if (markers.some((marker) => isFile(path.join(root, marker)))) {
      places.push(path.relative(root, folder).split(path.sep).join("/"));
    }
    if (root === path.dirname(root)) {
      return places;
    }
  }
}

/** @param {string} file */
function isFile(file) {
  return fs.existsSync(file) && !fs.statSync(file).isDirectory();
}
