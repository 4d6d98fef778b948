//! An admission in the terminal.

use std::collections::{BTreeMap, BTreeSet};

use skillspec_discovery::admit::{
    Admission, Concern, Judged, Objection, Signature, Standing, Update,
};
use skillspec_doctor::budget::Fit;
use skillspec_doctor::reach::Reach;
use skillspec_parser::text::list_and_more;

use crate::env::Env;
use crate::escape::{line, short};
use crate::output::style::{BAD, BOLD, DIM, GOOD, WARN};
use crate::output::{count, number};
use crate::table;

/// With more skills than this, each gets one line, and only the refused ones are named.
const DETAILED: usize = 5;
const ROWS: usize = 20;
const NAMES: usize = 8;

pub(super) fn print(env: &Env, admission: &Admission, all: bool) {
    let at = admission.commit.as_ref().map(|commit| format!(" at {commit:.12}"));
    let (source, client) = (line(&admission.source), admission.harness.label());
    outln!("{BOLD}{source}{BOLD:#}{}, for {client}", at.unwrap_or_default());
    if all || admission.skills.len() <= DETAILED {
        admission.skills.iter().for_each(|skill| detail(env, skill, all));
    } else {
        overview(&admission.skills);
    }
    for plugin in admission.plugins.iter().filter(|plugin| !plugin.reach.is_empty()) {
        outln!(
            "\nThe plugin {BOLD}{}{BOLD:#} also touches, outside its skills:",
            line(&plugin.name)
        );
        reach(&plugin.reach, "", all);
    }
    outln!();
    budget(admission, all);
}

fn detail(env: &Env, skill: &Judged, all: bool) {
    let (style, verdict) = if skill.admitted { (GOOD, "passes") } else { (BAD, "is refused") };
    let standing = match skill.standing {
        Standing::New => "new",
        Standing::Unchanged => "installed already",
        Standing::Update => "an update",
        Standing::Namesake => "would replace another",
    };
    outln!("\n{BOLD}{}{BOLD:#} {style}{verdict}{style:#} ({standing})", line(&skill.name));
    field("risk", &format!("{} of 100, {}", skill.score, skill.level.as_str()));
    if let Some((spdx, file)) = skill.licence.zip(skill.licence_file.as_ref()) {
        field("licence", &format!("{spdx}, from {file}"));
    }
    skill.signature.iter().for_each(signature);
    reach(&skill.reach, "", all);
    if let Some(Update { added, changed, removed, new_reach, .. }) = &skill.update {
        for (label, files) in [("added", added), ("changed", changed), ("removed", removed)] {
            field(label, &names(files, all));
        }
        reach(new_reach, "new ", all);
    }
    skill.objections.iter().for_each(objection);
    for (label, folder) in [("installed", &skill.installed), ("backup", &skill.backup)] {
        folder.iter().for_each(|folder| field(label, &env.show(folder)));
    }
}

pub(crate) fn objection(Objection { concern, refuses, message, .. }: &Objection) {
    let (style, word) = if *refuses { (BAD, "refused") } else { (WARN, "note") };
    outln!("  {style}{word}[{concern}]{style:#}: {}", line(message));
}

pub(crate) fn signature(signature: &Signature) {
    let digests = match signature.digests_match {
        true => format!("the digests of {} match", count(signature.files, "file")),
        false => "it does not match the files".to_owned(),
    };
    field("signature", &format!("{digests}; the signer is not verified"));
}

fn overview(skills: &[Judged]) {
    let refusals =
        skills.iter().filter_map(|s| Some((s, s.objections.iter().find(|o| o.refuses)?)));
    let refusals: Vec<_> = refusals.collect();
    outln!();
    let rows = refusals.iter().take(ROWS).map(|(skill, Objection { concern, message, .. })| {
        [
            table::cell(BAD, "refused"),
            short(&skill.name, 28),
            concern.to_string(),
            short(message, 80),
        ]
    });
    table::print("<<<<", rows);
    if refusals.len() > ROWS {
        outln!("{DIM}and {} more{DIM:#}", number(refusals.len() - ROWS));
    }
    let mut concerns: BTreeMap<Concern, usize> = BTreeMap::new();
    for skill in skills {
        let own: BTreeSet<_> = skill.objections.iter().map(|o| o.concern).collect();
        own.into_iter().for_each(|concern| *concerns.entry(concern).or_default() += 1);
    }
    let tally: Vec<_> = concerns.iter().map(|(concern, n)| format!("{concern} {n}")).collect();
    if !tally.is_empty() {
        outln!("Skills with each concern: {}.", tally.join(", "));
    }
    outln!("{DIM}--all shows every skill, --skill NAME one.{DIM:#}");
}

fn budget(admission: &Admission, all: bool) {
    let fit = &admission.budget;
    if fit.added_tokens == 0 && fit.fits {
        return;
    }
    let added = format!("The listing grows by about {}", count(fit.added_tokens, "token"));
    if admission.compiled {
        outln!("{added}, until the library is compiled again; --install does that.");
    } else {
        growth(&added, fit, all);
    }
}

/// Completes the sentence `added`, on how much a listing grows, with whether it still fits.
pub(crate) fn growth(added: &str, fit: &Fit, all: bool) {
    if fit.fits {
        outln!("{added}, and everything fits.");
    } else {
        outln!("{added} and overflows; `skillspec library compile` makes room.");
        field("cut short", &names(&fit.unlisted, all));
        field("pushed out", &names(&fit.pushed_out, all));
    }
}

pub(crate) fn reach(reach: &Reach, prefix: &str, all: bool) {
    let Reach { programs, hosts, paths, variables } = reach;
    for (label, found) in
        [("programs", programs), ("hosts", hosts), ("paths", paths), ("variables", variables)]
    {
        field(&format!("{prefix}{label}"), &names(found, all));
    }
}

pub(crate) fn names<'a>(names: impl IntoIterator<Item = &'a String>, all: bool) -> String {
    list_and_more(names, if all { usize::MAX } else { NAMES })
}

pub(crate) fn field(label: &str, value: &str) {
    if !value.is_empty() {
        outln!("  {DIM}{label:13}{DIM:#} {}", line(value));
    }
}
