//! Prose that changes after its contract was drafted.

use xtask::{Sandbox, repo, sandbox};

use crate::{CONTRACT, RULES, each, guard, project, skill};

/// Whether `validate`, `doctor` and `compile --check` report drift. They must agree.
fn has_drifted(sandbox: &Sandbox, path: &str) -> bool {
    let said = ["validate", "doctor", "compile --check"].map(|command| {
        let output = sandbox.shell(&format!("skillspec {command} {path}"));
        let has_drifted = output.to_string().contains("the contract has drifted");
        output.exits(i32::from(has_drifted && command.starts_with("compile")));
        has_drifted
    });
    assert_eq!(said, [said[0]; 3]);
    said[0]
}

#[test]
fn changed_prose_is_reported_until_the_contract_is_updated() {
    for (file, path) in [("AGENTS.md", "."), ("tidy/SKILL.md", "tidy")] {
        let sandbox = sandbox!();
        sandbox.write(file, skill("tidy", RULES));
        guard(&sandbox, &[]);
        sandbox.write(file, skill("tidy", RULES).replace('\n', "\r\n"));
        assert!(!has_drifted(&sandbox, path));

        let before =
            sandbox.write(file, skill("tidy", &format!("{RULES}\nNever run `dropdb`."))).contents();
        assert!(has_drifted(&sandbox, path));
        assert!(sandbox.run(["guard"]).exits(1).stdout.contains("`skillspec guard --update`"));
        assert_eq!(sandbox.contents(), before);
        guard(&sandbox, &["--update"]);
        assert!(!has_drifted(&sandbox, path));
    }
}

#[test]
fn an_update_adds_new_rules_and_rewrites_nothing_else() {
    let sandbox = project();
    sandbox.write(
        "AGENTS.md",
        "Never run `git stash`.\n\nNever run `dropdb`.\n\nNever run `hg purge`.\n",
    );
    let report = guard(&sandbox, &[]);
    let names = each(&report["guards"][0]["rules"], "name");
    let drafted = sandbox.read(CONTRACT);
    let (untested, rest) = drafted.split_once("\ntests:").unwrap();
    let edited = format!("# Ours.\n{untested}{}", &rest[rest.find("\nmetadata:").unwrap()..])
        .replace("run: [git stash]", "run: [git stash, hg shelve]  # for both")
        .replace(&format!(", {}", names[1]), "");
    sandbox.write(CONTRACT, &edited);

    sandbox.write(
        "AGENTS.md",
        "Never run `git stash`.\n\nNever run `dropdb`.\n\nRun `make lint` before committing.\n",
    );
    let report = guard(&sandbox, &["--update"]);
    let update = &report["guards"][0]["update"];
    assert_eq!(each(&update["added"], "text"), ["Run `make lint` before committing."]);
    assert_eq!(
        [each(&update["gone"], "name"), each(&update["left_out"], "name")],
        [[names[2]], [names[1]]]
    );
    let updated = sandbox.read(CONTRACT);
    let mut lines = updated.lines();
    for line in edited.lines().take_while(|line| *line != "metadata:") {
        assert!(lines.any(|new| new == line), "{line}\n{updated}");
    }
    sandbox.run(["test", CONTRACT]).ok();
    assert_eq!(guard(&sandbox, &["--update"])["guards"][0]["status"], "unchanged");
}

#[test]
fn a_record_cannot_bring_in_a_file_from_outside_the_project() {
    let sandbox = project();
    sandbox.write("~/notes.md", "Never run `dropdb`.\n");
    guard(&sandbox, &[]);
    sandbox.write(
        CONTRACT,
        sandbox.read(CONTRACT).replace("- file: AGENTS.md", "- file: ../notes.md"),
    );
    assert!(!sandbox.run(["guard", "--update", "--brief"]).ok().stdout.contains("dropdb"));
}

#[test]
fn the_stored_record_is_still_read() {
    let sandbox = sandbox!();
    sandbox.copy(&repo().join("fixtures/stored/drafted-v1"), ".");
    let prose = sandbox.read("RULES.md");
    assert!(!has_drifted(&sandbox, "."));
    sandbox.write("RULES.md", prose + "\nNever run `hg purge`.\n");
    assert!(has_drifted(&sandbox, "."));
    let report = guard(&sandbox, &["--update"]);
    assert_eq!(each(&report["guards"][0]["update"]["added"], "text"), ["Never run `hg purge`."]);
    assert_eq!(each(&report["guards"][0]["update"]["left_out"], "text"), ["Never run `dropdb`."]);
}

#[test]
#[ignore = "needs the data set"]
fn an_update_of_half_of_real_prose_has_every_rule_of_the_whole() {
    let folders = xtask::data_set().join("corpus/instructions").read_dir().unwrap().flatten();
    let files = folders.flat_map(|folder| folder.path().read_dir().into_iter().flatten().flatten());
    let files = files.filter(|file| file.file_name().to_string_lossy().ends_with(".md.txt"));
    let texts: Vec<_> = files.map(|file| std::fs::read_to_string(file.path()).unwrap()).collect();
    let sandbox = sandbox!();
    let write = |skipped: fn(&str) -> usize| {
        for (n, text) in texts.iter().enumerate() {
            let kept: String = text.split_inclusive('\n').skip(skipped(text)).collect();
            sandbox.write(&format!("{n}/SKILL.md"), kept);
        }
    };
    write(|text| text.lines().count() / 2);
    guard(&sandbox, &[]);
    write(|_| 0);
    let (updated, fresh) =
        (guard(&sandbox, &["--update"]), guard(&sandbox, &["--force", "--dry-run"]));
    assert!(each(&updated["guards"], "status").contains(&"updated"));
    for n in 0..texts.len() {
        let [updated, fresh] =
            [&updated, &fresh].map(|all| each(&all["guards"][n]["rules"], "does"));
        assert!(fresh.iter().all(|rule| updated.contains(rule)), "{updated:#?}\n{fresh:#?}");
    }
    sandbox.run(["validate", "--fail-on", "warning"]).ok();
    sandbox.run(["test", "."]).ok();
}
