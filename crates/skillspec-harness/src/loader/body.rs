//! The Markdown body of a loader.

use skillspec_contract::FILE_NAME;
use skillspec_parser::Skill;
use skillspec_parser::commands::{CHOOSE_ROUTE, PROGRAM, RESUME, RUN_LOOP, SKIP};

use super::{RENDERING_FILE, Target};
use crate::Harness;
use crate::hooks::Support;

/// The text that skillspec puts around a skill's own.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wording {
    Current,
    /// That of version 0.1. Such a loader still works, so it does not count as out of date.
    First,
}

/// The permission rules under which Claude Code acts without asking once the skill is active:
/// skillspec's preapproved commands, and reading the skill's own files.
pub(super) fn preapproved_rules(wording: Wording) -> Vec<String> {
    let rules = Support::of(Harness::Claude).into_iter().flat_map(Support::progress_rules);
    let is_newer =
        |rule: &str| [SKIP, CHOOSE_ROUTE].iter().any(|command| rule.contains(command.words));
    let rules = rules.filter(|rule| wording == Wording::Current || !is_newer(rule));
    rules.chain(["Read(/${CLAUDE_SKILL_DIR}/**)".to_owned()]).collect()
}

/// The body of a loader. `prose` is the original, with its path in the compiled folder.
pub(super) fn loader(target: Target, prose: Option<(&str, &Skill)>, wording: Wording) -> String {
    // Other clients also read Claude Code's skills, and leave its variable as it is.
    let (folder, note) = match target {
        Target::Claude if wording == Wording::First => ("${CLAUDE_SKILL_DIR}", ""),
        Target::Claude => {
            ("${CLAUDE_SKILL_DIR}", " (replace any variable with this skill's folder)")
        }
        _ => ("<this skill's folder>", ""),
    };
    let mut body = format!(
        "Run this to get the first step{note}:\n\n\
         ```sh\n\
         {RUN_LOOP} \"{folder}/{FILE_NAME}\" --input '<user task>' --guide agent\n\
         ```\n\n\
         Do what each step says, then run the command it ends with, until the run is finished.\n\n\
         After compaction, or to continue an open run, use `{RESUME}` instead.\n\n\
         If `{PROGRAM}` is not installed, follow [{RENDERING_FILE}]({RENDERING_FILE}).\n"
    );
    if let Some((path, skill)) = prose {
        body += &full_text(path, skill);
    }
    body
}

/// The paragraph that links to the original prose. A client fills in placeholders only in
/// `SKILL.md`, so this tells the agent what those in the original mean.
pub(super) fn full_text(path: &str, skill: &Skill) -> String {
    let body = skill.body();
    let runs_on_load =
        body.starts_with("!`") || [" !`", "\n!`", "\n```!"].iter().any(|m| body.contains(m));
    let notes = [
        (body.contains("$ARGUMENTS"), " There, ARGUMENTS is the user's task."),
        (body.contains("CLAUDE_SKILL_DIR"), " CLAUDE_SKILL_DIR is this folder."),
        (runs_on_load, " Run the commands marked with ! yourself."),
    ];
    let notes: String =
        notes.iter().filter(|(applies, _)| *applies).map(|(_, note)| *note).collect();
    format!("\nThe skill's full text is in [{path}]({}).{notes}\n", path.replace(' ', "%20"))
}

/// Makes Markdown from a contract safe to use as the body of a `SKILL.md`. Claude Code runs each ``
/// !`command` `` there when it loads the skill, even inside a code block.
pub(super) fn disable_inline_commands(markdown: &str) -> String {
    markdown.replace("```!", "``` !").replace("!`", "! `")
}
