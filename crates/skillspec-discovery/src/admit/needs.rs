//! What a skill needs from outside its folder: files, and other skills of its source.

use std::collections::BTreeSet;
use std::path::{Component, Path};

use rustc_hash::FxHashSet;
use skillspec_contract::FILE_NAME;
use skillspec_contract::author::written_paths;
use skillspec_doctor::Finding;
use skillspec_parser::{Skill, files};

use super::Concern;
use super::judge::listed;
use super::offer::SkillFiles;

const PLUGIN_ROOT: &str = "${CLAUDE_PLUGIN_ROOT}";

/// The objections to the files that a skill names and does not bring.
pub(super) fn files(
    skill: &Skill,
    own: &SkillFiles,
    findings: &[Finding],
) -> Vec<(Concern, String)> {
    let mut found = Vec::new();
    for link in own.folder.outward_links() {
        found.push((Concern::Trust, format!("{} links out of the skill", files::slashed(link))));
    }
    let mut outside: BTreeSet<_> = findings
        .iter()
        .filter(|it| it.rule == "reference-outside" && it.message.contains("outside"))
        .filter_map(|finding| finding.message.split('`').nth(1).map(str::to_owned))
        .collect();
    let contract = own.text(FILE_NAME);
    for path in contract.iter().flat_map(|contract| written_paths(contract.text())) {
        match place_of(&path) {
            Place::Inside => {}
            Place::OtherSkill => outside.extend([path]),
            Place::Elsewhere => {
                found.push((
                    Concern::Trust,
                    format!("its contract names `{path}`, outside the skill"),
                ));
            }
        }
    }
    if let Some(paths) = listed(outside.iter().map(String::as_str).collect()) {
        found.push((Concern::Needs, format!("it needs {paths}, outside its folder")));
    }
    if skill.body().contains(PLUGIN_ROOT) {
        let message = format!("it uses `{PLUGIN_ROOT}`, which is set only in an installed plugin");
        found.push((Concern::Needs, message));
    }
    if let Some(paths) = listed(own.inspection.lfs_pointers.iter().map(String::as_str).collect()) {
        found.push((Concern::Needs, format!("Git LFS holds the real content of {paths}")));
    }
    found
}

enum Place {
    Inside,
    /// In a folder beside the skill's own, wherever the two are installed.
    OtherSkill,
    Elsewhere,
}

fn place_of(path: &str) -> Place {
    let plain = files::normalize(Path::new(&path.replace('\\', "/")));
    let is_visible = |part| matches!(part, Component::Normal(name) if !name.as_encoded_bytes().starts_with(b"."));
    match plain.strip_prefix("..") {
        _ if path.contains("://") => Place::Inside,
        _ if plain.has_root() || path.starts_with('~') || path.contains(':') => Place::Elsewhere,
        Ok(rest) if rest.components().all(is_visible) => Place::OtherSkill,
        Ok(_) => Place::Elsewhere,
        Err(_) => Place::Inside,
    }
}

/// The skills among `absent` that the body of `skill` sends the agent to.
pub(super) fn skills<'a>(skill: &'a Skill, absent: &FxHashSet<&str>) -> Vec<&'a str> {
    let (body, mut named) = (skill.body(), BTreeSet::new());
    let words = body.split(|c: char| !c.is_alphanumeric() && c != '-' && c != '_');
    for word in words.filter(|word| absent.contains(word)) {
        let at = word.as_ptr().addr() - body.as_ptr().addr();
        let (before, after) = (&body[..at], &body[at + word.len()..]);
        let is_invoked =
            before.strip_suffix(['/', '$']).is_some_and(|it| it.ends_with([' ', '`', '\n']))
                && !after.starts_with('/')
                || before.strip_suffix(':').is_some_and(|it| it.ends_with(char::is_alphanumeric));
        let (before, after) =
            (before.trim_end_matches(['`', '*']), after.trim_start_matches(['`', '*']));
        let is_marked = before.len() < at;
        let is_called_a_skill =
            after.starts_with(" skill") || is_marked && before.ends_with("skill ");
        // A name of one word is also an ordinary word, but one with a hyphen hardly is.
        if is_invoked
            || is_called_a_skill
            || before.ends_with("../")
            || is_marked && word.contains('-')
        {
            named.insert(word);
        }
    }
    named.into_iter().collect()
}

#[test]
fn a_skill_is_named_as_one_and_not_by_chance() {
    let absent = ["pdf", "write-plans"].into_iter().collect();
    let named = |body: &str| {
        let skill = Skill::parse("SKILL.md".into(), skillspec_parser::Source::from_text(body));
        skills(&skill, &absent).join(" ")
    };
    for body in ["Use the `pdf` skill.", "Run /pdf first.", "See kit:pdf.", "Read ../pdf/SKILL.md"]
    {
        assert_eq!(named(body), "pdf", "{body}");
    }
    assert_eq!(named("Go on with **write-plans**."), "write-plans");
    assert_eq!(named("Save a pdf as out/pdf or a.pdf, with `pdf` as the format."), "");
}
