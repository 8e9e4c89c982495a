// The four tools.

import { Buffer } from "node:buffer";
import { randomBytes } from "node:crypto";
import { DESKTOP } from "./client.mjs";
import { compose } from "./compose.mjs";
import { isObject } from "./json.mjs";
import { chooseLibrary } from "./library.mjs";
import { pageName, pagesOf } from "./pages.mjs";
import {
  checkedSession,
  keepSnapshot,
  mintId,
  readReceipt,
  readVisibleReceipt,
  updateReceipt,
} from "./receipts.mjs";
import { settings } from "./settings.mjs";
import { statePath } from "./state.mjs";

/**
 * @typedef {import("./client.mjs").Caller} Caller
 * @typedef {import("./compose.mjs").Snapshot} Snapshot
 * @typedef {import("./receipts.mjs").Receipt} Receipt
 * @typedef {import("./receipts.mjs").Session} Session
 *
 * @typedef {object} Arguments
 * @property {string} [session_id]
 * @property {string[]} [domains]
 * @property {string} [expected_content_ref]
 * @property {string} [page]
 * @property {string} [end_marker_seen]
 *
 * @typedef {object} Place Where a result is in a delivery.
 * @property {number} number The page, from 1.
 * @property {string} marker The delivery's end marker, or "" when it has no receipt.
 * @property {string[]} notes Lines for the header.
 */

const OFF =
  "Instructions are off for this conversation. Text that was already delivered cannot be taken back; only a new conversation is free of it.";
const BLANK = "The selection has no text here, so there is nothing to deliver.";

/** @type {Record<string, (session: Session, input: Arguments, caller: Caller) => string[]>} */
const tools = { preview, use, status, off };

/**
 * @param {unknown} name
 * @param {unknown} input
 * @param {() => Caller} findCaller
 */
export function callTool(name, input, findCaller) {
  try {
    const tool = settings.tools.find((known) => known.name === name);
    if (!tool) {
      const names = Object.keys(tools).join(", ");
      throw new Error(`There is no tool ${JSON.stringify(name)}; choose from ${names}.`);
    }
    const given = checkedArguments(tool, input);
    const caller = findCaller();
    const text = tools[tool.name](sessionOf(tool.name, given, caller), given, caller).join("\n");
    return { content: [{ type: "text", text }], isError: false };
  } catch (error) {
    const text = error instanceof Error ? error.message : String(error);
    return { content: [{ type: "text", text }], isError: true };
  }
}

/**
 * Checks arguments against the tool's own schema.
 * @param {import("./settings.mjs").Tool} tool
 * @param {unknown} input
 * @returns {Arguments}
 */
function checkedArguments({ name, inputSchema: { properties } }, input) {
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
  return given;
}

/**
 * Mints an id only for a call that can start a session, from a host that gives none.
 * @param {string} tool
 * @param {Arguments} input
 * @param {Caller} caller
 */
function sessionOf(tool, { session_id, page = "1" }, { host, sessionId }) {
  const id = session_id ?? sessionId;
  if (id === undefined && (tool === "status" || tool === "off" || page !== "1")) {
    throw new Error(`${tool} needs the session_id that this conversation was given.`);
  }
  return checkedSession(host, id ?? mintId(host));
}

/** @type {typeof tools[string]} */
function preview(session, { domains }, caller) {
  const snapshot = compose(chooseLibrary(), caller, domains);
  const { library, selection, text } = snapshot;
  return [
    ...describeDelivery(session, snapshot),
    `revision: ${library.revision}`,
    `domains: ${library.domains.join(", ") || "(none)"}`,
    `selection: ${selection.join(", ") || "(no domain)"}`,
    `instruction_characters: ${[...text].length}`,
    `instruction_bytes: ${Buffer.byteLength(text)}`,
    `pages: ${text === "" ? 0 : pagesOf(text).length}`,
    text === ""
      ? BLANK
      : "Nothing has been delivered. To deliver this, call use with this session_id, the same domains, and this content_ref as expected_content_ref.",
  ];
}

/** @type {typeof tools[string]} */
function use(session, { domains, expected_content_ref, page = "1" }, caller) {
  const snapshot = compose(chooseLibrary(), caller, domains);
  const { ref, text } = snapshot;
  if (expected_content_ref !== undefined && expected_content_ref.replace(/^sha256:/, "") !== ref) {
    throw new Error(
      `The selection now has the content ref ${ref}, not the expected ${JSON.stringify(expected_content_ref)}, so nothing was delivered; preview it again.`,
    );
  }
  if (text === "" && page === "1") {
    return [...off(session), BLANK, ...describeUnavailable(snapshot)];
  }
  const pages = pagesOf(text);
  const { number, marker, notes } =
    page === "1" ? begin(session, snapshot, caller) : resume(session, ref, page, pages.length);
  let advice = "";
  let lastLine = "That is the end of the instructions.";
  if (number < pages.length) {
    advice =
      " Then call use again with this session_id, the same domains, and as page the next_page on the last line.";
    lastLine = `next_page: ${pageName(number + 1, ref, marker)}`;
  } else if (marker) {
    advice = " Then call status with this session_id and the last line as end_marker_seen.";
    lastLine = marker;
  }
  return [
    ...notes,
    `page: ${number} of ${pages.length}`,
    `Read the instructions below.${advice}`,
    "",
    pages[number - 1], // Its own final newline makes the blank line before the last one.
    lastLine,
  ];
}

