//! What `add`, `update`, `sync` and `remove` did, in the terminal.

use std::collections::BTreeMap;
use std::path::PathBuf;

use skillspec_discovery::admit::Concern;
use skillspec_doctor::reach::Reach;
use skillspec_engine::Scope;
use skillspec_engine::packages::{
    FileDiff, ListingCost, Outcome, Package, PackageOptions, Packages,
};
use skillspec_harness::loader::Action;
use skillspec_parser::text::{join, list_and_more};

use crate::admit::text::{field, growth, names, objection, reach, signature};
use crate::diff;
use crate::env::Env;
use crate::escape::line;
use crate::output::style::{BAD, BOLD, DIM, GOOD, WARN};
use crate::output::{count, number};

/// With more new skills than this, they are summed up.
const DETAILED: usize = 5;
/// How many of a skill's notes on one concern are shown.
const NOTES: usize = 2;
/// How much of one skill's diff is shown, unless it is all that was asked for.
const DIFF_LINES: usize = 60;

pub(super) fn print(env: &Env, report: &Packages, options: &PackageOptions, all: bool) {
    let is_routine = |it: &&Package| {
        matches!(it.status, Outcome::Added | Outcome::Adopted | Outcome::Installed)
            && it.files.is_empty()
            && it.backups.is_empty()
    };
    let routine: Vec<_> = report.skills.iter().filter(is_routine).collect();
    let sums_up = routine.len() > DETAILED && !all;
    if sums_up {
        overview(&routine);
    }
    let is_news = |it: &&Package| all || it.status != Outcome::Unchanged || it.reason.is_some();
    for skill in report.skills.iter().filter(is_news).filter(|it| !(sums_up && is_routine(it))) {
        detail(env, skill, report.dry_run, all);
    }
    report.listing.iter().for_each(|cost| listing(cost, all));
    report.followed.iter().for_each(|done| outln!("{}", line(done)));
    conclude(env, report, options);
}

fn detail(env: &Env, skill: &Package, dry_run: bool, all: bool) {
    let (style, status) = match skill.status {
        Outcome::Refused => (BAD, "is refused".to_owned()),
        Outcome::Failed => (BAD, "failed".to_owned()),
        Outcome::Conflict => {
            (BAD, format!("{} a conflict", if dry_run { "would have" } else { "has" }))
        }
        Outcome::Gone | Outcome::Edited => (WARN, format!("is {}", skill.status)),
        Outcome::Unchanged => (DIM, "is unchanged".to_owned()),
        done => (GOOD, format!("{} {done}", if dry_run { "would be" } else { "was" })),
    };
    let reason = skill.reason.as_ref().map(|it| format!(": {}", line(it))).unwrap_or_default();
    outln!("{BOLD}{}{BOLD:#} {style}{status}{style:#}{reason}", line(&skill.name));
    field("source", &origin(skill));
    field(
        "licence",
        skill.licence.as_deref().filter(|_| skill.status != Outcome::Removed).unwrap_or_default(),
    );
    skill.signature.iter().for_each(signature);
    if skill.files.is_empty() || all {
        reach(&skill.reach, "", all);
    }
    for alike in skill.objections.chunk_by(|a, b| (a.concern, a.refuses) == (b.concern, b.refuses))
    {
        let shown = if all || alike[0].refuses || alike[0].concern == Concern::Weakened {
            alike.len()
        } else {
            NOTES
        };
        alike.iter().take(shown).for_each(objection);
        if alike.len() > shown {
            outln!("  {DIM}and {} more of these; --all shows them{DIM:#}", alike.len() - shown);
        }
    }
    let shown =
        |paths: &[PathBuf]| names(&paths.iter().map(|it| env.show(it)).collect::<Vec<_>>(), all);
    if skill.status != Outcome::Refused {
        field("folders", &shown(&skill.paths));
    }
    field("your edits", &shown(&skill.kept_edits));
    field("backup", &shown(&skill.backups));
    for conflict in &skill.conflicts {
        outln!("  {BAD}conflict{BAD:#} in {}: {}", env.show(&conflict.path), line(&conflict.kept));
    }
    let text = join(skill.files.iter().map(|file| file_diff(&skill.name, file)), "");
    let limit = if all || dry_run { usize::MAX } else { DIFF_LINES };
    text.lines().take(limit).for_each(|line| outln!("  {line}"));
    if let Some(more) = text.lines().count().checked_sub(limit).filter(|more| *more > 0) {
        outln!(
            "  {DIM}and {} of diff; --dry-run shows all of it first{DIM:#}",
            count(more, "more line")
        );
    }
    outln!();
}

