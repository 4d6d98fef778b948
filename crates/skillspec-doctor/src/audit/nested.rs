//! Checks the skills that lie inside another skill.
//!
//! Some clients list such a skill, and the router offers it for them. It is still counted as a
//! part of the outer skill, so its findings are the outer skill's. The outer skill's own audit
//! reads every file in the folder, which leaves only the checks of the inner entry file to do here.

use std::path::Path;

use rustc_hash::FxHashSet;
use skillspec_parser::{Bundle, ProblemKind, SKILL_FILE, Skill};

use crate::library::SkillInfo;
use crate::reporter::Examined;
use crate::subject::{Document, Subject, Surroundings};
use crate::{Finding, Group, Rule, text};

/// Adds the findings of the skills in `bundle`, which lists the files of the skill `outer`.
/// `has_own_report` says whether a link makes a folder a skill of the audit in its own right.
pub(super) fn check(
    outer: &SkillInfo,
    bundle: &Bundle,
    around: &Surroundings,
    has_own_report: impl Fn(&Path) -> bool,
    findings: &mut Vec<Finding>,
) {
    let mut added = Vec::new();
    for file in &bundle.files {
        let Some((folder, name)) = file.path.rsplit_once('/') else { continue };
        if !name.eq_ignore_ascii_case(SKILL_FILE) || has_own_report(&outer.folder.join(folder)) {
            continue;
        }
        // No client can load a file that cannot be read, and the outer skill's audit reports it.
        let Ok(skill) = Skill::read(&outer.folder.join(&file.path)) else { continue };
        let groups: &[Group] = match is_template(&skill, &file.path) {
            true => &[Group::Trust],
            false => &[Group::Loading, Group::Discovery, Group::Trust],
        };
        let entry_file = text::join(&outer.path, &file.path);
        let applies = |finding: &Finding| {
            finding.file == entry_file
                && Rule::find(finding.rule).is_ok_and(|rule| groups.contains(&rule.group))
        };
        let member = SkillInfo { path: text::join(&outer.path, folder), ..SkillInfo::default() };
        // Whether there is a licence is asked once, of the outer skill.
        let around = Surroundings { judges_place: false, ..*around };
        let subject = Subject { has_licence: true, ..Subject::load(&skill, None, &around) };
        added.extend(Examined::of(&member, &subject).findings.into_iter().filter(applies));
    }
    if added.is_empty() {
        return;
    }
    let known: FxHashSet<_> = findings.iter().map(|f| (f.rule, &f.file, f.line)).collect();
    added.retain(|finding| !known.contains(&(finding.rule, &finding.file, finding.line)));
    let of_outer = |own| Finding { target: outer.target, skill: Some(outer.path.clone()), ..own };
    findings.extend(added.into_iter().map(of_outer));
}

/// Whether the file at `path` in a skill is a template, a test input or a page about skills, and
/// so is not meant to load. A client may load it all the same, so the trust rules still apply.
fn is_template(skill: &Skill, path: &str) -> bool {
    let mut document = Document::entry(skill);
    document.path = path.to_owned();
    let problems = &skill.frontmatter().problems;
    document.is_sample()
        || text::file_name(path) != SKILL_FILE
        || problems.iter().any(|problem| problem.kind == ProblemKind::NoFrontmatter)
}
