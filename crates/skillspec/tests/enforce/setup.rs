//! `hook install`, `hook remove` and `hook status`.

use std::fs;

use serde_json::{Value, json};

use crate::session::{START, Session, project};

const FILES: [(&str, &str); 5] = [
    ("claude", ".claude/settings.json"),
    ("codex", ".codex/hooks.json"),
    ("gemini", ".gemini/settings.json"),
    ("cursor", ".cursor/hooks.json"),
    ("copilot", ".github/hooks/skillspec.json"),
];

const THEIRS: &str = "{\r\n\t// Ours.\r\n\t\"model\": \"x\",\r\n\t\"hooks\": {\"Stop\": [{\"hooks\": [{\"command\": \"say done\"}]}]}\r\n}";

#[test]
fn removing_leaves_no_trace_in_any_client() {
    let sandbox = project();
    for (client, file) in FILES {
        let installed = sandbox.run(["hook", "install", "--harness", client]).ok().stdout;
        assert_eq!(installed.contains("not tried"), matches!(client, "cursor" | "copilot"));
        assert!(sandbox.read(file).contains(&format!("\"skillspec hook run {client} ")));
        assert!(
            sandbox
                .run(["hook", "install", "--harness", client])
                .ok()
                .stdout
                .contains("already installed")
        );
    }
    sandbox.run(["hook", "remove"]).ok();
    assert_eq!(sandbox.shell("ls -A").stdout, ".git\nship\n");
}

#[test]
fn removing_restores_the_bytes() {
    let utf16: Vec<u8> = "\u{feff}{ \"a\": 1 }".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let originals = [THEIRS.as_bytes(), b"", b"{}", b"\xef\xbb\xbf{\"hooks\":{}}\n", &utf16];
    let sandbox = project();
    for original in originals {
        sandbox.write("~/.claude/settings.json", original);
        for options in ["install", "install --mode observe --route", "remove"] {
            sandbox.shell(&format!("skillspec hook {options} --harness claude --scope user")).ok();
        }
        assert_eq!(fs::read(sandbox.path("~/.claude/settings.json")).unwrap(), original);
    }
}

#[test]
fn edits_made_after_installing_are_kept() {
    let sandbox = project();
    let file = ".claude/settings.json";
    sandbox.write(file, THEIRS);
    let preview = sandbox.run(["hook", "install", "--harness", "claude", "--dry-run"]).ok().stdout;
    assert!(preview.contains("hook run claude") && sandbox.read(file) == THEIRS);
    sandbox.run(["hook", "install", "--harness", "claude"]).ok();
    sandbox.write(file, sandbox.read(file).replace("\"x\"", "\"y\""));
    sandbox.run(["hook", "remove"]).ok();
    assert_eq!(sandbox.read(file), THEIRS.replace("\"x\"", "\"y\""));
}

#[test]
fn settings_that_cannot_be_read_are_left_alone() {
    let sandbox = project();
    for broken in ["{\n\"hooks\": {", "{\"hooks\": []}", "[]"] {
        sandbox.write(".codex/hooks.json", broken);
        let output =
            sandbox.run(["hook", "install", "--harness", "claude", "--harness", "codex"]).exits(2);
        assert!(
            output.stderr.contains("hooks.json") && output.stderr.contains("hint:"),
            "{output}"
        );
        assert!(sandbox.read(".codex/hooks.json") == broken && !sandbox.path(".claude").exists());
    }
}

#[test]
fn a_missing_binary_blocks_calls_during_a_run_and_nothing_else() {
    let sandbox = project();
    sandbox.run(["hook", "install", "--harness", "claude"]).ok();
    let settings: Value = serde_json::from_str(
        &sandbox.read(".claude/settings.json").replace("skillspec hook", "gone hook"),
    )
    .unwrap();
    let run = |event: &str| {
        sandbox.shell(settings["hooks"][event][0]["hooks"][0]["command"].as_str().unwrap())
    };
    assert_eq!(run("PreToolUse").code, 0);
    sandbox.shell(START).ok();
    assert!(run("PreToolUse").exits(2).stderr.contains(".skillspec/open"));
    assert_eq!((run("UserPromptSubmit").code, run("Stop").code), (0, 0));
}

#[test]
fn status_tells_installed_from_live() {
    let sandbox = project();
    let status = |client: &str, code| {
        sandbox.run(["hook", "status", "--harness", client, "--json"]).exits(code).json()["clients"]
            [0]
        .take()
    };
    let problems = |client| status(client, 1)["handlers"][0]["problems"].to_string();
    assert_eq!(status("claude", 0)["installed"], false);
    sandbox.run(["hook", "install", "--harness", "claude", "--harness", "codex"]).ok();
    assert_eq!(status("claude", 0)["live"], false);
    Session::new(&sandbox, "claude", "first").send("SessionStart", json!({}));
    assert_eq!(status("claude", 0)["live"], true);

    assert!(
        problems("codex").contains("not trusted") && problems("codex").contains("not approved")
    );
    sandbox.write(".claude/settings.local.json", r#"{"disableAllHooks": true}"#);
    assert!(problems("claude").contains("turns hooks off"));
    let moved =
        sandbox.read(".claude/settings.json").replace("skillspec hook", "/gone/skillspec hook");
    sandbox.write(".claude/settings.json", moved);
    assert!(problems("claude").contains("is not found"));
}
