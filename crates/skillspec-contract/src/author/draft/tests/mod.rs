//! Drafts from short texts, and from any text at all.

use std::path::Path;

use proptest::prelude::*;
use skillspec_parser::Source;

use super::{Action, Draft, Kind, PHASE, Prose, Rule, banned_text, draft, effects};
use crate::boundary::{Call, Effect, Place, Policy};
use crate::load::Contract;

const CASES: &str = include_str!("cases.txt");

fn cases() -> impl Iterator<Item = (&'static str, &'static str)> {
    CASES
        .lines()
        .filter_map(|line| line.split_once(" => "))
        .filter(|(text, _)| !text.starts_with("# "))
}

fn drafted_in(text: &str, folder: Option<&Path>) -> Draft {
    let kind = if text.starts_with("skill: ") { Kind::Skill } else { Kind::Instructions };
    let source = Source::from_text(text.trim_start_matches("skill: ").replace("\\n", "\n"));
    draft(&[Prose { file: "RULES.md".into(), source: &source, folder, kind }])
}

fn drafted(text: &str) -> Draft {
    drafted_in(text, None)
}

/// The draft's contract, which must be valid and pass its own tests.
fn contract(draft: &Draft) -> Contract {
    let text = draft.guard_contract("a", "A", "Rules of a.");
    let checked = crate::check_text(&text, Path::new(crate::FILE_NAME));
    assert!(checked.contract.is_some(), "{:?}\n{text}", checked.diagnostics);
    assert!(
        draft.rules.is_empty() || checked.diagnostics.is_empty(),
        "{:?}\n{text}",
        checked.diagnostics
    );
    let contract = checked.contract.unwrap();
    let report = crate::run_tests(&contract);
    assert!(report.ok() && report.passed() == draft.rules.len(), "{:?}\n{text}", report.results);
    contract
}

fn effect(text: &str, line: &str) -> Effect {
    let contract = contract(&drafted(text));
    let policy = Policy::new(&contract, &contract.decide(""), Some(PHASE));
    policy.judge(&Call::Run(line.to_owned()), &Place::default()).effect
}

