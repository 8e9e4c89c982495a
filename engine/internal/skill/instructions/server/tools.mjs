// The four tools. A call says nothing of its conversation, so each carries a session id.

import { Buffer } from "node:buffer";
import { randomBytes } from "node:crypto";
import { isObject } from "./json.mjs";
import { compose, library } from "./library.mjs";
import { checkedId, keepSnapshot, readReceipt, updateReceipt } from "./receipts.mjs";

/**
 * @typedef {import("./library.mjs").Snapshot} Snapshot
 * @typedef {import("./receipts.mjs").Receipt} Receipt
 *
 * @typedef {object} Arguments
 * @property {string} session_id
 * @property {string[]} [domains]
 * @property {string} [expected_content_ref]
 * @property {string} [end_marker_seen]
 */

const OFF =
  "Instructions are off for this conversation. Text that was already delivered cannot be taken back; only a new conversation is free of it.";
const BLANK = "The selection has no text here, so there is nothing to deliver.";

/** @type {Record<string, (input: Arguments) => string[]>} */
const tools = { preview, use, status, off };

/**
 * @param {unknown} name
 * @param {unknown} input
 */
export function callTool(name, input) {
  try {
    const tool = library.tools.find((known) => known.name === name);
    if (!tool) {
      const names = Object.keys(tools).join(", ");
      throw new Error(`There is no tool ${JSON.stringify(name)}; choose from ${names}.`);
    }
    const text = tools[tool.name](checkedArguments(tool, input)).join("\n");
    return { content: [{ type: "text", text }], isError: false };
  } catch (error) {
    const text = error instanceof Error ? error.message : String(error);
    return { content: [{ type: "text", text }], isError: true };
  }
}

/**
 * Checks arguments against the tool's own schema, and mints an id where none is required.
 * @param {import("./library.mjs").Tool} tool
 * @param {unknown} input
 * @returns {Arguments}
 */
function checkedArguments({ name, inputSchema: { properties, required } }, input) {
  if (!isObject(input)) {
    throw new Error("The arguments must be an object.");
  }
  // Models write null for an argument that they leave out.
  const given = Object.fromEntries(Object.entries(input).filter(([, value]) => value !== null));
  for (const [key, value] of Object.entries(given)) {
    if (!Object.hasOwn(properties, key)) {
      const known = Object.keys(properties).join(", ");
      throw new Error(`${name} has no argument ${JSON.stringify(key)}; it takes ${known}.`);
    }
    const isList = properties[key].type === "array";
    const strings = isList ? value : [value];
    if (!Array.isArray(strings) || !strings.length || strings.some((s) => typeof s !== "string")) {
      throw new Error(`${key} must be ${isList ? "a list of one or more strings" : "a string"}.`);
    }
  }
  const missing = required.find((key) => !(key in given));
  if (missing) {
    throw new Error(`${name} needs the ${missing} that this conversation was given.`);
  }
  const id = given.session_id ?? `desktop-${randomBytes(16).toString("hex")}`;
  return { ...given, session_id: checkedId(String(id)) };
}

/** @param {Arguments} input */
function preview({ session_id, domains }) {
  const snapshot = compose(domains);
  return [
    `session_id: ${session_id}`,
    ...describeSnapshot(snapshot),
    snapshot.text === ""
      ? BLANK
      : "Nothing has been delivered. To deliver this, call use with this session_id, the same domains, and this content_ref as expected_content_ref.",
  ];
}

/** @param {Arguments} input */
function use({ session_id, domains, expected_content_ref }) {
  const snapshot = compose(domains);
  const { ref, text } = snapshot;
  const snapshot_path = keepSnapshot(snapshot);
  if (expected_content_ref !== undefined && expected_content_ref.replace(/^sha256:/, "") !== ref) {
    throw new Error(
      `The selection now has the content ref ${ref}, not the expected ${JSON.stringify(expected_content_ref)}, so nothing was delivered; preview it again.`,
    );
  }
  if (text === "") {
    return [...off({ session_id }), BLANK, ...describeUnavailable(snapshot)];
  }
  let repeat = false;
  const { deliveries } = updateReceipt(session_id, (receipt) => {
    // Desktop retries a failed call without telling the model.
    repeat = receipt.enabled && receipt.deliveries.at(-1)?.content_ref === ref;
    if (!repeat) {
      receipt.enabled = true;
      receipt.deliveries.push({
        at: new Date().toISOString(),
        content_ref: ref,
        cwd: "/",
        delivery: "returned-as-context",
        end_marker: `agentpack end ${randomBytes(6).toString("hex")}`,
        instruction_sha256: ref,
        revision: library.revision,
        snapshot_path,
      });
    }
    return !repeat;
  });
  return [
    `session_id: ${session_id}`,
    ...describeSnapshot(snapshot),
    `repeat: ${repeat}`,
    "The instructions for this conversation follow. The last line of this result is an end marker. Once you have read that far, call status with this session_id and that line as end_marker_seen.",
    "",
    text, // Its own final newline makes the blank line before the marker.
    deliveries[deliveries.length - 1].end_marker,
  ];
}

/** @param {Arguments} input */
function status({ session_id, end_marker_seen }) {
  if (end_marker_seen === undefined) {
    return describeReceipt(readReceipt(session_id));
  }
  const confirmed = updateReceipt(session_id, ({ deliveries }) => {
    const newest = deliveries.at(-1);
    if (newest?.end_marker !== end_marker_seen.trim()) {
      throw new Error(
        "That is not the end marker of this session's newest delivery. Report the last line of the result of use; if you did not see that line, tell the user.",
      );
    }
    const first = newest.confirmed_at === undefined;
    newest.confirmed_at ??= new Date().toISOString();
    return first;
  });
  return describeReceipt(confirmed);
}

/** @param {Arguments} input */
function off({ session_id }) {
  const updated = updateReceipt(session_id, (receipt) => {
    receipt.enabled = false;
    return true;
  });
  return [...describeReceipt(updated), OFF];
}

/** @param {Snapshot} snapshot */
function describeSnapshot(snapshot) {
  const bytes = Buffer.byteLength(snapshot.text);
  const large = bytes > library.inline_bytes;
  const notice = `The text is over ${library.inline_bytes} bytes, so Desktop may save the result to a file instead of showing it. If it does, read that file to its end.`;
  return [
    `content_ref: ${snapshot.ref}`,
    `revision: ${library.revision}`,
    `selection: ${snapshot.selection.join(", ") || "(no domain)"}`,
    `instruction_characters: ${[...snapshot.text].length}`,
    `instruction_bytes: ${bytes}`,
    `host_may_save_to_file: ${large}`,
    "project_scope: none",
    ...describeUnavailable(snapshot),
    ...(large ? [notice] : []),
  ];
}

/** @param {Snapshot} snapshot */
function describeUnavailable({ unavailable }) {
  return unavailable.map((item) => `unavailable: ${item.path} (${item.unavailable})`);
}

/**
 * Never shows the marker, which would let a model confirm text that it has not seen.
 * @param {Receipt} receipt
 */
function describeReceipt({ session_id, enabled, deliveries }) {
  return [
    `session_id: ${session_id}`,
    `enabled: ${enabled}`,
    `deliveries: ${deliveries.length}`,
    `latest_end_confirmed: ${deliveries.at(-1)?.confirmed_at !== undefined}`,
    "A delivery means that text was returned, and a confirmed end that its last line was read. Neither proves that all of it was read.",
  ];
}
