// Receipts and snapshots, in the format and the folder that `agentpack session status` reads.

import { Buffer } from "node:buffer";
import { randomBytes } from "node:crypto";
import { DESKTOP } from "./client.mjs";
import { isForbidden, readRegular, rewrite } from "./files.mjs";
import { encode, isObject } from "./json.mjs";
import { statePath } from "./state.mjs";

/**
 * @typedef {{host: string, id: string}} Session
 *
 * @typedef {object} Delivery
 * @property {string} at
 * @property {string} [confirmed_at]
 * @property {string} content_ref
 * @property {string} cwd
 * @property {"returned-as-context"} delivery
 * @property {string} [end_marker] An older engine gave none.
 * @property {string} instruction_sha256
 * @property {string} revision
 * @property {string} snapshot_path
 *
 * @typedef {object} Receipt
 * @property {Delivery[]} deliveries
 * @property {boolean} enabled
 * @property {string} host
 * @property {number} schema_version
 * @property {string} session_id
 */

const VERSION = 1;
const RECEIPT_FIELDS = ["deliveries", "enabled", "host", "schema_version", "session_id"];
const TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/;
const SUM = /^[0-9a-f]{64}$/;

/** @type {Record<string, RegExp>} */
const DELIVERY_FIELDS = {
  at: TIME,
  confirmed_at: TIME,
  content_ref: SUM,
  cwd: /./s,
  delivery: /^returned-as-context$/,
  end_marker: /^agentpack end [0-9a-f]{12}$/,
  instruction_sha256: SUM,
  revision: /^sha256:[0-9a-f]{64}$/,
  snapshot_path: /./s,
};

/** @param {string} host */
export function mintId(host) {
  return `${host === DESKTOP ? "desktop" : host}-${randomBytes(16).toString("hex")}`;
}

/**
 * Returns a session whose id is sure to name no path or device, or throws.
 * @param {string} host
 * @param {string} id
 * @returns {Session}
 */
export function checkedSession(host, id) {
  const form =
    host === DESKTOP
      ? /^desktop-[0-9a-f]{32}$/
      : /^(?!(con|prn|aux|nul|com[1-9]|lpt[1-9])$)[a-z0-9][\w-]{0,127}$/i;
  if (!form.test(id)) {
    throw new Error(
      `${JSON.stringify(id)} is not a session id. Pass the one that this conversation was given, or none to start.`,
    );
  }
  return { host, id };
}

/**
 * @param {Session} session
 * @param {string[]} parts
 */
function hostPath({ host }, ...parts) {
  return statePath("sessions", host, ...parts);
}

/** @param {Session} session */
function receiptPath(session) {
  return hostPath(session, `${session.id}.json`);
}

/**
 * Never repairs: a receipt that is not as we write it may be the only record of a delivery.
 * @param {Session} session
 * @returns {Receipt}
 */
export function readReceipt(session) {
  const file = receiptPath(session);
  const data = readRegular(file);
  if (!data) {
    return emptyReceipt(session);
  }
  const receipt = parse(data);
  const version = isObject(receipt) ? receipt.schema_version : undefined;
  if (typeof version === "number" && version > VERSION) {
    throw new Error(
      `The receipt ${file} is left alone: a newer agentpack wrote it (format ${version}, where this bundle reads ${VERSION}); install a newer bundle.`,
    );
  }
  const fault = receiptFault(receipt, session);
  if (fault) {
    throw new Error(
      `The receipt ${file} is damaged, and is left alone: ${fault}; move it away or start a new conversation.`,
    );
  }
  return /** @type {Receipt} */ (receipt);
}

/**
 * Takes a receipt that a sandbox hides for an empty one, as the text matters more than its record.
 * @param {Session} session
 * @returns {Receipt}
 */
export function readVisibleReceipt(session) {
  try {
    return readReceipt(session);
  } catch (error) {
    if (!isForbidden(error)) {
      throw error;
    }
    return emptyReceipt(session);
  }
}

/**
 * @param {Session} session
 * @returns {Receipt}
 */
function emptyReceipt({ host, id }) {
  return { deliveries: [], enabled: false, host, schema_version: VERSION, session_id: id };
}

/**
 * @param {Uint8Array} data
 * @returns {unknown} Nothing unless it is JSON in UTF-8.
 */
function parse(data) {
  try {
    return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(data));
  } catch {
    return undefined;
  }
}

/**
 * @param {unknown} receipt
 * @param {Session} session
 */
function receiptFault(receipt, { host, id }) {
  if (!isObject(receipt)) {
    return "it is not a JSON object";
  }
  const { deliveries, enabled } = receipt;
  const unknown = Object.keys(receipt).find((key) => !RECEIPT_FIELDS.includes(key));
  if (unknown !== undefined) {
    return `it has the unknown field ${JSON.stringify(unknown)}`;
  }
  if (receipt.schema_version !== VERSION) {
    return `its schema_version is not ${VERSION}`;
  }
  if (receipt.host !== host || receipt.session_id !== id) {
    return "it is for another session or host";
  }
  if (typeof enabled !== "boolean" || !Array.isArray(deliveries)) {
    return "it lacks enabled or deliveries";
  }
  if (enabled && deliveries.length === 0) {
    return "it is enabled but has no delivery";
  }
  const malformed = deliveries.findIndex((delivery) => !isDelivery(delivery, host));
  return malformed < 0 ? undefined : `delivery ${malformed + 1} is malformed`;
}

/**
 * @param {unknown} delivery
 * @param {string} host
 */
function isDelivery(delivery, host) {
  const optional = host === DESKTOP ? ["confirmed_at"] : ["confirmed_at", "end_marker"];
  return (
    isObject(delivery) &&
    delivery.instruction_sha256 === delivery.content_ref &&
    Object.keys(delivery).every((key) => Object.hasOwn(DELIVERY_FIELDS, key)) &&
    Object.entries(DELIVERY_FIELDS).every(([key, form]) => {
      const value = delivery[key];
      return typeof value === "string"
        ? form.test(value)
        : optional.includes(key) && value === undefined;
    })
  );
}

/**
 * Reads a receipt, lets `change` edit it, and writes it back if `change` returns true. Where this
 * process may not write, it returns the receipt as it stands. `change` may be called again.
 * @param {Session} session
 * @param {(receipt: Receipt) => boolean} change
 * @returns {{receipt: Receipt, kept: boolean}}
 */
export function updateReceipt(session, change) {
  let receipt = emptyReceipt(session);
  try {
    rewrite(receiptPath(session), hostPath(session, "claims"), () => {
      receipt = readReceipt(session);
      return change(receipt) ? encode(receipt) : undefined;
    });
    return { receipt, kept: true };
  } catch (error) {
    if (!isForbidden(error)) {
      throw error;
    }
    return { receipt: readVisibleReceipt(session), kept: false };
  }
}

/**
 * Stores a text under its ref, or checks the stored one, and returns its path.
 * @param {Session} session
 * @param {{ref: string, text: string}} snapshot
 */
export function keepSnapshot(session, { ref, text }) {
  const file = hostPath(session, "snapshots", `${ref}.md`);
  const stored = readRegular(file);
  if (!stored) {
    rewrite(file, hostPath(session, "claims"), () => text);
  } else if (Buffer.from(stored).toString() !== text) {
    throw new Error(
      `The snapshot ${file} has been changed, and is left alone; move it away and try again.`,
    );
  }
  return file;
}
