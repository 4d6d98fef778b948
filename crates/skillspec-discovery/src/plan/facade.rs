//! A facade: an ordinary skill that leads to the hidden skills of one domain.

use std::path::{Path, PathBuf};

use skillspec_harness::{Entry, FACADE_KEY, Inventory, Machine, Scope, is_facade};
use skillspec_parser::commands::{LOAD, ROUTE};
use skillspec_parser::{files, text, tokens};

use super::candidate::Candidate;
use super::domains::Wording;
use super::layout::FacadeGroup;
use crate::distil::{clean, gist, leading_items};
use crate::taxonomy::OTHER;

/// The most estimated tokens in a facade's body, which keeps the true count under 1,500.
const BODY_TOKENS: usize = 1_400;
/// The characters of each skill's line in a catalogue, tried in turn until all of them fit.
const GISTS: [usize; 4] = [90, 60, 36, 0];
/// About 30 tokens.
const DESCRIPTION_CHARS: usize = 130;
const OTHER_SUMMARY: &str = "Skills for any other task";

/// Names and describes one client's facades.
pub(super) struct FacadeNamer<'a> {
    pub(super) machine: &'a Machine,
    pub(super) inventory: &'a Inventory,
    pub(super) wording: &'a Wording<'a>,
    pub(super) program: Option<&'a Path>,
    /// Whether the user has facades too, whose names a project's must not take.
    pub(super) has_user_skills: bool,
}

impl FacadeNamer<'_> {
    /// The entry of a facade, with the longest description that it can have.
    pub(super) fn entry(&self, group: FacadeGroup) -> Entry {
        let scope = if group.in_project { Scope::Project } else { Scope::User };
        let root = self.inventory.harness.own_root(self.machine, scope).unwrap_or_default();
        let prefix = if group.in_project && self.has_user_skills { "project-" } else { "" };
        let stem = format!("{prefix}{}-skills", group.domain.unwrap_or(OTHER));
        let mut name = stem.clone();
        for n in 2.. {
            if !self.is_taken(&name, root.join(&name)) {
                break;
            }
            name = format!("{stem}-{n}");
        }
        let domains = self
            .wording
            .taxonomy(group.in_project)
            .domains()
            .iter()
            .map(|domain| domain.name.as_str());
        Entry::at(&root, scope, &name, &self.description(group, &[], domains, usize::MAX))
    }

    fn is_taken(&self, name: &str, folder: PathBuf) -> bool {
        let mut skills = self.inventory.skills.iter();
        folder.is_file()
            || folder.is_symlink()
            || skills
                .any(|one| (one.id == name || one.folder() == folder) && !is_facade(&one.skill))
    }

    /// A facade's description: as much of its domain's summary as fits in `cap` characters, and the
    /// product `families` behind it, for which it may run over. The facade for unplaced skills has no
    /// summary of its own, so it lists `topics`.
    pub(super) fn description<'d>(
        &self,
        group: FacadeGroup,
        families: &[&str],
        topics: impl Iterator<Item = &'d str>,
        cap: usize,
    ) -> String {
        let mut domains = self.wording.taxonomy(group.in_project).domains().iter();
        let known = domains.find(|d| Some(d.name.as_str()) == group.domain);
        let topics = topics.filter(|topic| is_inert(topic)).take(DESCRIPTION_CHARS);
        let items =
            [OTHER_SUMMARY.to_owned()].into_iter().chain(topics.map(|t| t.replace('-', " ")));
        let list = clean(&known.map_or_else(|| text::join(items, ", "), |d| d.summary.clone()));
        let cap = cap.min(DESCRIPTION_CHARS);
        let summary = text::truncate(&leading_items(&list, cap), cap, "");
        if families.iter().all(|family| mentions(&summary, family)) {
            return summary;
        }
        let room = cap.saturating_sub(families.iter().map(|name| name.chars().count() + 2).sum());
        let summary = text::truncate(&leading_items(&list, room), cap, "");
        let missing = families.iter().copied().filter(|family| !mentions(&summary, family));
        leading_items(
            &text::join([summary.as_str()].into_iter().chain(missing), ", "),
            DESCRIPTION_CHARS,
        )
    }
}

