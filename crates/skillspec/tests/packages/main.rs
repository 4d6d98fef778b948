//! `add`, `remove`, `list`, `update` and `sync`, against repositories on this disk.

#![cfg(unix)]

mod add;
mod adopt;
mod follow;
mod kills;
mod sync;
mod update;

use serde_json::Value;
use xtask::{Sandbox, sandbox};

const SUMS: &str = ".claude/skills/sums/SKILL.md";
/// Far enough apart that an edit to one line never conflicts with an edit to another.
const BODY: &str = "First line.\n\nA\n\nB\n\nC\n\nLast line.";

/// A project in git with Claude Code set up, and the repository `~/up` with the skill `sums`.
fn project() -> Sandbox {
    let sandbox = sandbox!();
    sandbox.write("~/.claude/settings.json", "{}").shell("git init -q -b main").ok();
    skill(&sandbox, "~/up/skills/sums", BODY);
    sandbox.write("~/up/skills/sums/rates.md", "Rates.\n");
    sandbox.write("~/up/LICENSE", "Apache License\nVersion 2.0, January 2004\n");
    publish(&sandbox);
    sandbox
}

fn skill(sandbox: &Sandbox, folder: &str, body: &str) {
    let name = folder.rsplit('/').next().unwrap();
    let head = format!("---\nname: {name}\ndescription: Use when asked about {name}.\n---\n");
    sandbox.write(&format!("{folder}/SKILL.md"), format!("{head}\n{body}\n"));
}

/// Commits `~/up`, and returns the commit.
fn publish(sandbox: &Sandbox) -> String {
    let line =
        "cd ~/up && git init -q -b main && git add -A && git commit -qm c && git rev-parse HEAD";
    sandbox.shell(line).ok().stdout.trim().to_owned()
}

fn url(sandbox: &Sandbox) -> String {
    format!("file://{}", sandbox.path("~/up").display())
}

fn replace(sandbox: &Sandbox, file: &str, from: &str, to: &str) {
    let text = sandbox.read(file);
    assert!(text.contains(from), "{file} lacks {from}");
    sandbox.write(file, text.replace(from, to));
}

/// Runs `skillspec LINE --json`, with `URL` for that of `~/up`, and checks the exit code.
#[track_caller]
fn run(sandbox: &Sandbox, line: &str, code: i32) -> Value {
    let line = line.replace("URL", &url(sandbox));
    sandbox.run(line.split(' ').chain(["--json"])).exits(code).json()
}

/// `NAME VALUE` for each skill of a report, with the value of `key`.
fn each(report: &Value, key: &str) -> String {
    let row =
        |it: &Value| format!("{} {}", it["name"].as_str().unwrap(), it[key].as_str().unwrap());
    report["skills"].as_array().unwrap().iter().map(row).collect::<Vec<_>>().join(", ")
}

#[track_caller]
fn statuses(sandbox: &Sandbox, line: &str, code: i32) -> String {
    each(&run(sandbox, line, code), "status")
}

fn states(sandbox: &Sandbox) -> String {
    each(&run(sandbox, "list", 0), "state")
}

/// Every file and link below `folder` with its hash, and the files that can be run.
fn listing(sandbox: &Sandbox, folder: &str) -> String {
    let find = "find . -name .git -prune -o";
    let line = format!(
        "cd {folder} && {{ {find} -type f -exec cksum {{}} +; {find} -perm -100 -print; }} | sort"
    );
    sandbox.shell(&line).ok().stdout
}
