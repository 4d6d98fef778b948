//! `skillspec query`, `skillspec refs` and `skillspec sensemake`.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
use skillspec_contract::navigate::{self, Edge, Part, References, Section, Target, View};
use skillspec_contract::{Contract, ContractId, to_yaml};
use skillspec_parser::files;

use super::joined;
use super::spec_arg::SpecArg;
use crate::env::Env;
use crate::error::CliError;
use crate::output;
use crate::output::style::{BOLD, DIM};
use crate::{Status, escape};

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Detail {
    /// Only ids and the names of fields
    Index,
    /// The fields that the contract states
    Summary,
    /// Every field, empty ones included
    Full,
}

impl From<Detail> for View {
    fn from(detail: Detail) -> Self {
        match detail {
            Detail::Index => Self::Index,
            Detail::Summary => Self::Summary,
            Detail::Full => Self::Full,
        }
    }
}

#[derive(clap::Args)]
#[command(allow_missing_positional = true)]
pub(crate) struct Args {
    #[command(flatten)]
    spec: SpecArg,
    /// A section (`routes`), an item (`rule:ID`) or a field (`command:ID.requires`)
    handle: String,
    /// How much to show
    #[arg(long, default_value = "summary")]
    view: Detail,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub(crate) struct OverviewArgs {
    #[command(flatten)]
    spec: SpecArg,
    /// How much to show
    #[arg(long, default_value = "index")]
    view: Detail,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize, JsonSchema)]
struct Subject {
    spec_id: ContractId,
    spec_path: String,
    view: View,
}

impl Subject {
    fn new(contract: &Contract, view: Detail) -> Self {
        Self {
            spec_id: contract.id.clone(),
            spec_path: files::slashed(contract.path()),
            view: view.into(),
        }
    }

    fn command(&self, verb: &str, rest: &str) -> String {
        format!("skillspec {verb} {} {rest}", escape::shell(&self.spec_path))
    }
}

/// One part of a contract.
#[derive(Serialize, JsonSchema)]
pub(super) struct Queried {
    #[serde(flatten)]
    subject: Subject,
    handle: String,
    target: Target,
    value: Value,
    /// Commands that show more.
    query_hints: Vec<String>,
}

pub(super) fn query(args: &Args, env: &Env) -> Result<Status, CliError> {
    let contract = args.spec.load(env)?;
    let Part { target, value, brief } = navigate::query(&contract, &args.handle, args.view.into())?;
    if args.json {
        let subject = Subject::new(&contract, args.view);
        let item = target.id.iter().map(|id| format!("{}:{id}", target.kind));
        let query_hints =
            item.map(|handle| subject.command("refs", &escape::shell(&handle))).collect();
        output::json(&Queried { subject, handle: args.handle.clone(), target, value, query_hints });
    } else {
        out!("{}", escape::terminal(&to_yaml(&brief)));
    }
    Ok(Status::Done)
}

/// The references from and to one item.
#[derive(Serialize, JsonSchema)]
pub(super) struct Referenced {
    #[serde(flatten)]
    subject: Subject,
    handle: String,
    #[serde(flatten)]
    references: References,
    /// Commands that show the items that it names.
    query_hints: Vec<String>,
}

pub(super) fn refs(args: &Args, env: &Env) -> Result<Status, CliError> {
    let contract = args.spec.load(env)?;
    let references = navigate::references(&contract, &args.handle)?;
    if args.json {
        let subject = Subject::new(&contract, args.view);
        let declared = references.outgoing.iter().filter(|edge| {
            !["tool", "forbid", "requirement", "skill", "file"].contains(&edge.kind.as_str())
        });
        let handles =
            declared.flat_map(|edge| edge.ids.iter().map(|id| format!("{}:{id}", edge.kind)));
        let query_hints =
            handles.map(|handle| subject.command("query", &escape::shell(&handle))).collect();
        output::json(&Referenced { subject, handle: args.handle.clone(), references, query_hints });
        return Ok(Status::Done);
    }
    for (title, edges) in [("names", &references.outgoing), ("is named by", &references.incoming)] {
        outln!(
            "{} {title}{}",
            escape::line(&args.handle),
            if edges.is_empty() { " nothing" } else { ":" }
        );
        for Edge { field, kind, ids } in edges {
            outln!(
                "  {} {DIM}({}){DIM:#}",
                joined(ids.iter().map(|id| format!("{kind}:{id}")), ", "),
                escape::line(field)
            );
        }
    }
    Ok(Status::Done)
}

/// A contract's sections.
#[derive(Serialize, JsonSchema)]
pub(super) struct Overview {
    #[serde(flatten)]
    subject: Subject,
    title: String,
    sections: Vec<Section>,
    /// Commands to go on with.
    navigation: Vec<Next>,
    /// How to read no more of the contract than a task needs.
    escalation: [&'static str; 2],
}

#[derive(Serialize, JsonSchema)]
struct Next {
    intent: &'static str,
    command: String,
}

impl Overview {
    pub(super) fn new(contract: &Contract, view: Detail) -> Self {
        let subject = Subject::new(contract, view);
        let navigation = [
            ("read one item", "query", "route:ID"),
            ("follow its references", "refs", "route:ID"),
            ("start a run", "run-loop", "--input 'TASK' --guide agent"),
        ];
        let navigation = navigation
            .map(|(intent, verb, rest)| Next { intent, command: subject.command(verb, rest) });
        Self {
            title: contract.title.clone(),
            sections: navigate::overview(contract, subject.view),
            navigation: navigation.into(),
            escalation: [
                "Start a run first: each gate carries what its phase needs.",
                "Query one item when a gate names it, and use the full view last.",
            ],
            subject,
        }
    }
}

pub(super) fn overview(args: &OverviewArgs, env: &Env) -> Result<Status, CliError> {
    let contract = args.spec.load(env)?;
    let overview = Overview::new(&contract, args.view);
    if args.json {
        output::json(&overview);
        return Ok(Status::Done);
    }
    let Overview { sections, navigation, .. } = overview;
    outln!("{BOLD}{}{BOLD:#} ({})", escape::line(&contract.title), contract.id);
    for Section { name, role, count, ids, items } in sections.into_iter().filter(|s| s.count > 0) {
        outln!("\n{BOLD}{name}{BOLD:#} ({count}): {role}");
        match items {
            Some(items) => out!("{}", escape::terminal(&to_yaml(&items.into()))),
            None => outln!("  {}", joined(ids, ", ")),
        }
    }
    outln!();
    navigation
        .iter()
        .for_each(|next| outln!("To {}: {}", next.intent, escape::line(&next.command)));
    Ok(Status::Done)
}