/// Whether `text` has the lower-case `words`, as whole words.
fn mentions(text: &str, words: &str) -> bool {
    let text = text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), " ");
    format!(" {text} ").contains(&format!(" {words} "))
}

/// A facade's file.
pub(super) struct FacadeFile {
    pub(super) file: String,
    pub(super) body_tokens: usize,
    /// The members that its catalogue names.
    pub(super) catalogued: Vec<usize>,
}

pub(super) fn write(
    namer: &FacadeNamer,
    entry: &Entry,
    domain: &str,
    members: &[usize],
    candidates: &[Candidate],
) -> FacadeFile {
    let (harness, title) = (namer.inventory.harness, domain.replace('-', " "));
    // A client may run a login shell, which sets its own `PATH`.
    let program = namer.program.and_then(|path| argument(&files::slashed(path)));
    let fallback = program.map(|path| format!(" If `skillspec` is not found, run it as `{path}`."));
    let fallback = fallback.unwrap_or_default();
    let mut body = format!(
        "# Skills: {title}\n\n\
         The installed skills for this work are not in your list. To use one:\n\n\
         1. Run `{ROUTE} --harness {harness} --query '<the request>'`. It searches every \
         installed skill, in all domains.\n\
         2. Run `{LOAD} --harness {harness} <name>` for the skill that fits, from that \
         answer or from any list below, and follow what it prints.\n\n\
         If none fits, go on without one.{fallback}\n"
    );
    let mut catalogued: Vec<usize> = members.to_vec();
    catalogued.retain(|&at| !candidates[at].item.idle && is_inert(&candidates[at].handle));
    let lines =
        catalogue(&mut catalogued, candidates, BODY_TOKENS.saturating_sub(tokens::estimate(&body)));
    if !lines.is_empty() {
        body = format!("{body}\n## Catalogue\n\n{}", lines.concat());
    }
    let description = serde_json::Value::from(entry.description.clone().unwrap_or_default());
    let file = format!(
        "---\nname: {}\ndescription: {description}\nmetadata:\n  {FACADE_KEY}: \"{domain}\"\n\
         # Written by `skillspec library compile`; `skillspec library restore` removes it.\n\
         ---\n\n{body}",
        entry.id
    );
    FacadeFile { file, body_tokens: tokens::estimate(&body), catalogued }
}

/// The most detailed lines that fit in `room` tokens. If even the names do not fit, `members` is
/// cut down to the most used.
fn catalogue(members: &mut Vec<usize>, candidates: &[Candidate], room: usize) -> Vec<String> {
    members.sort_by(|&a, &b| candidates[b].item.use_score.total_cmp(&candidates[a].item.use_score));
    let mut lines = Vec::new();
    for chars in GISTS {
        let mut spare = room;
        let fits = |line: &String| {
            spare.checked_sub(tokens::estimate(line)).map(|rest| spare = rest).is_some()
        };
        lines = members.iter().map(|&at| line(&candidates[at], chars)).take_while(fits).collect();
        if lines.len() == members.len() {
            break;
        }
    }
    members.truncate(lines.len());
    lines.sort_by(|a, b| a.split(": ").next().cmp(&b.split(": ").next()));
    lines
}

fn line(candidate: &Candidate, chars: usize) -> String {
    let gist =
        if chars == 0 { String::new() } else { without_markup(&gist(&candidate.profile, chars)) };
    let handle = argument(&candidate.handle).unwrap_or_default();
    format!("- {handle}{}{gist}\n", if gist.is_empty() { "" } else { ": " })
}

/// Removes the characters that make a client run a command, expand a variable or attach a file,
/// since this text comes from another author.
fn without_markup(text: &str) -> String {
    text.replace(['`', '$', '@', '<', '>', '[', ']'], "")
}

/// `name` as one argument of a command line; `None` if it cannot safely stand in a skill's body.
fn argument(name: &str) -> Option<String> {
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || "-_.:/".contains(c));
    is_inert(name).then(|| if is_plain { name.to_owned() } else { format!("'{name}'") })
}

/// Whether a name means nothing to a client, nor to a shell once it is in single quotes.
fn is_inert(name: &str) -> bool {
    !name.starts_with('-')
        && name.chars().all(|c| c.is_alphanumeric() || "-_.:/ ()&+#,".contains(c))
}
