#!/usr/bin/env node
// Runs the binary that npm installed for this system.
"use strict";

const { spawn } = require("node:child_process");

const name = `skillspec-cli-${process.platform}-${process.arch}`;

/** @returns {string} */
function findBinary() {
  try {
    return require.resolve(`${name}/skillspec${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    console.error(`error: the package ${name} is not installed`);
    console.error("hint: install skillspec-cli with its optional dependencies; other systems need a build from source");
    // To an agent client, 2 from a hook means "block the call".
    return process.exit(process.argv[2] === "hook" ? 1 : 2);
  }
}

// `npx` and `npm run` put this file on PATH only while they last, so a hook cannot rely on that.
const isOnPath = !process.env.npm_execpath && !/node_modules[\\/]\.bin/.test(process.argv[1]);
const env = isOnPath ? { ...process.env, SKILLSPEC_ON_PATH: "1" } : process.env;
const child = spawn(findBinary(), process.argv.slice(2), { stdio: "inherit", env });

// The binary cleans up after a signal, so this process passes it on and waits.
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
  process.on(signal, () => child.kill(signal));
}
child.on("error", (error) => {
  console.error(`error: cannot start skillspec: ${error.message}`);
  process.exit(process.argv[2] === "hook" ? 1 : 2);
});
child.on("exit", (code, signal) => {
  process.exit(signal ? 128 + require("node:os").constants.signals[signal] : code);
});
