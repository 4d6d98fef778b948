//! `skillspec catalog`.

use std::fmt::Write;

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_index::listing::{self, Listing};
use skillspec_parser::files::slashed;

use super::source::Source;
use crate::env::Env;
use crate::error::CliError;
use crate::output::{self, Document};
use crate::{Status, escape};

/// List the skills for any agent's system prompt
///
/// The default is an <available_skills> element. The same skills always give the same bytes.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  skillspec catalog\n  skillspec catalog --markdown --no-paths --budget 2000"
)]
pub(crate) struct Args {
    /// Print a Markdown list
    #[arg(long)]
    markdown: bool,
    /// Print one JSON document
    #[arg(long, conflicts_with = "markdown")]
    json: bool,
    /// Leave out where each skill is, for an agent that uses `load`
    #[arg(long)]
    no_paths: bool,
    /// Stay within this many o200k tokens: shorten descriptions, then drop them, then skills
    #[arg(long, value_name = "TOKENS")]
    budget: Option<usize>,
    #[command(flatten)]
    source: Source,
}

/// The skills that an agent may choose from.
#[derive(Serialize, JsonSchema)]
pub(super) struct Report {
    skills: Vec<Listed>,
    /// The number that the budget had no room for.
    omitted: usize,
}

#[derive(Serialize, JsonSchema)]
struct Listed {
    /// What `load` takes.
    name: String,
    /// Absent if the budget had no room for descriptions.
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<String>,
    /// Its `SKILL.md`; absent with `--no-paths`.
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<String>,
}

pub(super) fn run(args: &Args, env: &Env) -> Result<Status, CliError> {
    let entries = env.open_index(&args.source.skills())?.entries()?;
    let format = if args.json {
        json
    } else if args.markdown {
        markdown
    } else {
        xml
    };
    let render = |listing: &Listing<'_>| {
        let skills = listing.skills.iter().map(|(entry, description)| Listed {
            name: entry.id.clone(),
            description: Some(description.clone()).filter(|text| !text.is_empty()),
            path: (!args.no_paths).then(|| slashed(&entry.path)),
        });
        format(&Report { skills: skills.collect(), omitted: listing.omitted })
    };
    let too_small =
        || CliError::new("not even an empty listing fits", "raise --budget to 50 or more");
    output::raw(listing::fit(&entries, args.budget, render).ok_or_else(too_small)?);
    Ok(Status::Done)
}

fn more(omitted: usize) -> String {
    format!("{omitted} more: find them with `skillspec route --query TEXT`")
}

fn xml(report: &Report) -> String {
    let mut text = String::from("<available_skills>\n");
    for Listed { name, description, path } in &report.skills {
        text.push_str("<skill>");
        let fields = [
            ("name", Some(name)),
            ("description", description.as_ref()),
            ("location", path.as_ref()),
        ];
        for (tag, value) in fields.into_iter().filter_map(|(tag, value)| Some((tag, value?))) {
            let value = escape::line(value).replace('&', "&amp;").replace('<', "&lt;");
            let value = value.replace('>', "&gt;").replace(['\u{fffe}', '\u{ffff}'], "");
            let _ = write!(text, "<{tag}>{value}</{tag}>");
        }
        text.push_str("</skill>\n");
    }
    if report.omitted > 0 {
        let _ = writeln!(text, "<omitted>{}</omitted>", more(report.omitted));
    }
    text + "</available_skills>\n"
}

fn markdown(report: &Report) -> String {
    let mut text = String::new();
    for Listed { name, description, path } in &report.skills {
        let part = |before: &str, value: &Option<String>, after: &str| {
            value.as_ref().map(|value| format!("{before}{}{after}", escape::markdown(value)))
        };
        let rest = [part(": ", description, ""), part(" (file: ", path, ")")];
        let rest: String = rest.into_iter().flatten().collect();
        let _ = writeln!(text, "- {}{rest}", escape::markdown(name));
    }
    if report.omitted > 0 {
        let _ = writeln!(text, "\n{}.", more(report.omitted));
    }
    text
}

/// On one line, because it is written for a prompt and counted against the budget.
fn json(report: &Report) -> String {
    let Report { skills, omitted } = report;
    let document =
        serde_json::json!({"schema": Report::SCHEMA, "skills": skills, "omitted": omitted});
    format!("{document}\n")
}
