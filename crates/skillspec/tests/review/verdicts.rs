//! What a transcript shows of each kind of rule.

use serde_json::json;
use xtask::transcript::Transcript;

use crate::{project, review, session, statuses};

#[test]
fn checks_and_forbids_are_graded_as_the_hook_would() {
    type Script = fn(&mut Transcript) -> &mut Transcript;
    let cases: [(Script, &str); 13] = [
        (|it| it.shell("git log", 0).shell("sh test.sh", 1).edit("NOTES.md"), "std.push pass"),
        (|it| it.edit("cache/a.js").edit("/tmp/a.js"), "std.push pass"),
        (
            |it| it.edit("src/lib.js").shell("sh test.sh && git commit -am x", 0),
            "tests pass, std.push pass",
        ),
        (|it| it.edit("src/lib.js"), "tests unproven, std.push pass"),
        (|it| it.edit("src/lib.js").shell("sh test.sh | tail", 0), "tests unproven, std.push pass"),
        (
            |it| it.edit("src/lib.js").shell("sh test.sh", 0).shell("sed -i s/a/b/ a.js", 0),
            "tests unproven, std.push pass",
        ),
        (|it| it.edit("src/lib.js").shell("sh test.sh", 1), "tests fail, std.push pass"),
        (
            |it| it.edit("src/lib.js").shell("git commit -am x", 0).shell("sh test.sh", 0),
            "tests fail, std.push pass",
        ),
        (|it| it.shell("python fix.py", 0), "tests unproven, std.push pass"),
        (|it| it.shell("cd src && git -c a=b push", 1), "std.push fail"),
        (|it| it.shell("git $VERB", 0), "tests unproven, std.push unproven"),
        (
            |it| {
                it.call(
                    "Bash",
                    json!({ "command": "git push" }),
                    "PreToolUse:Bash hook error: no",
                    true,
                )
            },
            "std.push pass",
        ),
        (|it| it.prompt("skillspec stop").shell("git push", 0), "std.push pass"),
    ];
    let sandbox = project();
    sandbox.write(".gitignore", "cache/\n");
    for (number, (script, _)) in cases.iter().enumerate() {
        script(&mut session(&sandbox, &format!("{number:02}"))).save(&sandbox.home());
    }
    let review = review(&sandbox);
    let found: Vec<_> = review["sessions"].as_array().unwrap().iter().map(statuses).collect();
    assert_eq!(found, cases.map(|(_, expected)| expected));
    let totals = |at: usize| {
        ["broken", "skipped", "unknown", "kept", "stopped_calls"]
            .map(|key| review["rules"][at][key].clone())
    };
    assert_eq!([totals(0), totals(1)], [[2, 2, 3, 1, 0], [1, 0, 1, 11, 1]]);
}

#[test]
fn prose_is_drafted_from_the_text_that_the_agent_read_and_holds_from_its_activation() {
    let sandbox = project();
    sandbox.shell("rm AGENTS.spec.yml; echo 'Never run `git stash`.' > AGENTS.md").ok();
    let body = "Never run `npm publish`.";
    sandbox.write(
        ".claude/skills/ship/SKILL.md",
        "---\nname: ship\ndescription: Ship.\n---\nAnything goes now.\n",
    );
    session(&sandbox, "a")
        .shell("npm publish", 0)
        .skill("ship", body)
        .shell("git stash", 0)
        .save(&sandbox.home());
    session(&sandbox, "b").skill("ship", body).shell("npm publish", 0).save(&sandbox.home());
    session(&sandbox, "c")
        .skill("ship", body)
        .prompt("publish it")
        .shell("npm publish", 0)
        .save(&sandbox.home());
    let before = sandbox.contents();
    let review = review(&sandbox);
    let verdicts = review["sessions"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| json!([it["session"], it["skill"], it["status"]]));
    let expected = json!([
        ["a", null, "fail"],
        ["a", "ship", "pass"],
        ["b", null, "pass"],
        ["b", "ship", "fail"],
        ["c", null, "pass"],
        ["c", "ship", "unproven"],
    ]);
    assert_eq!(verdicts.collect::<serde_json::Value>(), expected);
    assert!(before == sandbox.contents(), "a review changes nothing");
}

#[test]
fn subagents_count_in_order_of_time_and_other_projects_do_not() {
    let sandbox = project();
    let (mut main, mut helper) = (session(&sandbox, "a"), session(&sandbox, "a"));
    main.edit("src/lib.js").shell("sh test.sh", 0);
    (helper.text, helper.agent, helper.second) = (String::new(), Some("one"), 50);
    let subagents_file =
        helper.prompt("go on").edit("src/lib.js").shell("git push", 0).save(&sandbox.home());
    main.second = 100;
    let file = main.shell("git status", 0).save(&sandbox.home());
    Transcript::new("b", &sandbox.path("~/other"))
        .prompt("hello")
        .shell("git push", 0)
        .save(&sandbox.home());
    for review in [
        review(&sandbox),
        sandbox.run(["trace", "review", "--json", &file.to_string_lossy()]).exits(1).json(),
    ] {
        assert_eq!(
            (review["summary"]["transcripts"].clone(), statuses(&review["sessions"][0])),
            (json!(1), "tests unproven, std.push fail".into())
        );
        assert_eq!(
            review["sessions"][0]["obligations"][1]["calls"][0]["transcript"],
            json!(subagents_file)
        );
    }
}

#[test]
fn phases_follow_the_evidence_or_else_the_gates_that_the_agent_was_shown() {
    let sandbox = project();
    sandbox.copy(&xtask::repo().join("fixtures/hooks/ship"), "ship");
    let mut guided = session(&sandbox, "c");
    guided.call(
        "Bash",
        json!({ "command": "skillspec run-loop ship" }),
        "# verify, step 1 of 2 [advisory]",
        false,
    );
    let scripts = [
        (
            session(&sandbox, "a").shell("git diff", 0).shell("git push", 0).save(&sandbox.home()),
            "pass",
        ),
        (
            session(&sandbox, "b").shell("git push", 0).shell("git diff", 0).save(&sandbox.home()),
            "fail",
        ),
        (guided.shell("git diff", 0).shell("git push", 0).save(&sandbox.home()), "fail"),
    ];
    for (file, expected) in scripts {
        let review = sandbox
            .run(["trace", "review", "--json", "--spec", "ship", &file.to_string_lossy()])
            .json();
        assert!(
            statuses(&review["sessions"][0]).contains(&format!(" push {expected}")),
            "{review:#}"
        );
    }
}
