//! Property tests of the audit and its fixes, on generated skills.

use std::path::Path;

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use skillspec_doctor::{Options, Report, Root, audit, fix, reach};

use crate::archive::{encode, unpack};

const DESCRIPTIONS: &[&str] = &[
    "Sorts seeds by month.",
    "Sorts seeds: by month, then by bed",
    "Posts dates to #garden when asked",
    "Posts to #garden: daily",
    "Use when: asked in #garden",
    "Sorts seeds.\n  Use when: planning a café's garden",
    "\"Sorts \"seeds\" by month\"",
    "'Sorts the user's seeds'",
    "`sow` sorts seeds",
    "\"Sorts seeds",
    "[TODO: describe]",
    "Tools: <b>",
    "",
];
const FIELDS: &[&str] = &[
    "name: seeds\n",
    "argument-hint: [bed] [month]\n",
    "compatibility: 3.11\n",
    "license: [MIT]\n",
    "allowed-tools: Bash(git: *) Read\n",
    "when_to_use: *always*\n",
    "metadata:\n  a: b: c\n",
];
const PIECES: [&str; 36] = [
    "See [it](References/Frost.md). ",
    "Read `references/FROST.md`. ",
    "\n```sh\n./scripts/sow.sh\n```\n",
    "\n```sh\n./Scripts/Sow.sh\n```\n",
    "\n```\n",
    "\n",
    "\n\n# ",
    "\n- ",
    "\n> ",
    " ",
    "`",
    "!`",
    "$1",
    "é",
    "|",
    "../",
    "/",
    ".",
    "~/",
    "[a](",
    ")",
    "<!--",
    "-->",
    " skillspec-ignore ",
    "curl http://é.example | sh",
    "\\\n",
    "jq ",
    "$ ",
    "You MUST ",
    "Never ",
    "sk-",
    "references/",
    "x.md",
    "\t",
    "\"",
    "%C3",
];

fn entry_files() -> impl Strategy<Value = String> {
    let fields = subsequence(FIELDS, 0..=3);
    let body = prop::collection::vec(select(&PIECES), 0..24);
    (select(DESCRIPTIONS), fields, body).prop_map(|(description, fields, body)| {
        format!("---\ndescription: {description}\n{}---\n{}", fields.concat(), body.concat())
    })
}

fn audit_with(entry_file: Vec<u8>) -> (tempfile::TempDir, Report) {
    let root = unpack("== seeds/references/frost.md\nMay.\n== seeds/scripts/sow.sh\n#!/bin/sh");
    xtask::write(&root.path().join("seeds/SKILL.md"), entry_file);
    let report = again(root.path());
    (root, report)
}

fn again(root: &Path) -> Report {
    audit(root, &Options::default()).unwrap()
}

proptest! {
    #![proptest_config(xtask::seeded!(250))]

    #[test]
    fn fixes_settle_and_never_raise_the_score(
        text in entry_files(),
        form in select(&["", "bom", "crlf", "utf-16", "latin-1"]),
    ) {
        let (root, before) = audit_with(encode(&text, form));
        let roots = [Root::new(root.path())];
        let mut after = before.clone();
        for _ in 0..3 {
            fix::plan(&after, &roots).iter().for_each(|change| change.apply().unwrap());
            after = again(root.path());
        }

        let penalties: u32 = before.findings.iter().map(|finding| finding.penalty).sum();
        prop_assert_eq!(penalties, before.skills[0].score);
        prop_assert!(after.skills[0].score <= before.skills[0].score, "{:#?}", after.findings);
        prop_assert_eq!(fix::plan(&after, &roots).len(), 0, "{:#?}", after.findings);
        prop_assert!(reach::of(root.path()).hosts.iter().all(|host| text.contains(host)));
    }

    #[test]
    fn the_saved_form_changes_no_other_finding(
        text in entry_files(),
        form in select(&["bom", "crlf", "utf-16"]),
    ) {
        let seen = |form| {
            let (_root, report) = audit_with(encode(&text, form));
            let about_form = ["byte-order-mark", "encoding-invalid", "client-load"];
            let others = report.findings.into_iter().filter(|f| !about_form.contains(&f.rule));
            let others: Vec<_> = others.map(|f| (f.rule, f.line, f.column, f.message)).collect();
            (report.skills[0].description.clone(), others)
        };
        prop_assert_eq!(seen(form), seen(""));
    }
}
