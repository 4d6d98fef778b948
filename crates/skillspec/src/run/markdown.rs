//! The verdict on a run as Markdown, to paste into a pull request.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use skillspec_align::{Kind, Obligation, Report, Status};

use super::completion;
use crate::escape::{markdown as text, markdown_with_code as prose};
use crate::output::count;

/// A comment holds 65,536 characters, so only this many changed files are listed.
const MAX_FILES: usize = 100;

pub(super) fn verdict(report: &Report) -> String {
    let mut page = String::new();
    write_verdict(&mut page, report).expect("a string takes any text");
    page
}

fn write_verdict(out: &mut String, report: &Report) -> fmt::Result {
    writeln!(out, "## skillspec: {}\n", report.status)?;
    writeln!(out, "{}. {}.", text(&completion::result(report)), completion::grades(report))?;
    let told = |check: &&skillspec_align::Check| {
        check.status != Status::Pass || check.id == "commit_files"
    };
    list(
        out,
        "Checks of the record",
        report
            .checks
            .iter()
            .filter(told)
            .map(|check| format!("**{}**: {}", check.status, prose(&check.message))),
    )?;

    writeln!(out, "\n| what the contract asks | result | evidence |\n|---|---|---|")?;
    // A phase and a route only sum up the rows above them, unless they are what is missing.
    let rows = report
        .obligations
        .iter()
        .filter(|one| one.status != Status::Pass || !is_summary(one, report));
    for one in rows {
        let grade = one.grade.map(|grade| format!(", {grade}")).unwrap_or_default();
        writeln!(out, "| {} | {}{grade} | {} |", demand(one), one.status, prose(&one.message))?;
    }

    if let Some(files) = &report.changed_files {
        let more = (files.len() > MAX_FILES)
            .then(|| format!("and {}", count(files.len() - MAX_FILES, "other file")));
        let none = files.is_empty().then(|| "none".to_owned());
        list(
            out,
            "Changed files",
            files.iter().take(MAX_FILES).map(|path| text(path)).chain(more).chain(none),
        )?;
    }
    let mut denied = BTreeMap::<_, usize>::new();
    report
        .denied_calls
        .iter()
        .for_each(|call| *denied.entry((&call.forbid, &call.quote, &call.phase)).or_default() += 1);
    let denied = denied.into_iter().map(|((forbid, quote, phase), times)| {
        let described =
            report.obligations.iter().find(|one| one.kind == Kind::Forbid && one.id == *forbid);
        let described = described.and_then(|one| one.description.as_ref());
        let what = quote.as_ref().or(described).unwrap_or(forbid);
        let phase = phase
            .as_ref()
            .map(|phase| format!(" in the phase {}", text(phase)))
            .unwrap_or_default();
        format!("{}: {}{phase}", prose(what), count(times, "call"))
    });
    list(out, "Denied calls", denied)?;
    list(out, "Notes", report.notes.iter().map(|note| prose(note)))?;
    writeln!(
        out,
        "\n`verified`: skillspec checked it. `observed`: a hook saw it. `claimed`: the agent says so."
    )
}

fn is_summary(one: &Obligation, report: &Report) -> bool {
    let has_needs = report.obligations.iter().any(|need| need.phase.as_ref() == Some(&one.id));
    let has_phases = report.obligations.iter().any(|other| other.kind == Kind::Phase);
    (one.kind == Kind::Phase && has_needs) || (one.kind == Kind::Route && has_phases)
}

fn demand(one: &Obligation) -> String {
    let words = prose(one.description.as_ref().unwrap_or(&one.id));
    if one.kind == Kind::Forbid { format!("Do not: {words}") } else { words }
}

/// A heading and its items, or nothing if there are none.
fn list(out: &mut String, heading: &str, items: impl Iterator<Item = String>) -> fmt::Result {
    items.enumerate().try_for_each(|(index, item)| {
        if index == 0 {
            writeln!(out, "\n**{heading}**\n")?;
        }
        writeln!(out, "- {item}")
    })
}
