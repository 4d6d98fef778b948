// Passes OpenCode's events to skillspec. `skillspec hook install` writes this file; do not edit it.

import { send } from "./send.js";

/** @type {import("@opencode-ai/plugin").Plugin} */
export const Skillspec = async ({ client, directory }) => {
  /** @type {Map<string, string | undefined>} The parent of each session; a subagent has one. */
  const parents = new Map();
  /** @type {Map<string, { last_assistant_message?: string, stop_hook_active?: boolean, status?: string }>} */
  const turns = new Map();
  /** @type {Map<string, string>} The folder of the skill that each session loaded last. */
  const skillFolders = new Map();
  /** @type {string[]} */
  let servers = [];

  /**
   * The session of the main agent. If OpenCode does not tell, the event names no session, and every
   * open run holds for it.
   * @param {string} id
   * @returns {Promise<string | undefined>}
   */
  async function mainSession(id) {
    if (!parents.has(id)) {
      const { data } = await client.session.get({ path: { id } });
      if (!data) return undefined;
      parents.set(id, data.parentID);
    }
    const parent = parents.get(id);
    return parent ? mainSession(parent) : id;
  }

  /** @param {string} name @param {string} id @param {object} fields */
  async function report(name, id, fields) {
    const main = await mainSession(id);
    return send(name, directory, { session_id: main, agent_id: main === id ? undefined : id, ...fields });
  }

  /** @param {{ tool: string, callID: string }} call @param {unknown} args */
  function describe({ tool, callID }, args) {
    // OpenCode names an MCP tool `server_tool`.
    const server = servers.find((name) => tool.startsWith(`${name}_`));
    const mcp_context = server && { server_name: server, tool_name: tool.slice(server.length + 1) };
    return { tool_name: tool, tool_use_id: callID, tool_input: args, mcp_context };
  }

  /** @param {string} id */
  async function remind(id) {
    const turn = turns.get(id);
    if (!turn) return;
    turns.delete(id);
    const { decision, reason = "", systemMessage } = await report("Stop", id, turn);
    if (systemMessage) await client.tui.showToast({ body: { message: systemMessage, variant: "info" } });
    if (decision !== "block") return;
    await client.session.promptAsync({
      path: { id },
      body: { parts: [{ type: "text", text: reason, synthetic: true }] },
    });
  }

  return {
    config: async ({ mcp }) => {
      const names = Object.keys(mcp ?? {}).map((name) => name.replace(/[^\w-]/g, "_"));
      servers = names.sort((a, b) => b.length - a.length);
    },

    "tool.execute.before": async (call, { args }) => {
      const { decision, reason } = await report("PreToolUse", call.sessionID, describe(call, args));
      if (decision === "deny") throw new Error(reason);
    },

    "tool.execute.after": async (call, result) => {
      const { exit, dir } = result?.metadata ?? {};
      if (call.tool === "skill" && dir) skillFolders.set(call.sessionID, dir);
      const fields = { ...describe(call, call.args), tool_response: { exit, output: result?.output } };
      const { context } = await report("PostToolUse", call.sessionID, fields);
      if (!context || !result) return;
      // The result of an MCP tool is a list of parts.
      const { content } = /** @type {{ content?: object[] }} */ (result);
      if (content) content.push({ type: "text", text: context });
      else result.output += `\n\n${context}`;
    },

    "shell.env": async ({ sessionID }, { env }) => {
      if (!sessionID) return;
      env.SKILLSPEC_OPENCODE_SESSION_ID = (await mainSession(sessionID)) ?? "";
      // A loader that was compiled for Claude Code names its folder with this variable.
      const folder = skillFolders.get(sessionID);
      if (folder) env.CLAUDE_SKILL_DIR = folder;
    },

    "command.execute.before": async ({ sessionID, command }) => {
      await report("UserPromptExpansion", sessionID, { command_name: command });
    },

    "chat.message": async ({ sessionID }, { parts }) => {
      const typed = parts.filter((part) => part.type === "text").filter((part) => !part.synthetic);
      turns.set(sessionID, { stop_hook_active: typed.length === 0 });
      const last = typed.at(-1);
      if (!last) return;
      const prompt = typed.map((part) => part.text).join("\n");
      const { context } = await report("UserPromptSubmit", sessionID, { prompt });
      if (context) parts.push({ ...last, id: `${last.id}s`, text: context, synthetic: true });
    },

    "experimental.text.complete": async ({ sessionID }, { text }) => {
      turns.set(sessionID, { ...turns.get(sessionID), last_assistant_message: text });
    },

    event: async ({ event }) => {
      if (event.type === "session.created") {
        const { id, parentID } = event.properties.info;
        parents.set(id, parentID);
        if (!parentID) await report("SessionStart", id, {});
      } else if (event.type === "session.compacted") {
        await report("PreCompact", event.properties.sessionID, {});
      } else if (event.type === "session.error" && event.properties.sessionID) {
        turns.set(event.properties.sessionID, { status: "interrupted" });
      } else if (event.type === "session.idle") {
        await remind(event.properties.sessionID);
      }
    },
  };
};
