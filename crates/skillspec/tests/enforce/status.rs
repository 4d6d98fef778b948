//! `hook status`: whether the client will run the hook, and what is restricted.

use serde_json::{Value, json};
use xtask::Sandbox;

use crate::session::{START, Session, project};

/// A project in which `client` has the hook and has sent an event.
fn heard_from(client: &'static str) -> Sandbox {
    let sandbox = project();
    sandbox.write("sub/file", "").run(["hook", "install", "--harness", client]).ok();
    Session::new(&sandbox, client, "first").send("SessionStart", json!({}));
    sandbox
}

/// `live`, or else the problems. `before` is shell code that goes in front of the command.
#[track_caller]
fn state(sandbox: &Sandbox, before: &str) -> String {
    let output = sandbox.shell(&format!(
        "export SKILLSPEC_SYSTEM_ROOT=~/system; {before} skillspec hook status --json"
    ));
    let client = &output.json()["clients"][0];
    assert_eq!(client["live"], output.code == 0, "{output}");
    if output.code == 0 { "live".to_owned() } else { client["handlers"].to_string() }
}

fn edit(sandbox: &Sandbox, file: &str, change: impl FnOnce(&mut Value)) {
    let mut settings = serde_json::from_str(&sandbox.read(file)).unwrap();
    change(&mut settings);
    sandbox.write(file, settings.to_string());
}

#[test]
fn a_subfolder_is_live_only_if_its_session_reads_a_file_with_the_hook() {
    let sandbox = heard_from("claude");
    assert_eq!(state(&sandbox, "cd sub;"), "live");
    sandbox.shell("rm .claude/settings.local.json").ok();
    assert_eq!(state(&sandbox, ""), "live");
    assert!(state(&sandbox, "cd sub;").contains("does not read the file"));

    let sandbox = heard_from("gemini");
    assert!(sandbox.run(["hook", "status"]).stdout.contains("`--scope user` covers every folder"));
    assert!(state(&sandbox, "cd sub;").contains("does not read the file"));
    assert!(
        !sandbox
            .shell(&format!("cd sub; {}", START.replace("ship ", "../ship ")))
            .ok()
            .stdout
            .contains("enforced")
    );
    sandbox.shell("cd sub; skillspec hook install --harness gemini").ok();
    assert_eq!(state(&sandbox, "cd sub;"), "live");
    sandbox.shell("cd sub; skillspec hook remove").ok();
    assert_eq!(sandbox.shell("ls -A sub").stdout, "file\n");
}

#[test]
fn a_folder_that_is_not_trusted_is_not_live() {
    let sandbox = heard_from("copilot");
    assert!(state(&sandbox, "").contains("not trusted"));
    assert_eq!(state(&sandbox, "COPILOT_ALLOW_ALL=true"), "live");
    sandbox.write(
        "~/.copilot/config.json",
        format!("// Managed.\n{}", json!({ "trustedFolders": [sandbox.home()] })),
    );
    assert_eq!(state(&sandbox, ""), "live");

    let sandbox = heard_from("gemini");
    let [home, sub] =
        [sandbox.path("~/"), sandbox.path("sub")].map(|path| path.display().to_string());
    sandbox.write("~/.gemini/trustedFolders.json", json!({ &home: "DO_NOT_TRUST" }).to_string());
    assert!(state(&sandbox, "").contains("not trusted"));
    sandbox.write(
        "~/.gemini/trustedFolders.json",
        json!({ home: "DO_NOT_TRUST", sub: "TRUST_PARENT" }).to_string(),
    );
    assert_eq!(state(&sandbox, ""), "live");
}

