use skillspec_parser::{SKILL_FILE, WalkProblemKind};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "skill-file-name",
    group: Group::Loading,
    severity: Severity::Error,
    summary: "The entry file is not spelled `SKILL.md`, or a skill is a loose Markdown file.",
    explanation: "Clients look for a folder that holds exactly `SKILL.md`. Another letter case \
        works on a file system that ignores case and is skipped on Linux, and a Markdown file \
        directly in a `skills` folder is never found.",
    help: "rename it to `SKILL.md`; with git, use `git mv`",
    basis: Basis::SPECIFICATION,
    penalty: Some(50),
    ceiling: 50,
    fixable: false,
    check: Check::Both(check, check_library),
};

fn check(subject: &Subject, hits: &mut Hits) {
    let name = &subject.documents[0].path;
    if name != SKILL_FILE {
        let message = format!("the entry file is named {}, not `SKILL.md`", quote(name));
        hits.add(Location::File(name.clone(), None), message);
    }
}

fn check_library(library: &Library, hits: &mut Hits) {
    for (place, problem) in library.walk_problems() {
        if problem.kind == WalkProblemKind::LooseMarkdown {
            let stem = problem.path.file_stem().unwrap_or_default().to_string_lossy();
            hits.add(place, "this skill is a loose file, which no client finds")
                .help(format!("move it to {}", quote(&format!("{stem}/SKILL.md"))));
        }
    }
}
