//! Drafts enforceable rules from the prose of a skill or of a project's instruction files.
//!
//! A wrong denial costs far more than a missed rule, so a sentence that is in any doubt becomes a
//! [`Proposal`].

mod contract;
mod rule;

use std::path::Path;

use skillspec_parser::obligations::sentences;
use skillspec_parser::text::{SHELL_LANGUAGES, one_line};
use skillspec_parser::{Outline, Source, Span};

pub use self::contract::block_yaml;
pub use self::rule::{Action, Calls, Check, Proposal, Rule};
use crate::v2::Quote;

/// The id of a guard contract's one route.
pub const ROUTE: &str = "main";
/// The id of that route's one phase, which requires the checks.
pub const PHASE: &str = "work";

/// A text to read rules from.
#[derive(Debug, Clone)]
pub struct Prose<'a> {
    /// The path that quotes give for it, from the contract's folder.
    pub file: String,
    /// The whole file, with any frontmatter.
    pub source: &'a Source,
    /// Where bundled scripts are looked for.
    pub folder: Option<&'a Path>,
    /// Whom it speaks to, and when.
    pub kind: Kind,
}

/// What a text is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A `SKILL.md`, which holds while the skill is in use.
    Skill,
    /// A file such as `AGENTS.md`, which holds in every session of its project.
    Instructions,
}

/// What was read from some prose.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Draft {
    /// The rules that can be enforced, in the order of their sentences.
    pub rules: Vec<Rule>,
    /// The sentences that read as rules and are not enforced.
    pub proposals: Vec<Proposal>,
    /// The command lines that the prose tells the agent to run.
    pub recommended: Vec<String>,
}

/// Reads the rules of `texts`, which are to hold together.
pub fn draft(texts: &[Prose]) -> Draft {
    let mut draft = Draft::default();
    for prose in texts {
        let text = prose.source.text();
        let outline = Outline::parse(text, Span::new(0, text.len()));
        let scripts = outline.code_blocks.iter().filter(|it| SHELL_LANGUAGES.has(&it.language));
        draft.recommended.extend(scripts.flat_map(|it| it.text.lines().map(str::to_owned)));
        for span in outline.blocks.iter().flat_map(|block| sentences(text, block.span)) {
            let (file, line) = (prose.file.clone(), prose.source.line(span.start) as u32);
            draft.read(Quote { text: one_line(&text[span.range()]), file, line, instead: None });
        }
    }
    draft
}

impl Draft {
    fn read(&mut self, quote: Quote) {
        let text = quote.text.trim_end_matches('.');
        let code = |lead: &str, tail: &str| {
            let code = text.strip_prefix(lead)?.strip_suffix(tail)?;
            let is_plain = code.chars().all(|c| c.is_ascii_alphanumeric() || " -".contains(c));
            (is_plain && code.starts_with(char::is_alphabetic)).then(|| code.to_owned())
        };
        let name = |lead: &str, code: &str| {
            format!(
                "{lead}_{}",
                code.replace('-', " ").split_whitespace().collect::<Vec<_>>().join("_")
            )
        };
        let (name, action, stops) = if text == "Never push" {
            ("std.push".to_owned(), Action::Deny(Calls::default()), vec!["git push".to_owned()])
        } else if let Some(command) = code("Never run `", "`") {
            let mut calls = Calls::default();
            calls.tool.run.push(command.clone());
            (name("run", &command), Action::Deny(calls), vec![command])
        } else if let Some(command) = code("Run `", "` before committing") {
            let (name, before) = (name("check", &command), vec!["std.commit".to_owned()]);
            (name, Action::Check(Check { command, before, watch: Vec::new() }), Vec::new())
        } else {
            if text.starts_with("Never ") || text.starts_with("Do not ") {
                let reason = "it names no command, path or text that a hook can see".to_owned();
                self.proposals.push(Proposal { quote, reason, candidate: None });
            }
            return;
        };
        if self.rules.iter().all(|rule| rule.name != name) {
            self.rules.push(Rule {
                name,
                quote,
                action,
                stops,
                passes: vec!["git status".to_owned()],
            });
        }
    }
}

#[test]
fn a_draft_is_a_valid_contract() {
    let source =
        Source::from_text("Never push. Never run `git stash`.\n\nRun `make` before committing.");
    let prose = Prose { file: "SKILL.md".into(), source: &source, folder: None, kind: Kind::Skill };
    let text = draft(&[prose]).guard_contract("a", "A", "Rules of a.");
    let checked = crate::check_text(&text, Path::new("skill.spec.yml"));
    assert_eq!(checked.diagnostics, [], "{text}");
    assert_eq!(crate::run_tests(&checked.contract.unwrap()).passed(), 3);
}
