//! When the agent's own run of a check counts.

use serde_json::json;

use super::{FIX, TEST, project, with_skill};
use crate::repository::plan;
use crate::session::Session;

#[test]
fn a_hidden_exit_status_does_not_count_and_the_agent_is_told_why_at_once() {
    let sandbox = project();
    let session = Session::prompted(&sandbox);
    session.all(&["echo worse > src/lib.js"]);
    for (line, why) in [
        ("sh test.sh 2>&1 | tail", "was piped"),
        ("sh test.sh &", "ran in the background"),
        ("sh test.sh; echo $?", "does not decide"),
        ("sh test.sh || true", "does not decide"),
        ("echo good > src/lib.js; sh test.sh && echo worse! > src/lib.js", "may have run before"),
    ] {
        let told = session.told(line);
        assert!(
            told.starts_with(&format!("skillspec did not count this run: `sh test.sh` {why}")),
            "{line}: {told}"
        );
        assert_eq!(session.status(), "unproven");
    }
    session.before(TEST);
    let call = json!({ "tool_name": "Bash", "tool_input": { "command": TEST }, "tool_response": { "backgroundTaskId": "1" } });
    assert!(session.send("PostToolUse", call).text().contains("has no known exit status"));

    assert_eq!((session.told(TEST), session.status()), (String::new(), json!("fail")));
    session.all(&[FIX, "sh test.sh only-one"]);
    assert_eq!(session.status(), "unproven");
    session.all(&["bash -c 'set -o pipefail; cd src/.. && sh ./test.sh | tail'"]);
    assert_eq!(session.line("tests"), "pass | observed | `sh test.sh`, exit 0");
}

#[test]
fn a_commit_waits_for_the_check_which_may_come_first_in_its_line() {
    let sandbox = project();
    let session = Session::prompted(&sandbox);
    session.all(&[FIX]);
    for line in [
        "git commit -am x",
        "sh test.sh; git commit -am x",
        "git commit -am x && sh test.sh",
        "sh test.sh | tail && git commit -am x",
        "sh test.sh && echo x > src/lib.js && git commit -am x",
    ] {
        let reply = session.before(line);
        assert_eq!(reply.decision(), "deny", "{line}");
        assert!(
            reply.text().contains("RULES.md:4")
                && reply.text().contains("First `sh test.sh` must pass."),
            "{reply:?}"
        );
    }
    session.all(&["sh test.sh && git add -A && git commit -qm x"]);
    assert_eq!(session.status(), "pass");
}

#[test]
fn a_check_is_owed_only_for_the_files_that_it_watches_and_must_print_its_output() {
    let sandbox = with_skill(&format!(
        "entry: {{ mode: guard }}
requirements:
  docs: {{ check: cat docs/a.md, watch: [docs/**], output: '^ready$' }}
  python: {{ check: pytest, watch: ['**/*.py'] }}
{}",
        plan("{ id: work, requires: [docs, python] }")
    ));
    let session = Session::prompted(&sandbox);
    session.activate("work");
    session.all(&[FIX, "mkdir docs && echo draft > docs/a.md"]);
    assert!(session.told("cat docs/a.md").contains("does not match `^ready$`"));
    let reminder = session.end_turn();
    assert!(
        reminder.text().contains("cat docs/a.md") && !reminder.text().contains("pytest"),
        "{reminder:?}"
    );
    session.all(&["printf 'a\\nready\\n' > docs/a.md && cat docs/a.md"]);
    assert!(session.shown().starts_with("skillspec: pass for work"));
}
