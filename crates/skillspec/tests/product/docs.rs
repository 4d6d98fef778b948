//! The docs' `console` blocks run, their `skillspec` lines elsewhere parse, and their links resolve.

use std::path::PathBuf;

use skillspec_parser::{Outline, Span};

fn pages() -> Vec<(PathBuf, Outline)> {
    let docs =
        std::fs::read_dir(xtask::repo().join("docs")).unwrap().map(|file| file.unwrap().path());
    let pages = docs
        .filter(|path| path.extension().is_some_and(|e| e == "md"))
        .chain([xtask::repo().join("README.md")]);
    let parse = |path| {
        let text = std::fs::read_to_string(&path).unwrap();
        (path, Outline::parse(&text, Span::new(0, text.len())))
    };
    pages.map(parse).collect()
}

#[test]
fn console_blocks_run() {
    for (page, outline) in pages() {
        let sandbox = xtask::sandbox!();
        sandbox.copy(&xtask::repo().join("fixtures"), "fixtures");
        let blocks = outline.code_blocks.iter().filter(|block| block.language == "console");
        let blocks: Vec<_> = blocks.map(|block| block.text.replace("\\\n", " ")).collect();
        let lines = blocks
            .iter()
            .flat_map(|block| block.lines())
            .filter_map(|line| line.strip_prefix("$ "));
        let output =
            sandbox.shell(&lines.fold("set -ex".to_owned(), |script, line| script + "\n" + line));
        assert_eq!(output.code, 0, "{}\n{}", page.display(), output.stderr);
    }
}

#[test]
fn other_command_lines_use_real_flags() {
    let sandbox = xtask::sandbox!();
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
        }
    }
}

#[test]
fn links_resolve() {
    let pages = pages();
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