#[test]
fn a_hook_that_is_switched_off_is_not_live() {
    let sandbox = heard_from("gemini");
    edit(&sandbox, ".gemini/settings.json", |settings| {
        settings["hooksConfig"]["disabled"] =
            json!([settings["hooks"]["BeforeTool"][0]["hooks"][0]["command"]]);
        settings["hooks"]["AfterTool"][0]["matcher"] = "read_file".into();
    });
    assert!(state(&sandbox, "").contains("BeforeTool, AfterTool are disabled"));

    let sandbox = heard_from("opencode");
    assert_eq!(state(&sandbox, ""), "live");
    assert!(state(&sandbox, "OPENCODE_PURE=1").contains("OPENCODE_PURE turns hooks off"));
    let plugin = ".opencode/plugins/skillspec.js";
    sandbox.write(plugin, sandbox.read(plugin).replace("throw new", "void new"));
    assert!(state(&sandbox, "").contains("the plugin is not the one"));
    assert_eq!(state(&sandbox, "skillspec hook install --harness opencode >&2;"), "live");
}

#[test]
#[cfg(target_os = "linux")]
fn an_administrators_settings_can_rule_the_hook_out() {
    for (client, file, text) in [
        ("claude", "claude-code/managed-settings.json", r#"{"allowManagedHooksOnly":true}"#),
        ("claude", "claude-code/managed-settings.d/10.json", r#"{"disableAllHooks":true}"#),
        ("copilot", "github-copilot/managed-settings.json", r#"{"allowManagedHooksOnly":true}"#),
        ("codex", "codex/requirements.toml", "allow_managed_hooks_only = true"),
        ("gemini", "gemini-cli/settings.json", r#"{"hooksConfig":{"enabled":false}}"#),
    ] {
        let sandbox = heard_from(client);
        sandbox.write(&format!("~/system/etc/{file}"), text);
        assert!(state(&sandbox, "").contains(file), "{file}");
    }
}

#[test]
fn settings_that_claude_code_skips_are_reported() {
    let odd_matcher =
        |event: &str| json!({ "hooks": { event: [{ "matcher": {}, "hooks": [] }] } }).to_string();
    for (settings, said, code) in [
        ("// Mine.\n{}".to_owned(), "not plain JSON", 1),
        (r#"{"permissions":{"allow":"Bash"}}"#.to_owned(), "`permissions.allow` is not a list", 1),
        (odd_matcher("PreToolUse"), "`hooks.PreToolUse.0` has a matcher", 1),
        (odd_matcher("Notification"), "older versions", 0),
    ] {
        let sandbox = project();
        sandbox.write("~/.claude/settings.json", settings);
        let installed =
            sandbox.run(["hook", "install", "--harness", "claude", "--scope", "user"]).ok();
        assert!(installed.stderr.contains(said), "{installed}");
        assert!(sandbox.run(["hook", "status"]).exits(code).stdout.contains(said));
    }
}

#[test]
fn loaded_skills_and_runs_are_listed_with_what_they_restrict() {
    let sandbox = project();
    let skill =
        "---\nname: audit\ndescription: Audits.\ndisallowed-tools: [Bash]\n---\nRead only.\n";
    sandbox.write(".claude/skills/audit/SKILL.md", skill);
    let session = Session::new(&sandbox, "claude", "first");
    let status = || session.user("skillspec hook status").ok().stdout;
    session.shell("skillspec load audit").ok();
    assert!(status().contains("skill audit is active in Claude Code session first"));
    assert!(status().ends_with("until the next prompt: Bash\nNo run is open.\n"));
    assert_eq!(session.before("ls").decision(), "deny");
    let search = json!({ "pattern": "a", "output_mode": "content" });
    assert_eq!(session.before_tool("Grep", search).decision(), "pass");
    assert!(
        !session.user("mkdir ~/other; cd ~/other; skillspec hook status").stdout.contains("audit")
    );

    session.send("UserPromptSubmit", json!({ "prompt": "thanks" }));
    assert!(status().contains("skill audit") && status().ends_with("so nothing is restricted.\n"));
    session.minutes.set(13 * 60);
    session.shell(START).ok();
    let report = session.user("skillspec hook status --json").json();
    assert_eq!(report["skills"], json!([]));
    assert_eq!(report["runs"][0]["skill"], "ship");
    assert!(report["runs"][0]["forbids"].as_array().unwrap().contains(&"secrets".into()));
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