fn origin(skill: &Package) -> String {
    match (&skill.from_commit, &skill.commit) {
        (Some(from), Some(to)) => format!("{}, from {from:.12} to {to:.12}", skill.source),
        (_, Some(commit)) => format!("{} at {commit:.12}", skill.source),
        _ => skill.source.clone(),
    }
}

fn file_diff(skill: &str, file: &FileDiff) -> String {
    let path = format!("{skill}/{}", file.path);
    let text =
        file.texts.clone().map(|[before, after]| diff::unified(&path, &Some(before), &Some(after)));
    text.filter(|text| !text.is_empty()).unwrap_or_else(|| {
        let what = match file.action {
            Action::Create => "is new",
            Action::Remove => "is deleted",
            _ => "has changed",
        };
        format!("{} {what}\n", line(&path))
    })
}

/// Many skills of one kind: their names, what they reach together, and who has each concern.
fn overview(skills: &[&Package]) {
    let mut groups: BTreeMap<_, Vec<&Package>> = BTreeMap::new();
    skills.iter().for_each(|it| groups.entry((origin(it), it.status)).or_default().push(it));
    for ((origin, status), skills) in groups {
        outln!(
            "{BOLD}{}{BOLD:#} {GOOD}{status}{GOOD:#}: {}",
            count(skills.len(), "skill"),
            line(&list_and_more(skills.iter().map(|it| &it.name), 12))
        );
        field("source", &origin);
        let (mut together, mut concerns) = (Reach::default(), BTreeMap::<_, Vec<&String>>::new());
        for skill in &skills {
            together.add(skill.reach.clone());
            skill
                .objections
                .iter()
                .for_each(|it| concerns.entry(it.concern).or_default().push(&skill.name));
        }
        let signed = skills
            .iter()
            .filter(|it| it.signature.as_ref().is_some_and(|it| it.digests_match))
            .count();
        if signed > 0 {
            field(
                "signatures",
                &format!(
                    "the digests of {} match; the signer is not verified",
                    count(signed, "skill")
                ),
            );
        }
        reach(&together, "", false);
        for (concern, mut with) in concerns {
            with.dedup();
            outln!("  {WARN}note[{concern}]{WARN:#}: {}", line(&list_and_more(with, 4)));
        }
        outln!();
    }
}

fn listing(ListingCost { harness, compiled, fit, .. }: &ListingCost, all: bool) {
    let added = format!(
        "The listing of {} grows by about {}",
        harness.label(),
        count(fit.added_tokens, "token")
    );
    if fit.added_tokens == 0 {
    } else if *compiled {
        outln!("{added}, until it is compiled again.");
    } else {
        growth(&added, fit, all);
    }
}

fn conclude(env: &Env, report: &Packages, options: &PackageOptions) {
    let mut tally: BTreeMap<Outcome, usize> = BTreeMap::new();
    report.skills.iter().for_each(|skill| *tally.entry(skill.status).or_default() += 1);
    let word =
        |status: Outcome| if status == Outcome::Conflict { "in conflict" } else { status.id() };
    let counts =
        join(tally.iter().map(|(status, n)| format!("{} {}", number(*n), word(*status))), ", ");
    let lock = env.show(&report.lock);
    match (counts.is_empty(), report.dry_run, report.lock_changed) {
        (true, ..) if report.lock.exists() => outln!("There was nothing to do."),
        (true, ..) => outln!("There is no {lock} yet. `skillspec add SOURCE` makes one."),
        (_, true, _) => outln!("Skills: {counts}. This was a dry run, and nothing was changed."),
        (_, _, true) if options.scope == Scope::Project => {
            outln!("Skills: {counts}. Commit the change to {lock}.")
        }
        _ => outln!("Skills: {counts}."),
    }
    let has = |status| tally.contains_key(&status);
    if let Some(first) =
        report.skills.iter().flat_map(|it| &it.objections).find(|it| it.refuses && it.is_grave)
    {
        notice!(
            "hint: once you have read the skill, `--accept {}` overrules that concern",
            first.concern
        );
    } else if report.skills.iter().any(|it| {
        matches!(it.status, Outcome::Refused | Outcome::Edited) && !it.kept_edits.is_empty()
    }) {
        notice!("hint: `--force` backs up an edited copy, and then goes ahead");
    }
    if has(Outcome::Conflict) && !report.dry_run {
        notice!(
            "hint: edit each file to keep what you want, or take the source's side with `skillspec sync --force`"
        );
    }
    if has(Outcome::Gone) {
        notice!("hint: a skill that is gone stays as it is pinned until `skillspec remove NAME`");
    }
    if has(Outcome::Failed) {
        notice!(
            "hint: check that the source can be reached; `skillspec update NAME` pins what it has now"
        );
    }
}
