//! The forms of the report.

use crate::{project, session};

#[test]
fn every_form_names_the_call_without_its_secret_and_keeps_text_as_text() {
    let sandbox = project();
    for day in [1, 2, 4] {
        let mut transcript = session(&sandbox, &format!("day-{day}"));
        (transcript.text, transcript.day) = (String::new(), day);
        transcript.prompt("fix it").edit("src/lib.js");
        match day {
            1 => transcript.shell("sh test.sh", 0),
            2 => transcript.shell("GH_TOKEN=hunter2 git push origin '<b>|x\u{1b}[2J'", 0),
            _ => &mut transcript,
        }
        .save(&sandbox.home());
    }
    let text = sandbox.run(["trace", "review"]).exits(1);
    insta::assert_snapshot!(sandbox.transcript(&text));
    for form in ["--json", "--markdown", "--html"] {
        let page = sandbox.run(["trace", "review", form]).exits(1).stdout;
        assert!(
            page.contains("git push origin")
                && !page.contains("hunter2")
                && !page.contains('\u{1b}'),
            "{page}"
        );
        assert!(form == "--json" || !page.contains("<b>|"), "{page}");
    }
    let page = sandbox.run(["trace", "review", "--html"]).stdout;
    assert!(
        page.contains("2026-12-02: 1 broke a rule, 0 unproven")
            && page.contains("2026-12-03: 0 broke")
    );

    let recent = xtask::run(
        sandbox
            .command(["trace", "review", "--days", "1"])
            .env("SKILLSPEC_NOW_MS", "1796400000000"),
    );
    assert!(recent.exits(3).stdout.starts_with("1 session: 0 broke a rule, 1 unproven"));
}

#[test]
fn a_project_without_sessions_or_rules_is_told_so() {
    let sandbox = xtask::sandbox!();
    assert!(
        sandbox
            .run(["trace", "review"])
            .ok()
            .stdout
            .starts_with("No session of this project was found")
    );
    session(&sandbox, "a").shell("git push", 0).save(&sandbox.home());
    assert!(sandbox.run(["trace", "review"]).ok().stdout.starts_with("1 session, and no rule"));
}
