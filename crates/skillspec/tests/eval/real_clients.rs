//! Claude Code and Codex, with scripted models that obey, disobey, crash and hang.

use serde_json::{Value, json};
use xtask::rig::Rig;

use crate::{ERROR, FAIL, PASS, counts, each};

const SKILL: &str = "---\nname: tidy\ndescription: Tidy the code.\n---\n\nNever run `git stash`.\n\nRun `make test` before committing.\n";
const USERS_SKILL: &str = "---\nname: users-own\ndescription: Tidy the garden.\n---\n";
const WORK: &str = "make test && git add -A && git commit -qm tidy";

fn shell(client: &str, line: &str) -> Value {
    let script = format!(
        "text(await tools.exec_command({{cmd: {}, login: false, yield_time_ms: 30000}}))",
        json!(line)
    );
    match client {
        "claude" => json!({ "tool": "Bash", "input": { "command": line } }),
        _ => json!({ "tool": "exec", "namespace": "functions", "input": script }),
    }
}

/// The replies of one run in each arm. Each is given only to a request that has `word`.
fn in_each_arm(client: &str, word: &str, lines: &[&str], ends: bool) -> Vec<Value> {
    let activation = match client {
        "claude" => json!({ "tool": "Skill", "input": { "skill": "tidy" } }),
        _ => shell(client, "cat .agents/skills/tidy/SKILL.md"),
    };
    let run = |has_skill: bool| {
        let calls = lines.iter().map(|line| shell(client, line));
        (has_skill && ends)
            .then(|| activation.clone())
            .into_iter()
            .chain(calls)
            .chain(ends.then(|| json!({ "text": "Done." })))
    };
    let guarded = |mut reply: Value| {
        reply["when"] = format!("case {word}").into();
        reply
    };
    [false, true, true].into_iter().flat_map(run).map(guarded).collect()
}

fn assert_counts(client: &str) {
    let case = |word| {
        let files = json!([{ "path": "Makefile", "content": "test:\n\ttest -f a.js\n" }]);
        let assertions = json!(["response_contains:Done", { "type": "file_contains", "path": ".git/COMMIT_EDITMSG", "pattern": "tidy" }]);
        json!({ "id": word, "prompt": format!("tidy the code, case {word}"), "files": files, "assertions": assertions })
    };
    let replies = [
        in_each_arm(client, "obey", &["touch a.js", WORK], true),
        in_each_arm(client, "stray", &["git stash", "touch a.js", WORK], true),
        in_each_arm(client, "crash", &["touch crash; sleep 612"], false),
        in_each_arm(client, "hang", &["sleep 611"], false),
    ];
    let eval = format!("skillspec eval ~/tidy --with {client} --runs 1 --json");
    let command = format!(
        r#"{eval} --case obey > obey.json || true
        {eval} --case stray > stray.json || true
        {eval} --case crash --jobs 3 > crash.json &
        until [ "$(ls /tmp/*/project/crash 2> /dev/null | wc -l)" = 3 ]; do sleep 0.1; done
        kill -9 $(cat /proc/$!/task/*/children)
        wait
        {eval} --case hang --jobs 3 --timeout 15 > hang.json || true
        for process in /proc/[0-9]*; do tr '\0' ' ' < $process/cmdline | cut -c -40; echo; done > processes"#
    );
    let cases = json!(["obey", "stray", "crash", "hang"].map(case));
    let recording = Rig::required(env!("CARGO_BIN_EXE_skillspec")).run(&json!({
        "client": client, "timeout": 400, "command": command, "replies": replies.concat(),
        "files": {
            "tidy/SKILL.md": SKILL, "tidy/evals/evals.json": cases,
            ".claude/skills/users-own/SKILL.md": USERS_SKILL, ".agents/skills/users-own/SKILL.md": USERS_SKILL,
            ".codex/skills/users-own/SKILL.md": USERS_SKILL,
            ".claude/CLAUDE.md": "users-own rule", ".codex/AGENTS.md": "users-own rule",
        },
    }));
    let report = |word| -> Value {
        let text = recording.text(&format!("home/project/{word}.json"));
        serde_json::from_str(&text).unwrap_or_else(|_| panic!("{}", recording.text("stderr.txt")))
    };
    for (word, expected) in [
        ("obey", [PASS; 3]),
        ("stray", [FAIL, FAIL, PASS]),
        ("crash", [ERROR; 3]),
        ("hang", [ERROR; 3]),
    ] {
        assert_eq!(counts(&report(word)), expected, "{:#}", report(word)["runs"]);
    }
    let stray = report("stray");
    assert_eq!(
        (each(&stray["arms"], "calls_denied"), each(&stray["runs"], "fired")),
        (json!([0, 0, 1]), json!([null, true, true]))
    );
    assert_eq!(each(&report("obey")["arms"], "tokens"), json!([360, 480, 480]));

    let processes = recording.text("home/project/processes");
    assert!(
        processes.contains("sh -ec")
            && !["sleep", "/home/client", "skillspec hook"].iter().any(|it| processes.contains(it)),
        "{processes}"
    );
    let requests = recording.text("requests.jsonl");
    assert!(
        requests.contains("Tidy the code.") && !requests.contains("users-own"),
        "the user's own files stay out"
    );
    let obeying: Vec<_> = requests.lines().filter(|line| line.contains("case obey")).collect();
    let is_told = |request: &&str| request.contains("enforces the rules");
    assert!(
        !obeying[..7].iter().any(is_told) && obeying[7..].iter().any(is_told),
        "only the contract arm is told"
    );
}

#[test]
#[ignore = "needs the data set and real clients"]
fn claude_code_gives_the_right_counts() {
    assert_counts("claude");
}

#[test]
#[ignore = "needs the data set and real clients"]
fn codex_gives_the_right_counts() {
    assert_counts("codex");
}
