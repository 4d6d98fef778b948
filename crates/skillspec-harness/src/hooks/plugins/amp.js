// Passes Amp's events to skillspec. `skillspec hook install` writes this file; do not edit it.

import { send } from "./send.js";

/**
 * The part of Amp's plugin interface that is used here.
 * @typedef {{ thread: { id: string } }} Event
 * @typedef {Event & { toolUseID: string, tool: string, input: object }} Call
 * @typedef {{ role: string, content: { type: string, text?: string }[] }} Message
 * @typedef {{
 *   "session.start": Event,
 *   "agent.start": Event & { message: string },
 *   "tool.call": Call,
 *   "tool.result": Call & { status: string, error?: string, output?: { exitCode?: number } },
 *   "agent.end": Event & { message: string, status: string, messages: Message[] },
 * }} Events
 * @typedef {{ system: { workspaceRoot: object | null } }} Context
 * @typedef {{
 *   on<Name extends keyof Events>(name: Name, handler: (event: Events[Name], context: Context) => unknown): void,
 *   helpers: { filePathFromURI(uri: object): string },
 * }} Amp
 */

/** @param {Call} call */
function describe({ tool, toolUseID, input }) {
  return { tool_name: tool, tool_use_id: toolUseID, tool_input: input };
}

/** @param {Amp} amp */
export default function skillspec(amp) {
  /** @param {string} name @param {Event} event @param {Context} context @param {object} fields */
  function report(name, { thread }, { system }, fields) {
    const cwd = system.workspaceRoot ? amp.helpers.filePathFromURI(system.workspaceRoot) : process.cwd();
    return send(name, cwd, { session_id: thread.id, ...fields });
  }

  amp.on("session.start", (event, context) => {
    report("SessionStart", event, context, {});
  });

  amp.on("agent.start", (event, context) => {
    const { context: content } = report("UserPromptSubmit", event, context, { prompt: event.message });
    return content ? { message: { content } } : {};
  });

  // Amp needs a decision from every handler, and `allow` is the one that changes nothing.
  amp.on("tool.call", (call, context) => {
    const { decision, reason } = report("PreToolUse", call, context, describe(call));
    return decision === "deny" ? { action: "reject-and-continue", message: reason } : { action: "allow" };
  });

  amp.on("tool.result", (call, context) => {
    const tool_response = { exit: call.output?.exitCode, output: call.output };
    const name = call.status === "done" ? "PostToolUse" : "PostToolUseFailure";
    report(name, call, context, { ...describe(call), tool_response, error: call.error });
  });

  amp.on("agent.end", (event, context) => {
    const last = event.messages.filter((message) => message.role === "assistant").at(-1);
    const { decision, reason } = report("Stop", event, context, {
      last_assistant_message: last?.content.map((part) => part.text ?? "").join("\n"),
      status: event.status === "done" ? "completed" : event.status,
    });
    return decision === "block" ? { action: "continue", userMessage: reason } : undefined;
  });
}
