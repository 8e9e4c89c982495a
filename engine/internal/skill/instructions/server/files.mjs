// Whole, synced writes, by one server or engine at a time. Node has no file lock, so writers stake
// claims, by the protocol that receipt/claim.go explains.

import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import process from "node:process";

const ABANDONED_AFTER_MS = 20_000;
const PATIENCE_MS = 45_000;
const MAX_PAUSE_MS = 40;

/**
 * Tells the error of a sandbox or a read-only disk from a fault.
 * @param {unknown} error
 */
export function isForbidden(error) {
  const { code = "" } = /** @type {NodeJS.ErrnoException} */ (error);
  return ["EACCES", "EPERM", "EROFS"].includes(code);
}

/**
 * Reads a file that this server may have written.
 * @param {string} file
 * @returns {Uint8Array | undefined} Nothing when it is absent.
 */
export function readRegular(file) {
  const info = fs.lstatSync(file, { throwIfNoEntry: false });
  if (info && !info.isFile()) {
    throw new Error(`${file} is not a regular file, and is left alone; move it away.`);
  }
  return info && Uint8Array.from(fs.readFileSync(file));
}

/**
 * Replaces a file by what `produce` returns, if anything, with no other writer in between.
 * `produce` is called again if a rival takes the claim for abandoned.
 * @param {string} file
 * @param {string} claims A folder on the same file system, shared by all writers.
 * @param {() => string | undefined} produce
 */
export function rewrite(file, claims, produce) {
  for (const folder of [claims, path.dirname(file)]) {
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  }
  const deadline = Date.now() + PATIENCE_MS;
  while (!tryRewrite(file, claims, produce)) {
    if (Date.now() >= deadline) {
      throw new Error(`Other processes keep writing ${file}; try again.`);
    }
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, Math.random() * MAX_PAUSE_MS);
  }
}

/**
 * @param {string} file
 * @param {string} claims
 * @param {() => string | undefined} produce
 * @returns {boolean} Whether no rival was in the way.
 */
function tryRewrite(file, claims, produce) {
  const subject = path.basename(file);
  const own = [subject, process.pid, randomBytes(8).toString("hex")].join("+");
  const claim = path.join(claims, own);
  fs.writeFileSync(claim, "", { flag: "wx", mode: 0o600 });
  try {
    if (liveClaims(claims).some((name) => name !== own && name.startsWith(`${subject}+`))) {
      return false;
    }
    const content = produce();
    return content === undefined || commit(claim, content, file);
  } finally {
    fs.rmSync(claim, { force: true });
  }
}

/**
 * @param {string} claim
 * @param {string} content
 * @param {string} file
 * @returns {boolean} Whether the claim was still there.
 */
function commit(claim, content, file) {
  try {
    // "r+" does not bring back a claim that has been removed.
    withOpen(claim, "r+", (descriptor) => {
      fs.writeFileSync(descriptor, content);
      fs.fsyncSync(descriptor);
    });
    fs.renameSync(claim, file);
  } catch (error) {
    if (fs.existsSync(claim)) {
      throw error;
    }
    return false;
  }
  if (process.platform !== "win32") {
    withOpen(path.dirname(file), "r", fs.fsyncSync);
  }
  return true;
}

/**
 * @param {string} file
 * @param {string} flags
 * @param {(descriptor: number) => void} use
 */
function withOpen(file, flags, use) {
  const descriptor = fs.openSync(file, flags);
  try {
    use(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/**
 * Removes the abandoned claims and returns the names of the others.
 * @param {string} claims
 */
function liveClaims(claims) {
  return fs.readdirSync(claims).filter((name) => {
    const claim = path.join(claims, name);
    const pid = Number(name.split("+")[1]);
    const info = fs.lstatSync(claim, { throwIfNoEntry: false });
    if (!info || !(pid > 0)) {
      return false;
    }
    // The age covers a pid that has gone to another process since.
    if (isRunning(pid) && Math.abs(Date.now() - info.mtimeMs) < ABANDONED_AFTER_MS) {
      return true;
    }
    fs.rmSync(claim, { force: true });
    return false;
  });
}

/** @param {number} pid */
function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return /** @type {NodeJS.ErrnoException} */ (error).code === "EPERM";
  }
}