#[test]
fn each_case_is_drafted_as_listed() {
    let mut wrong = Vec::new();
    for (text, expected) in cases() {
        let draft = drafted(text);
        contract(&draft);
        let mark = |rule: &Rule| if matches!(rule.action, Action::Ask(_)) { "?" } else { "" };
        let bound = draft.rules.iter().map(|rule| format!("{}{}", mark(rule), rule.name));
        let proposed = draft
            .proposals
            .iter()
            .filter_map(|it| Some(format!("~{}", it.candidate.as_ref()?.name)));
        let found = bound.chain(proposed).collect::<Vec<_>>().join(" ");
        if found != expected.trim_start_matches('-') {
            let reasons: Vec<_> = draft.proposals.iter().map(|it| &it.reason).collect();
            wrong.push(format!("{text} => {found} {reasons:?}"));
        }
    }
    assert!(cases().count() > 100 && wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn a_rule_stops_what_it_names_and_nothing_near_it() {
    for (text, stopped, passed) in [
        ("Do not call `pytest` directly; use `uv run pytest`.", "pytest -x", "uv run pytest -x"),
        ("Never run `cargo test`. Use `cargo test -p <crate>`.", "cargo test", "cargo test -p a"),
        ("Always run `cargo test` with `--locked`.", "cargo test a", "cargo test --locked a"),
        ("Do not run `scripts/reset.py`.", "python3 /a/scripts/reset.py", "cat scripts/reset.py"),
        ("Do not force push to main.", "git push -f origin HEAD:main", "git push -f origin a"),
        ("Do not add dependencies.", "npm install left-pad", "npm install"),
        ("Never edit `go.sum` by hand.", "sed -i s/a/b/ a/go.sum", "go mod tidy"),
        ("Never commit `.env`.", "git add a/.env", "git add .env.example"),
        ("Do not delete `data/`.", "rm -r data", "echo a > data/b"),
        ("Never use `any`.", "echo 'f(a: any)' > a.ts", "echo 'Promise.any(a) // any' > a.ts"),
        ("Never use `[Ignore]`.", "echo '[Ignore(1)]' > a.cs", "echo '[IgnoreCase]' > a.cs"),
        (
            "skill: This skill is read-only, and produces a report.",
            "echo a > a.js",
            "echo a > a.md",
        ),
        ("Use `bin/rails`, not `rails`.", "rails test", "./bin/rails test"),
        ("No blanket `# noqa`.", "echo 'a # noqa' > a.py", "echo 'a # noqa: E501' > a.py"),
        ("Never use `fit()`.", "echo 'fit(a)' > a.js", "echo 'profit(a)' > a.js"),
        ("Never use `a.dump()`.", "echo 'a.dump(b)' > a.js", "echo 'a.dump()' > a.md"),
        (
            "In tests, never use `a.dump()`.",
            "echo 'a.dump()' > tests/a.js",
            "echo 'a.dump()' > a.js",
        ),
        (
            "Never use `a.dump()` except in tests.",
            "echo 'a.dump()' > a.js",
            "echo 'a.dump()' > a.test.js",
        ),
        ("skill: Only create `.tour` files.", "echo a > README.md", "echo a > a/b.tour"),
    ] {
        assert_eq!(
            (effect(text, stopped), effect(text, passed)),
            (Effect::Deny, Effect::Pass),
            "{text}"
        );
    }
}

#[test]
fn a_quote_has_the_sentence_its_line_and_what_to_do_instead() {
    let draft =
        drafted("---\nname: a\n---\n\nHello. Never run\n`npm ci` — use **`pnpm install`**.");
    let quote = &draft.rules[0].quote;
    assert_eq!((&*quote.text, quote.line), ("Never run `npm ci` — use **`pnpm install`**.", 5));
    assert_eq!(quote.instead.as_deref(), Some("use `pnpm install`"));
    let draft = drafted("Use pnpm, not npm.");
    assert_eq!(draft.rules[0].quote.instead.as_deref(), Some("Use pnpm"));
}

#[test]
fn a_proposal_says_why_it_is_one() {
    let draft = drafted("Never guess.\n\nNever run `make`.\n\n```sh\nmake all\n```");
    let reasons: Vec<_> = draft.proposals.iter().map(|it| (it.quote.line, &*it.reason)).collect();
    assert_eq!(reasons, [(1, super::limits::UNSEEN), (3, "it would stop the command on line 6")]);
    assert_eq!(draft.recommended, ["make all"]);
}

#[test]
fn a_check_has_its_occasion_and_its_files() {
    let check = |draft: Draft| match &draft.rules[0].action {
        Action::Check(check) => format!("{} {:?} {:?}", check.command, check.before, check.watch),
        other => panic!("{other:?}"),
    };
    assert_eq!(check(drafted("Run `make lint` before you push.")), r#"make lint ["std.push"] []"#);
    assert_eq!(
        check(drafted("After editing `api/`, run `make gen`.")),
        r#"make gen [] ["api/**"]"#
    );
    assert_eq!(check(drafted("Run the tests before committing.")), r#"${test} ["std.commit"] []"#);

    assert_eq!(check(drafted("skill: Run `sh test.sh` before finishing.")), "sh test.sh [] []");

    let project = tempfile::tempdir().unwrap();
    xtask::write(&project.path().join("scripts/lint.sh"), "");
    let text = "skill: Run `scripts/lint.sh` before finishing.";
    let skill = project.path().join(".claude/skills/a");
    assert_eq!(check(drafted_in(text, Some(&skill))), "scripts/lint.sh [] []");

    let text = "skill: Run `cargo test` before finishing.";
    assert_eq!(check(drafted_in(text, Some(&skill))), r#"cargo test [] ["**/*.rs"]"#);
    xtask::write(&project.path().join("Cargo.toml"), "");
    assert_eq!(check(drafted_in(text, Some(&skill))), "cargo test [] []");

    let folder = tempfile::tempdir().unwrap();
    let text = "skill: Always run `python scripts/validate.py --strict` when you are done.";
    assert_eq!(
        drafted_in(text, Some(folder.path())).proposals[0].reason,
        "the skill does not ship the script"
    );
    xtask::write(&folder.path().join("scripts/validate.py"), "");
    assert_eq!(
        check(drafted_in(text, Some(folder.path()))),
        "python ${skill}/scripts/validate.py --strict [] []"
    );
    let text = "skill: Run `python scripts/validate.py`; it must exit 0.";
    assert_eq!(
        check(drafted_in(text, Some(folder.path()))),
        "python ${skill}/scripts/validate.py [] []"
    );
}

#[test]
fn a_sentence_in_a_block_quote_is_quoted_without_its_marks() {
    let draft = drafted("> Never run\n> `git stash`.");
    assert_eq!(draft.rules[0].quote.text, "Never run `git stash`.");
}

#[test]
fn a_bare_verb_that_may_not_be_about_software_is_listed() {
    let draft = drafted("skill: Write the blog post. Never publish.");
    assert_eq!((draft.rules.len(), &*draft.proposals[0].quote.text), (0, "Never publish."));
}

#[test]
fn a_rule_in_another_language_is_listed_as_unread() {
    let draft =
        drafted("Das Team liest jeden Morgen alle Änderungen. Führe niemals `git push` aus.");
    let proposals: Vec<_> =
        draft.proposals.iter().map(|it| (&*it.quote.text, &*it.reason)).collect();
    assert_eq!(proposals, [("Führe niemals `git push` aus.", super::limits::NOT_ENGLISH)]);
    assert_eq!(draft.rules, []);
}

#[test]
fn every_effect_stops_its_example_and_passes_the_other() {
    for mut target in effects::all() {
        if !target.calls.content.is_empty() {
            banned_text::place(&mut target, &Default::default(), "");
        }
        let (name, stops, passes) = (target.name, target.stops, target.passes);
        let quote = drafted("Never push.").rules.remove(0).quote;
        let rules = vec![Rule { name, quote, action: Action::Deny(target.calls), stops, passes }];
        contract(&Draft { rules, ..Draft::default() });
    }
}

#[test]
fn a_huge_text_gives_a_bounded_draft() {
    let lines: String = (0..300).map(|n| format!("- Never run `make a{n}`.\n")).collect();
    let draft = drafted(&(lines + &"never (`a`, ".repeat(20_000)));
    assert_eq!((draft.rules.len(), draft.proposals.len()), (super::MAX_RULES, 100));
}

proptest! {
    #![proptest_config(xtask::seeded!(400))]

    #[test]
    fn any_mix_of_the_cases_gives_a_valid_contract(
        pieces in prop::collection::vec((any::<prop::sample::Index>(), 0..4usize, 1..12usize, "[ \n,:(é’`|*]{0,2}"), 1..6),
    ) {
        let texts: Vec<_> = cases().map(|(text, _)| text).collect();
        let piece = |(case, skip, take, joint): &(prop::sample::Index, usize, usize, String)| {
            let words: Vec<_> = case.get(&texts).split(' ').skip(skip / 3).take(*take).collect();
            format!("{}{joint} ", words.join(" "))
        };
        contract(&drafted(&pieces.iter().map(piece).collect::<String>()));
    }
}
