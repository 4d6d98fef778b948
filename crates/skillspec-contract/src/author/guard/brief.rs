//! The task that asks a model for the rules that the drafter could not bind.

use std::fmt::Write as _;
use std::path::Path;

use skillspec_parser::text::{join, list_with_ellipsis};

use super::Enforced;
use crate::author::draft::{Kind, Prose};
use crate::v2::std_tools;

const TASK: &str = include_str!("brief.md");
/// How many of a built-in tool's patterns are shown.
const SHOWN: usize = 6;

/// A task that needs no other context, for the contract that enforces `rules` of `prose`.
pub fn brief(prose: &[Prose], rules: &[Enforced]) -> String {
    let scope = match prose.iter().any(|text| text.kind == Kind::Skill) {
        true => {
            "The text is a skill. Its rules hold from the moment that the agent starts to use it until the \
            task ends, in whatever project the user has. Leave out a rule that holds for only one of its \
            steps or modes. In a check, write `${skill}/` before the path of a script that the skill ships."
        }
        false => {
            "The text is a project's instructions. Its rules hold in every session in that project, \
            whatever the task."
        }
    };
    let mut out = TASK.replace("{scope}", scope).replace("{built_in_tools}", &built_in_tools());
    out += "\n## Enforced already\n\n";
    out += if rules.is_empty() { "Nothing.\n" } else { "" };
    for rule in rules {
        let place = rule.file.as_deref().zip(rule.line);
        let place = place.map(|(file, line)| format!("{}:{line}: ", shown(file)));
        let _ = writeln!(out, "- {}{}", place.unwrap_or_default(), rule.does);
    }
    for text in prose {
        let _ = writeln!(out, "\n## The text of {}\n", shown(&text.file));
        for (line, number) in text.source.text().lines().zip(1..) {
            let _ = writeln!(out, "{}", format!("{number}| {line}").trim_end());
        }
    }
    out + "\n## Now answer\n\nThat was the end of the text. Go through it from the first line to the last, \
        and answer with the JSON object.\n"
}

/// A file's name, without the folders of the user's machine.
fn shown(file: &str) -> &str {
    let is_elsewhere = Path::new(file).is_absolute() || file.starts_with("..");
    file.rsplit('/').next().filter(|_| is_elsewhere).unwrap_or(file)
}

fn built_in_tools() -> String {
    let line = |(name, tool): (&str, &crate::Tool)| {
        let patterns = tool.patterns().into_iter().flat_map(|(_, patterns)| patterns);
        let patterns = list_with_ellipsis(patterns.map(|it| format!("`{it}`")), SHOWN);
        format!("- `{name}`: {} {patterns}", tool.description.as_deref().unwrap_or_default())
    };
    join(std_tools::all().map(line), "\n")
}
