//! A guard whose phases close by themselves, and repeat.

use serde_json::json;
use xtask::Sandbox;

use super::with_skill;
use crate::session::Session;

/// The commands of a project: one that adds the test for behaviour `N`, one that adds the behaviour,
/// one that runs that test alone, and one that runs all.
struct Commands {
    add_test: &'static str,
    add_code: &'static str,
    run_one: &'static str,
    run_all: &'static str,
}

#[track_caller]
fn assert_held_for_two_cycles(sandbox: &Sandbox, skill: &str, commands: &Commands) {
    let session = Session::prompted(sandbox);
    assert!(session.activate(skill).contains("It is in phase `red`"));
    assert_eq!(session.shown(), "", "a question costs nothing");
    session.prompt("add two behaviours");
    session.activate(skill);
    for cycle in ["1", "2"] {
        let [add_test, add_code, run_one] =
            [commands.add_test, commands.add_code, commands.run_one]
                .map(|line| line.replace('N', cycle));
        let told = session.told(&add_test);
        assert_eq!(told.contains("is now in phase `red`"), cycle == "2", "{told}");
        let early = session.before(&add_code);
        assert!(
            early.decision() == "deny" && early.text().contains("must run and fail"),
            "{early:?}"
        );
        assert!(session.told(&format!("{run_one} | tail")).contains("was piped"));
        let told = session.told(&run_one);
        assert!(told.contains("is now in phase `green`") && told.lines().count() == 1, "{told}");
        session.all(&[&add_code, &run_one]);
        assert_eq!(session.before("git commit -am x").decision(), "deny");
        session.all(&[commands.run_all, "git add -A && git commit -qm x"]);
    }
    assert!(session.shown().starts_with("skillspec: pass"), "{}", session.report());
    assert!(session.report()["notes"].to_string().contains("ran 2 times"));

    session.prompt("take the second test out again");
    session.all(&["git reset -q --hard HEAD~1"]);
    assert_eq!((session.end_turn().decision(), session.status()), ("block", json!("unproven")));
}

#[test]
fn phases_close_by_themselves_and_repeat() {
    let sandbox = with_skill(
        "entry: { mode: guard }
tools: { code: { write: [src/**] } }
requirements:
  new_test: { changed: 'test/**' }
  seen_failing: { check: sh all.sh, fails: true }
  passing: { check: sh all.sh, before: [std.commit] }
routes:
  - id: cycle
    label: Cycle
    execution_plan:
      repeat: true
      phases: [{ id: red, requires: [new_test, seen_failing], forbid: [code] }, { id: green, requires: [passing] }]
",
    );
    sandbox.write("all.sh", "for t in ${1:-test/*}; do sh $t || exit 1; done\n");
    let commands = Commands {
        add_test: "mkdir -p test && echo 'test -f src/N' > test/N.sh",
        add_code: "touch src/N",
        run_one: "sh all.sh test/N.sh",
        run_all: "sh all.sh",
    };
    assert_held_for_two_cycles(&sandbox, "work", &commands);
}

fn with_example(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = xtask::sandbox!();
    sandbox.copy(&xtask::data_set().join("example-v2"), "~/.claude/skills");
    for (name, text) in files {
        sandbox.write(name, text);
    }
    sandbox.shell("git init -q -b main && git add -A && git commit -qm start").ok();
    sandbox
}

#[test]
#[ignore = "needs the data set and Node.js"]
fn the_example_holds_a_node_project_to_test_first() {
    let sandbox = with_example(&[("package.json", r#"{"scripts": {"test": "node --test"}}"#)]);
    let commands = Commands {
        add_test: "mkdir -p test && echo 'require(\"../fN.js\")' > test/fN.test.js",
        add_code: "echo 'exports.f = N' > fN.js",
        run_one: "npm test -- test/fN.test.js",
        run_all: "npm run test",
    };
    assert_held_for_two_cycles(&sandbox, "test-first", &commands);
}

#[test]
#[ignore = "needs the data set and pytest"]
fn the_example_holds_a_python_project_to_test_first() {
    let sandbox = with_example(&[
        ("pyproject.toml", "[tool.pytest.ini_options]\npythonpath = [\".\"]\n"),
        (".gitignore", "__pycache__\n"),
    ]);
    let commands = Commands {
        add_test: "mkdir -p tests && echo 'def test_it(): import fN' > tests/test_N.py",
        add_code: "echo 'f = N' > fN.py",
        run_one: "pytest -q tests/test_N.py",
        run_all: "pytest -q",
    };
    assert_held_for_two_cycles(&sandbox, "test-first", &commands);
}
