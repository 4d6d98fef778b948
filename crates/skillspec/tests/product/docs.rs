//! The docs' `console` blocks show the real output, their other `skillspec` lines parse, and their
//! links resolve.

use std::path::PathBuf;

use skillspec_parser::{Outline, Span};

fn pages() -> Vec<(PathBuf, Outline)> {
    let docs = walkdir::WalkDir::new(xtask::repo().join("docs")).sort_by_file_name();
    let docs = docs.into_iter().map(|file| file.unwrap().into_path());
    let pages = docs
        .filter(|path| path.extension().is_some_and(|e| e == "md"))
        .chain([xtask::repo().join("README.md")]);
    let parse = |path| {
        let text = std::fs::read_to_string(&path).unwrap();
        (path, Outline::parse(&text, Span::new(0, text.len())))
    };
    pages.map(parse).collect()
}

/// A line of a `console` block that starts with `$ `, and the output that the page shows for it.
struct Example {
    command: String,
    shown: String,
}

fn examples(block: &str) -> Vec<Example> {
    let mut examples: Vec<Example> = Vec::new();
    for line in block.replace("\\\n", " ").lines() {
        match line.strip_prefix("$ ") {
            Some(command) => examples.push(Example { command: command.into(), shown: "".into() }),
            None => {
                let example = examples.last_mut().expect("a `console` block starts with `$ `");
                example.shown += &format!("{line}\n");
            }
        }
    }
    examples
}

/// Whether `printed` is the output that a page shows. In `shown`, `…` on a line of its own stands
/// for any number of lines, and within a line for any part of that line.
fn is_shown(shown: &str, printed: &str) -> bool {
    let line_pattern = |line: &str| match line {
        "…" => "(.*\n)*".to_owned(),
        _ => regex::escape(line).replace('…', ".*") + "\n",
    };
    let pattern: String = shown.lines().map(line_pattern).collect();
    let printed: String = printed.lines().map(|line| format!("{line}\n")).collect();
    regex::Regex::new(&format!("^{pattern}$")).unwrap().is_match(&printed)
}

/// Runs a page's examples in one shell, and describes each that the page gets wrong. A command
/// must succeed, unless it ends in `|| true`: then it must fail.
fn wrong_examples(examples: &[Example]) -> Vec<String> {
    let sandbox = xtask::sandbox!();
    sandbox.copy(&xtask::repo().join("fixtures"), "fixtures");
    // After each command, the script prints its exit code between two NUL bytes.
    let mut script = "exec 2>&1\n".to_owned();
    for Example { command, .. } in examples {
        script += &format!("{}\nprintf '\\0%s\\0' $?\n", command.trim_end_matches("|| true"));
    }
    let output = sandbox.shell(&script).ok().stdout;
    let output = output.replace(sandbox.home().to_str().unwrap(), "/home/user");
    let parts: Vec<&str> = output.split_terminator('\0').collect();
    assert_eq!(parts.len(), 2 * examples.len(), "the shell stopped early:\n{output}");

    let mut wrong = Vec::new();
    for (Example { command, shown }, [printed, code]) in examples.iter().zip(parts.as_chunks().0) {
        if (*code != "0") != command.ends_with("|| true") || !is_shown(shown, printed) {
            wrong
                .push(format!("$ {command}\n{shown}--- but it exits {code} and prints\n{printed}"));
        }
    }
    wrong
}

#[test]
fn console_blocks_show_the_real_output() {
    let (mut commands, mut report) = (0, String::new());
    for (page, outline) in pages() {
        let blocks = outline.code_blocks.iter().filter(|block| block.language == "console");
        let examples: Vec<_> = blocks.flat_map(|block| examples(&block.text)).collect();
        commands += examples.len();
        for wrong in wrong_examples(&examples) {
            report += &format!("\n=== {} shows\n{wrong}", page.display());
        }
    }
    assert!(commands > 0, "no page has a `console` block");
    assert!(report.is_empty(), "{report}");
}

#[test]
fn a_wrong_console_block_is_noticed() {
    let is_right = |block| wrong_examples(&examples(block)).is_empty();
    assert!(is_right("$ seq 8 12\n8\n…\n1…\n$ echo oops >&2; false || true\noops"));
    for block in [
        "$ echo one\ntwo",
        "$ echo one",
        "$ seq 3\n1\n2",
        "$ seq 3\n1…3",
        "$ false",
        "$ true || true",
        "$ echo one; false || true\ntwo",
    ] {
        assert!(!is_right(block), "{block}");
    }
}

#[test]
fn other_command_lines_use_real_flags() {
    let (sandbox, mut checked) = (xtask::sandbox!(), 0);
    for (page, outline) in pages() {
        let blocks = outline.code_blocks.iter().filter(|block| block.language == "sh");
        for line in blocks
            .flat_map(|block| block.text.lines())
            .filter_map(|line| line.strip_prefix("skillspec "))
        {
            let words = shlex::split(line).unwrap_or_default();
            let own = words
                .iter()
                .map(String::as_str)
                .take_while(|word| !["|", ">", "&&", "--", "<"].contains(word));
            // The parser rejects an unknown command or flag before it reaches `--help`.
            let output = sandbox.run(own.chain(["--help"]));
            assert_eq!(output.code, 0, "{}: {line}\n{output}", page.display());
            checked += 1;
        }
    }
    assert!(checked > 0, "no `sh` block has a `skillspec` line");
}

#[test]
fn links_resolve() {
    let pages = pages();
    assert!(pages.iter().any(|(_, outline)| !outline.links.is_empty()));
    for (page, outline) in &pages {
        for link in outline.links.iter().filter(|link| !link.target.contains("://")) {
            let (file, anchor) = link.target.split_once('#').unwrap_or((&link.target, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let target = skillspec_parser::files::normalize(&target);
            let has_anchor = |(path, outline): &(PathBuf, Outline)| {
                *path == target && outline.headings.iter().any(|h| h.slug == anchor)
            };
            assert!(
                target.exists() && (anchor.is_empty() || pages.iter().any(has_anchor)),
                "{}: {}",
                page.display(),
                link.target
            );
        }
    }
}
