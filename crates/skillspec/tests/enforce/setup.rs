//! `hook install` and `hook remove`.

use std::fs;

use serde_json::Value;

use crate::session::{START, project};

const FILES: [(&str, &str); 8] = [
    ("claude", ".claude/settings.json"),
    ("codex", ".codex/hooks.json"),
    ("gemini", ".gemini/settings.json"),
    ("cursor", ".cursor/hooks.json"),
    ("copilot", ".github/hooks/skillspec.json"),
    ("opencode", ".opencode/plugins/skillspec.js"),
    ("windsurf", ".windsurf/hooks.json"),
    ("amp", ".amp/plugins/skillspec.ts"),
];

const THEIRS: &str = "{\r\n\t// Ours.\r\n\t\"model\": \"x\",\r\n\t\"hooks\": {\"Stop\": [{\"hooks\": [{\"command\": \"say done\"}]}]}\r\n}";

#[test]
fn removing_leaves_no_trace_in_any_client() {
    let sandbox = project();
    for (client, file) in FILES {
        let installed = sandbox.run(["hook", "install", "--harness", client]).ok().stdout;
        assert_eq!(
            installed.contains("not tried"),
            matches!(client, "cursor" | "windsurf" | "amp")
        );
        let written = sandbox.read(file).replace("\",\"", " ");
        assert!(written.contains(&format!("\"skillspec hook run {client}")));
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
fn a_missing_binary_blocks_calls_from_a_subfolder_in_every_client() {
    for (client, file, line) in [
        ("claude", ".claude/settings.json", "/PreToolUse/0/hooks/0/command"),
        ("codex", ".codex/hooks.json", "/PreToolUse/0/hooks/0/command"),
        ("gemini", ".gemini/settings.json", "/BeforeTool/0/hooks/0/command"),
        ("cursor", ".cursor/hooks.json", "/preToolUse/0/command"),
        ("copilot", ".github/hooks/skillspec.json", "/PreToolUse/0/bash"),
        ("windsurf", ".windsurf/hooks.json", "/pre_write_code/0/command"),
    ] {
        let sandbox = project();
        sandbox.write("a/b c/file", "").run(["hook", "install", "--harness", client]).ok();
        let settings: Value = serde_json::from_str(&sandbox.read(file)).unwrap();
        let line = settings["hooks"].pointer(line).unwrap().as_str().unwrap();
        let run = || {
            sandbox.shell(&format!("cd 'a/b c'; {}", line.replace("skillspec hook", "gone hook")))
        };
        assert_eq!(run().ok().stdout == "{}\n", matches!(client, "claude" | "cursor"));
        sandbox.shell(START).ok();
        assert!(run().exits(2).stderr.contains("failed during a run"), "{client}");
        sandbox.run(["progress", "abort", "--reason", "stop"]).ok();
        run().ok();
    }
}

#[test]
fn claude_codes_local_settings_serve_worktrees_and_outlast_a_stash() {
    let sandbox = xtask::sandbox!();
    sandbox
        .shell("git init -q && git commit -q --allow-empty -m start && git worktree add -q ../tree")
        .ok();
    let (exclude, local) = (sandbox.read(".git/info/exclude"), ".claude/settings.local.json");
    sandbox.shell("cd ../tree; skillspec hook install --harness claude").ok();
    assert!(sandbox.path("~/tree/.claude/settings.json").exists());
    sandbox.shell("touch other; git stash -u; git clean -fd").ok();
    assert!(sandbox.read(local).contains("hook run claude"));

    sandbox.shell("cd ../tree; skillspec hook remove").ok();
    assert!(!sandbox.path(".claude").exists() && sandbox.read(".git/info/exclude") == exclude);
}

#[test]
fn a_plugin_of_the_users_own_is_left_alone() {
    let (sandbox, file) = (project(), ".opencode/plugins/skillspec.js");
    sandbox.write(file, "export const Mine = () => ({});\n");
    let refused = sandbox.run(["hook", "install", "--harness", "opencode"]).exits(2);
    assert!(refused.stderr.contains("is not skillspec's plugin"), "{refused}");
    sandbox.run(["hook", "remove"]).ok();
    assert!(sandbox.read(file).contains("Mine"));
}

#[test]
#[ignore = "needs PowerShell"]
fn copilots_powershell_line_blocks_calls_only_during_a_run() {
    let sandbox = project();
    sandbox.write("sub/file", "").run(["hook", "install", "--harness", "copilot"]).ok();
    let settings: Value =
        serde_json::from_str(&sandbox.read(".github/hooks/skillspec.json")).unwrap();
    let run = |event: &str, program: &str| {
        let line = settings["hooks"][event][0]["powershell"].as_str().unwrap();
        let mut pwsh = sandbox.program("pwsh");
        pwsh.envs([
            ("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1"),
            ("POWERSHELL_TELEMETRY_OPTOUT", "1"),
        ]);
        pwsh.current_dir(sandbox.path("sub")).args(["-NoProfile", "-Command"]);
        pwsh.arg(line.replace("skillspec hook", &format!("{program} hook")));
        xtask::run_with_input(
            &mut pwsh,
            r#"{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"git push"}}"#,
        )
    };
    assert_eq!(run("PreToolUse", "gone").ok().stdout, "");
    sandbox.shell(START).ok();
    assert!(run("PreToolUse", "skillspec").ok().stdout.contains("does not allow `git push`"));
    assert!(run("PreToolUse", "gone").exits(2).stderr.contains("failed during a run"));
    run("UserPromptSubmit", "gone").ok();
}