/**
 * Records a delivery, unless this process may not write.
 * @param {Session} session
 * @param {Snapshot} snapshot
 * @param {Caller} caller
 * @returns {Place}
 */
function begin(session, snapshot, { cwd = "/" }) {
  const { ref, library } = snapshot;
  const notes = describeDelivery(session, snapshot);
  let repeat = false;
  const { receipt, kept } = updateReceipt(session, (receipt) => {
    const snapshot_path = keepSnapshot(session, snapshot);
    // Desktop retries a failed call without telling the model.
    repeat = session.host === DESKTOP && activeMarker(receipt, ref) !== "";
    if (!repeat) {
      receipt.enabled = true;
      receipt.deliveries.push({
        at: new Date().toISOString(),
        content_ref: ref,
        cwd,
        delivery: "returned-as-context",
        end_marker: `agentpack end ${randomBytes(6).toString("hex")}`,
        instruction_sha256: ref,
        revision: library.revision,
        snapshot_path,
      });
    }
    return !repeat;
  });
  if (!kept) {
    return { number: 1, marker: "", notes: [...notes, describeUnkept()] };
  }
  return { number: 1, marker: activeMarker(receipt, ref), notes: [...notes, `repeat: ${repeat}`] };
}

/**
 * @param {Session} session
 * @param {string} ref
 * @param {string} page
 * @param {number} count
 * @returns {Place}
 */
function resume(session, ref, page, count) {
  const number = Number.parseInt(page, 10);
  const marker = [activeMarker(readVisibleReceipt(session), ref), ""].find(
    (candidate) => pageName(number, ref, candidate) === page,
  );
  if (marker === undefined || !(number > 1 && number <= count)) {
    throw new Error(
      `${JSON.stringify(page)} is not a page of this text. Pass the next_page of the page before, with the same domains; if the text has changed since, start again without page.`,
    );
  }
  return { number, marker, notes: [] };
}

/**
 * The end marker of the delivery that is in force, if that is of this text, or else "".
 * @param {Receipt} receipt
 * @param {string} ref
 */
function activeMarker({ enabled, deliveries }, ref) {
  const newest = deliveries.at(-1);
  return (enabled && newest?.content_ref === ref && newest.end_marker) || "";
}

/** @type {typeof tools[string]} */
function status(session, { end_marker_seen }) {
  if (end_marker_seen === undefined) {
    return describeReceipt(readReceipt(session));
  }
  const confirmed = updateReceipt(session, ({ deliveries }) => {
    const newest = deliveries.at(-1);
    if (newest?.end_marker !== end_marker_seen.trim()) {
      throw new Error(
        "That is not the end marker of this session's newest delivery. Report the last line of the last page; if you did not see that line, tell the user.",
      );
    }
    const first = newest.confirmed_at === undefined;
    newest.confirmed_at ??= new Date().toISOString();
    return first;
  });
  return describeUpdate(confirmed);
}

/** @param {Session} session */
function off(session) {
  const updated = updateReceipt(session, (receipt) => {
    receipt.enabled = false;
    return true;
  });
  return [...describeUpdate(updated), OFF];
}

/** @param {{receipt: Receipt, kept: boolean}} update */
function describeUpdate({ receipt, kept }) {
  return kept ? describeReceipt(receipt) : [...describeReceipt(receipt), describeUnkept()];
}

function describeUnkept() {
  return `receipt_kept: false, because this server may not write to ${statePath("sessions")}`;
}

/**
 * @param {Session} session
 * @param {Snapshot} snapshot
 */
function describeDelivery({ host, id }, snapshot) {
  return [
    `session_id: ${id}`,
    `host: ${host}`,
    `library: ${snapshot.library.origin}`,
    `content_ref: ${snapshot.ref}`,
    ...describeUnavailable(snapshot),
  ];
}

/**
 * Names only the first few, so that a page always has room.
 * @param {Snapshot} snapshot
 */
function describeUnavailable({ unavailable }) {
  const shown = unavailable.slice(0, 8);
  const lines = shown.map((item) => `unavailable: ${item.path} (${item.reason})`);
  const more = unavailable.length - shown.length;
  return more > 0 ? [...lines, `more_unavailable: ${more}`] : lines;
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
  ];
}
