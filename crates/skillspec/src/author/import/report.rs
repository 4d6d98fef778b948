//! What `import-skill` prints for a person.

use std::path::Path;

use skillspec_contract::FILE_NAME;
use skillspec_contract::author::{DraftSummary, GuidedRun};
use skillspec_engine::author::Drafted;

use super::Report;
use crate::author::{named, typed};
use crate::escape;
use crate::output::style::{BOLD, DIM};
use crate::output::{count, number};

/// How many of a skill's unread rules are quoted.
const QUOTED: usize = 8;
/// A longer sentence is cut.
const WIDEST: usize = 100;

/// `library` is the folder of the drafts, if a folder of skills was imported.
pub(super) fn print(report: &Report, library: Option<&Path>) {
    let (drafts, first) = (&report.drafts, &report.drafts[0]);
    let is_update = drafts.iter().all(|draft| draft.update.is_some());
    let verb = match (is_update, report.dry_run) {
        (true, _) if drafts.iter().all(|draft| !draft.changed) => "Nothing to update in",
        (true, true) => "Would update",
        (true, false) => "Updated",
        (false, true) => "Would draft",
        (false, false) => "Drafted",
    };
    let (what, spec, out) = match library.map(named) {
        Some(root) => {
            (format!("{} in {root}", count(drafts.len(), "contract")), root, "dist".to_owned())
        }
        None => (first.contract.clone(), first.contract.clone(), format!("dist/{}", first.name)),
    };
    outln!("{verb} {BOLD}{}{BOLD:#}", escape::line(&what));
    drafts.iter().for_each(|draft| changes(draft, library.is_some()));
    if !is_update {
        counts(drafts);
    }
    let is_worthwhile = match library {
        _ if is_update => true,
        Some(_) => of_library(drafts),
        None => of_skill(first, report.dry_run),
    };
    if !report.dry_run {
        let lead = if is_worthwhile { "Next:" } else { "To compile it anyway:" };
        outln!(
            "{DIM}{lead}{DIM:#} skillspec compile {} --target claude --out {}",
            typed(&spec),
            typed(&out)
        );
    }
}

/// What an update added and missed, and what was backed up.
fn changes(draft: &Drafted, is_one_of_many: bool) {
    let within =
        if is_one_of_many { format!("{}: ", escape::line(&draft.name)) } else { String::new() };
    let lists = draft.update.iter().flat_map(|update| {
        [("added", &update.added), ("gone from the prose, and yours to delete:", &update.gone)]
    });
    for (what, items) in lists {
        for item in items {
            let text = item.text.as_ref().map(|text| format!("  {}", escape::short(text, WIDEST)));
            outln!(
                "  {within}{what} {BOLD}{}{BOLD:#}{}",
                escape::line(&item.name),
                text.unwrap_or_default()
            );
        }
    }
    for backup in &draft.backups {
        outln!("  kept a backup in {}", escape::line(backup));
    }
}

fn counts(drafts: &[Drafted]) {
    let sum = |field: fn(&DraftSummary) -> usize| drafts.iter().map(|d| field(&d.summary)).sum();
    outln!(
        "  {}, {}, {}, {} ({} bound to a tool)",
        count(sum(|s| s.routes), "route"),
        count(sum(|s| s.phases), "phase"),
        count(sum(|s| s.requirements), "requirement"),
        count(sum(|s| s.forbids), "forbid"),
        number(sum(|s| s.bound_forbids)),
    );
    let (captured, all): (usize, usize) = (sum(|s| s.obligations_captured), sum(|s| s.obligations));
    let rest = if captured < all { "; the rest are served as prose" } else { "" };
    outln!("  captured {} of {}{rest}", number(captured), count(all, "obligation"));
    outln!("  {} to settle under `review_required`", count(sum(|s| s.review_required), "point"));
}

/// Says what could not be read, and where a guided run would not help. Returns whether one would.
fn of_skill(draft: &Drafted, is_dry_run: bool) -> bool {
    let (summary, unread) = (&draft.summary, &draft.summary.unread_rules);
    if !unread.is_empty() {
        outln!(
            "  {} could not be read, as the prose is not in English:",
            count(unread.len(), "rule")
        );
    }
    for rule in unread.iter().take(QUOTED) {
        outln!("    line {}: {}", rule.line, escape::short(&rule.text, WIDEST));
    }
    if unread.len() > QUOTED {
        outln!("    and {} more", number(unread.len() - QUOTED));
    }
    let why = match summary.guided_run {
        GuidedRun::NoSteps => "the skill has no explicit steps",
        GuidedRun::ShortSteps => "its steps are short, and none has a check or a limit of its own",
        _ => return true,
    };
    let source = Path::new(&draft.source);
    let folder = source.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // A guard contract takes the place of a draft beside the skill.
    let is_taken = !is_dry_run && Path::new(&draft.contract) == source.with_file_name(FILE_NAME);
    let (path, force) = (typed(&named(folder)), if is_taken { " --force" } else { "" });
    outln!("A guided run would not help: {why}.");
    match summary.obligations_captured {
        0 => outln!(
            "Keep the prose. No rule of it was bound; `skillspec guard {path} --brief` asks a model for more."
        ),
        _ => outln!(
            "Keep the prose, and enforce its rules with `skillspec guard {path}{force} --install`."
        ),
    }
    false
}

/// The same for a folder of skills.
fn of_library(drafts: &[Drafted]) -> bool {
    let unread: usize = drafts.iter().map(|draft| draft.summary.unread_rules.len()).sum();
    if unread > 0 {
        outln!(
            "  {} could not be read, as the prose is not in English; `review_required` has their lines",
            count(unread, "rule")
        );
    }
    let idle = drafts.iter().filter(|draft| draft.summary.guided_run != GuidedRun::Helps).count();
    if idle > 0 {
        outln!(
            "A guided run would not help {} of them; `--json` says which, under `guided_run`.\n\
             Keep their prose, and enforce its rules with `skillspec guard`.",
            number(idle)
        );
    }
    idle < drafts.len()
}
