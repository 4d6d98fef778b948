//! Predicts Copilot's listing. Entries are whole until one does not fit. Those that follow are only
//! named, as far as a second budget goes, and the rest are counted.

use super::Copilot;
use crate::clients::{Client, XML_FRAME};
use crate::listing::BuiltIn;
use crate::{Entry, Fate, Harness, Installed, Limits, Line, Listing, Scope, View};

/// The characters of whole entries, whatever the model.
const BUDGET: usize = 15_000;
/// The characters of the line of names, its heading included.
const NAMES_BUDGET: usize = 5_000;
const NAMES_HEADING: &str = "Additional skills available (invoke by name): ";
const SEPARATOR: &str = ", ";
/// The client's own skills, each with the length of its description.
const BUILT_INS: [(&str, usize); 2] = [("customize-cloud-agent", 329), ("github-pr-media", 216)];

pub(super) fn limits(view: &View, skills: &[Installed]) -> Limits {
    let chosen = view.machine.var("SKILL_CHAR_BUDGET").and_then(|chars| chars.parse().ok());
    Limits {
        fixed: chosen.filter(|chars| *chars > 0).or(Some(BUDGET)),
        built_ins: BuiltIn::remaining(&BUILT_INS, skills, &Copilot.rules(view)),
        ..Limits::none(Harness::Copilot)
    }
}

pub(super) fn line(entry: &Entry) -> String {
    let location = match entry.scope {
        _ if entry.is_built_in() => "builtin",
        Scope::Project => "project",
        Scope::User | Scope::Plugin => "user",
    };
    let entities =
        [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\'', "&apos;")];
    let description = entry.description.clone().unwrap_or_default();
    let description =
        entities.iter().fold(description, |text, (c, entity)| text.replace(*c, entity));
    format!(
        "<skill>\n  <name>{}</name>\n  <description>{description}</description>\n  <location>{location}</location>\n</skill>",
        entry.id
    )
}

pub(super) fn list(limits: &Limits, entries: &[Entry]) -> Listing {
    let budget = limits.budget().unwrap_or(usize::MAX);
    let (mut described, mut named, mut dropped) = (0, 0, 0);
    let mut lines = Vec::new();
    for entry in entries.iter().chain(&limits.built_in_entries()) {
        let whole = line(entry);
        let cost = whole.chars().count() + 1;
        let name = entry.id.len() + if named == 0 { NAMES_HEADING } else { SEPARATOR }.len();
        lines.push(if named == 0 && described + cost <= budget {
            described += cost;
            Line { fate: Fate::Whole, sent: whole.clone(), whole }
        } else if dropped == 0 && named + name <= NAMES_BUDGET {
            named += name;
            Line { fate: Fate::NameOnly, sent: entry.id.clone(), whole }
        } else {
            dropped += 1;
            Line { fate: Fate::Dropped, sent: String::new(), whole }
        });
    }
    let more = if dropped > 0 { format!("... and {dropped} more").len() } else { 0 };
    let chars = XML_FRAME.len() + described + named + more + usize::from(named > 0);
    lines.truncate(entries.len());
    limits.listing(lines, chars, Some(budget.saturating_sub(limits.built_in_chars())))
}
