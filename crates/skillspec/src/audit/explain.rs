//! `--explain`: one rule, or all of them. The Markdown form is `docs/reference/rules.md`.

use std::fmt::Write;

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_doctor::{Basis, Rule, Severity};

use super::args::Form;
use super::terminal::severity_style;
use crate::Status;
use crate::error::CliError;
use crate::output;
use crate::output::style::BOLD;

const WIDTH: usize = 88;

/// What `doctor --explain --json` prints.
#[derive(Serialize, JsonSchema)]
pub(super) struct Rules {
    rules: Vec<Explained>,
}

#[derive(Serialize, JsonSchema)]
struct Explained {
    id: &'static str,
    group: &'static str,
    /// The usual one.
    severity: Severity,
    summary: &'static str,
    explanation: &'static str,
    help: &'static str,
    basis: Basis,
    /// The most that the rule adds to one skill's score.
    ceiling: u32,
    fixable: bool,
}

pub(super) fn find(id: &str) -> Result<&'static Rule, CliError> {
    Rule::find(id).map_err(|error| {
        let hint = error.nearest.map(|id| format!("did you mean `{id}`?"));
        CliError::new(error, hint.unwrap_or("`skillspec doctor --explain` lists the rules".into()))
    })
}

pub(super) fn run(id: Option<&str>, form: Form) -> Result<Status, CliError> {
    let one = id.map(find).transpose()?;
    let rules = if one.is_some() { one.as_slice() } else { Rule::all() };
    match (form, one) {
        (Form::Json, _) => output::json(&Rules { rules: rules.iter().map(explained).collect() }),
        (Form::Markdown, Some(rule)) => output::raw(section(rule).trim_start()),
        (Form::Markdown, None) => output::raw(page()),
        (_, Some(rule)) => print(rule),
        (_, None) => list(),
    }
    Ok(Status::Done)
}

fn explained(rule: &&Rule) -> Explained {
    let Rule { id, group, severity, summary, explanation, help, basis, ceiling, fixable, .. } =
        **rule;
    let group = group.title();
    Explained { id, group, severity, summary, explanation, help, basis, ceiling, fixable }
}

fn groups() -> impl Iterator<Item = &'static [&'static Rule]> {
    Rule::all().chunk_by(|a, b| a.group == b.group)
}

fn facts(rule: &Rule) -> [(&'static str, String); 4] {
    let penalty = match (rule.penalty, rule.ceiling) {
        (_, 0) => "none".to_owned(),
        (Some(each), most) if each == most => each.to_string(),
        (Some(each), most) => format!("{each} each, at most {most}"),
        (None, most) => format!("varies, at most {most}"),
    };
    let by_flag = if rule.fixable { "; `--fix` does it where that is safe" } else { "" };
    [
        ("Severity", rule.severity.as_str().to_owned()),
        ("Penalty", penalty),
        ("Basis", rule.basis.to_string()),
        ("Fix", format!("{}{by_flag}", rule.help)),
    ]
}

fn print(rule: &Rule) {
    outln!("{BOLD}{}{BOLD:#}\n\n{}\n", rule.id, wrap(rule.summary, 0));
    outln!("{}\n", wrap(rule.explanation, 0));
    for (name, fact) in facts(rule) {
        outln!("{BOLD}{name:<10}{BOLD:#}{}", wrap(&fact, 10));
    }
}

fn list() {
    for group in groups() {
        outln!("{BOLD}{}{BOLD:#}", group[0].group.title());
        for rule in group {
            let (style, severity) = (severity_style(rule.severity), rule.severity.as_str());
            outln!("  {:<24}{style}{severity:<9}{style:#}{}", rule.id, wrap(rule.summary, 35));
        }
        outln!();
    }
    outln!("`skillspec doctor --explain RULE` explains one.");
}

/// Breaks `text`, which starts at column `indent`, into lines that start there too.
fn wrap(text: &str, indent: usize) -> String {
    let (mut out, mut column) = (String::new(), indent);
    for word in text.split(' ') {
        let length = word.chars().count();
        if column + length >= WIDTH + indent / 3 && column > indent {
            let _ = write!(out, "\n{:indent$}", "");
            column = indent;
        } else if column > indent {
            out.push(' ');
            column += 1;
        }
        out.push_str(word);
        column += length;
    }
    out
}

fn page() -> String {
    let mut page = "# Rules\n\n\
        <!-- Generated from the rules by `cargo xtask generate`. -->\n\n\
        Every rule of [`skillspec doctor`](doctor.md). `skillspec doctor --explain RULE` prints one.\n\
        A rule's basis is a limit of a specification, a measurement with its source, or our policy.\n\n\
        | rule | severity | reported when |\n|---|---|---|\n"
        .to_owned();
    for Rule { id, severity, summary, .. } in Rule::all() {
        let _ = writeln!(page, "| [{id}](#{id}) | {} | {summary} |", severity.as_str());
    }
    for group in groups() {
        let _ = writeln!(page, "\n## {}", group[0].group.title());
        page.extend(group.iter().map(|rule| section(rule)));
    }
    page
}

fn section(rule: &Rule) -> String {
    let facts = facts(rule).map(|(name, fact)| format!("- **{name}:** {fact}\n")).concat();
    format!("\n### {}\n\n{}\n\n{}\n\n{facts}", rule.id, rule.summary, rule.explanation)
}
