import os from "node:os";
import path from "node:path";
import process from "node:process";

/**
 * A path in the state folder, which is found as the engine finds it.
 * @param {string[]} parts
 */
export function statePath(...parts) {
  const { AGENTPACK_STATE_DIR: chosen, XDG_STATE_HOME: base = "" } = process.env;
  const state =
    chosen ||
    path.join(path.isAbsolute(base) ? base : path.join(os.homedir(), ".local/state"), "agentpack");
  return path.resolve(state, ...parts);
}
