//! Any bytes give a contract or diagnostics, and the way a file was saved makes no difference.

use std::path::Path;
use std::sync::LazyLock;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use skillspec_contract::{
    Code, Contract, FILE_NAME, LoadError, MAX_BYTES, Severity, check, check_text, conformance,
    diff, run_tests,
};

const PIECES: &[&str] = &[
    "",
    "\n",
    " ",
    "\t",
    ": ",
    "- ",
    "[",
    "]",
    "{",
    "}",
    ",",
    "'",
    "\"",
    "&a ",
    "*a",
    "<<: ",
    "#",
    "|",
    "? ",
    "!!str ",
    "~",
    "null",
    "---\n",
    "é",
    "\u{feff}",
    "\0",
    "-1",
    "id",
    "include: [.]",
];

static CONTRACTS: LazyLock<Vec<String>> = LazyLock::new(|| {
    conformance::embedded().unwrap().into_iter().map(|case| case.contract).collect()
});

fn answers_soundly(bytes: &[u8]) {
    let folder = tempfile::tempdir().unwrap();
    xtask::write(&folder.path().join(FILE_NAME), bytes);
    let checked = check(folder.path()).unwrap();
    let has_error = checked.diagnostics.iter().any(|found| found.severity == Severity::Error);
    assert_eq!(checked.contract.is_none(), has_error);
    for found in &checked.diagnostics {
        assert!(found.source.text().get(found.span.range()).is_some(), "{found}");
        assert!(found.line > 0 && !found.help.is_empty(), "{found}");
    }
    if let Some(contract) = checked.contract {
        assert_eq!(run_tests(&contract).results.len(), contract.tests.len());
        assert!(diff(&contract, &contract).weakenings.is_empty());
    }
}

proptest! {
    #![proptest_config(xtask::seeded!(1000))]

    #[test]
    fn any_bytes_give_diagnostics(bytes in vec(any::<u8>(), 0..200)) {
        answers_soundly(&bytes);
    }

    #[test]
    fn any_damage_to_a_contract_gives_diagnostics(
        which: Index,
        edits in vec((any::<Index>(), 0..8_usize, select(PIECES)), 1..4),
    ) {
        let mut bytes = which.get(&CONTRACTS).clone().into_bytes();
        for (at, removed, piece) in edits {
            let start = at.index(bytes.len() + 1);
            bytes.splice(start..bytes.len().min(start + removed), piece.bytes());
        }
        answers_soundly(&bytes);
    }
}

/// `text` as editors and shells save it.
fn saved_forms(text: &str) -> Vec<Vec<u8>> {
    let windows = text.replace('\n', "\r\n");
    let marked = format!("\u{feff}{windows}");
    vec![
        format!("\u{feff}{text}").into_bytes(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        text.replace('\n', "\r").into_bytes(),
        windows.into_bytes(),
    ]
}

#[test]
fn a_bom_crlf_or_utf16_reads_like_a_clean_file() {
    let folder = tempfile::tempdir().unwrap();
    let fragment = "snippets:\n  hello:\n    text: |\n      Grüße\n      公開\n";
    let read = |contract: &[u8], fragment: &[u8]| {
        xtask::write(&folder.path().join(FILE_NAME), contract);
        xtask::write(&folder.path().join("part.yml"), fragment);
        let checked = check(folder.path()).unwrap();
        (checked.contract, checked.diagnostics.iter().map(ToString::to_string).collect::<Vec<_>>())
    };
    for (say, errors) in [("hello", 0), ("helo", 1)] {
        let text = crate::with_header(
            "a",
            &format!("include: [part.yml]\nstates:\n  s: {{ say: {say} }}\n"),
        );
        let clean = read(text.as_bytes(), fragment.as_bytes());
        assert_eq!(clean.1.len(), errors);
        for (contract, fragment) in saved_forms(&text).iter().zip(saved_forms(fragment)) {
            assert_eq!(read(contract, &fragment), clean);
        }
    }
}

#[test]
fn every_error_is_reported_in_one_pass() {
    let body = "\
routes:
  - { id: ship, lable: Ship, rank: first }
  - { id: ship, label: Again }
rules:
  - { id: Rule, when: { user_says_any: go }, prefer: shpi }
";
    let checked = check_text(&crate::with_header("a", body), Path::new(FILE_NAME));
    let found = checked.diagnostics.iter().map(|d| (d.line, d.code.as_str(), d.help.as_str()));
    let found: Vec<_> =
        found.map(|(line, code, help)| (line, code, help.split(',').next().unwrap())).collect();
    assert_eq!(
        found,
        [
            (6, "unknown-field", "did you mean `label`?"),
            (6, "wrong-type", "write digits"),
            (7, "duplicate-id", "rename one"),
            (9, "invalid-id", "write `rule`"),
            (9, "wrong-type", "write it as `[go]`"),
            (9, "unknown-reference", "did you mean `ship`?"),
        ]
    );
}

#[test]
fn help_suggests_the_correct_spelling() {
    for (body, help) in [
        ("routes: [{ id: a, label: A, phases: [] }]", "move it under `execution_plan`"),
        ("routes: [{ id: a, label: A, forbid: [x] }]", "move it under `tool_boundary`"),
        ("forbid: [x]", "move it under `entry.tool_boundary`"),
        ("rules: [{ id: r, user_says_any: [x] }]", "move it under `when`"),
        ("routes:\n\t- id: a", "not tabs"),
        ("tools: { a: { write: [*.md] } }", "starts with this character"),
        ("entry:\n  prompt: Do this: now", "has `: `"),
        ("entry:\u{a0}x\nrules: []", "no-break"),
        ("```", "Markdown fence"),
        ("<<<<<<< HEAD\nrules: []", "merge conflict"),
    ] {
        let found = check_text(&crate::with_header("a", body), Path::new(FILE_NAME)).diagnostics;
        assert!(found.len() == 1 && found[0].help.contains(help), "{body}: {found:?}");
    }
}

#[test]
fn a_flood_of_errors_is_cut_short() {
    let rules: String = (0..1200).map(|n| format!("  - {{ id: r{n}, prefer: gone }}\n")).collect();
    let text = crate::with_header("a", &format!("rules:\n{rules}"));
    let diagnostics = check_text(&text, Path::new(FILE_NAME)).diagnostics;
    let last = diagnostics.last().unwrap();
    assert_eq!((diagnostics.len(), last.code), (1001, Code::OverLimit));
    assert_eq!(last.message, "200 more errors are not shown");
}

#[test]
fn a_file_past_the_size_limit_is_not_read() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(MAX_BYTES + 1).unwrap();
    assert!(matches!(Contract::load(file.path()), Err(LoadError::Unreadable { .. })));
}
