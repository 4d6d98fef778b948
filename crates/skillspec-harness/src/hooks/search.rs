//! What a client's search tool reads.

use std::path::Path;

use skillspec_parser::glob;

use super::Action;
use super::command::{line, quoted};
use super::fields::Fields;
use crate::Harness;

/// A search reads its paths and whatever its globs name in them. If it prints the lines that it
/// finds in a folder, it is also the equivalent `rg` command, which reaches the files below.
pub(super) fn actions(
    client: Harness,
    input: &Fields,
    paths: Vec<String>,
    cwd: Option<&Path>,
) -> Vec<Action> {
    let globs = globs(input);
    let mut actions: Vec<Action> = paths.iter().cloned().map(Action::Read).collect();
    for glob in globs.iter().filter(|glob| !glob.starts_with('!')) {
        for glob in glob::expand_braces(glob).unwrap_or_else(|| vec![glob.clone()]) {
            let glob = glob.replace("**/", "");
            let below = |path| {
                if Path::new(&glob).has_root() { glob.clone() } else { format!("{path}/{glob}") }
            };
            actions.extend(paths.iter().map(below).map(Action::Read));
        }
    }
    let is_file = |path: &String| cwd.is_some_and(|cwd| cwd.join(path).is_file());
    if prints_lines(client, input) && !paths.iter().all(is_file) {
        actions.push(Action::Shell(ripgrep(client, input, &globs, &paths)));
    }
    actions
}

/// The globs of a search. One that leaves files out starts with `!`.
fn globs(input: &Fields) -> Vec<String> {
    let mut globs = Vec::new();
    // Claude Code takes several globs in one string.
    for glob in input.texts("glob include include_pattern includePattern filePattern") {
        for part in glob.split_whitespace() {
            let parts = part.split(|c| c == ',' && !part.contains('{'));
            globs.extend(parts.filter(|part| !part.is_empty()).map(str::to_owned));
        }
    }
    globs
}

fn prints_lines(client: Harness, input: &Fields) -> bool {
    match input.text("output_mode") {
        Some(mode) => mode == "content",
        // Unless asked for more, these two list only the files. VS Code's tool, whose pattern is a
        // `query`, has no such choice.
        None if matches!(client, Harness::Claude | Harness::Copilot) => {
            input.raw("query").is_some()
        }
        None => input.get("names_only") != Some(true),
    }
}

fn ripgrep(client: Harness, input: &Fields, globs: &[String], paths: &[String]) -> String {
    let is = |keys, value| input.get(keys) == Some(value);
    // The searches of Claude Code and Copilot CLI heed case by default. Any other may ignore it.
    let by_default =
        matches!(client, Harness::Claude | Harness::Copilot) && input.raw("query").is_none();
    let heeds_case = is("case_sensitive caseSensitive", true) || (by_default && !is("-i", true));
    let switches = [
        (" -s", heeds_case),
        (" -i", !heeds_case),
        (" -F", is("fixed_strings literal", true) || is("isRegexp", false)),
        (" -U --multiline-dotall", is("multiline", true)),
        (" --no-ignore", is("includeIgnoredFiles no_ignore", true)),
    ];
    let mut text = "rg --hidden".to_owned();
    text.extend(switches.iter().filter(|(_, given)| *given).map(|(switch, _)| *switch));
    let options = input.text("type").map(|kind| ("-t", kind)).into_iter();
    let options = options.chain(globs.iter().map(|glob| ("-g", glob.clone())));
    let pattern = input.text("pattern query").unwrap_or_default();
    for (option, value) in options.chain([("-e", pattern)]) {
        text += &format!(" {option} {}", quoted(&value));
    }
    format!("{text} -- {}", line(paths))
}

#[doc(hidden)]
impl super::ToolCall {
    /// The call without the `rg` command that stands for a search, for rules about the shell tool.
    pub fn without_search_command(&self) -> Self {
        let mut call = self.clone();
        if self.is_search() {
            call.actions.pop();
        }
        call
    }

    /// Whether this is a call of a search tool, whose last action describes what it prints.
    #[doc(hidden)]
    pub fn is_search(&self) -> bool {
        matches!(self.actions[..], [Action::Read(_), .., Action::Shell(_)])
    }
}
