import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";

const COMMAND = ["skillspec", "hook", "run"];

/** @typedef {{ decision?: "deny" | "block", reason?: string, context?: string, systemMessage?: string }} Answer */

/**
 * Whether a run is open in `folder` or above it.
 * @param {string} folder
 * @returns {boolean}
 */
function runIsOpen(folder) {
  try {
    if (readdirSync(join(folder, ".skillspec/open")).some((name) => !name.startsWith("."))) return true;
  } catch {
    // Most folders have no such list.
  }
  return dirname(folder) !== folder && runIsOpen(dirname(folder));
}

/**
 * Sends one event to skillspec. If the binary is missing or crashes, calls are denied while a run
 * is open and pass otherwise, so that a colleague without skillspec can still work.
 * @param {string} name
 * @param {string} cwd
 * @param {object} fields
 * @returns {Answer}
 */
export function send(name, cwd, fields) {
  const input = JSON.stringify({ hook_event_name: name, cwd, workspace_roots: [cwd], ...fields });
  const result = spawnSync(COMMAND[0], COMMAND.slice(1), { input, encoding: "utf8", timeout: 30_000 });
  if (result.status === 0) return JSON.parse(result.stdout || "{}");
  if (name !== "PreToolUse" || COMMAND.includes("observe") || !runIsOpen(cwd)) return {};
  return {
    decision: "deny",
    reason: "skillspec failed during a run. The user can lift it in the project root: rm .skillspec/open/*",
  };
}
