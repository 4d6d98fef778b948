//! Turns the input of a tool that runs commands into a POSIX shell line.

use super::Action;
use super::fields::Fields;
use crate::Harness;

/// The shell that a client's own tool runs its line in, unless the call names another.
pub(super) fn shell_of(client: Harness, tool: &str) -> &'static str {
    // On Windows, only Claude Code brings a POSIX shell.
    let powershell = tool.ends_with("powershell") || (cfg!(windows) && client != Harness::Claude);
    if powershell { "pwsh" } else { "sh" }
}

/// The command in `input`, which is a line for `shell` or a list of words.
pub(super) fn action(input: &Fields, shell: &str) -> Option<Action> {
    let words = |key| input.get::<Vec<String>>(key).map(|words| line(&words));
    let Some(mut text) = input.get::<String>("command cmd command_line commandLine input") else {
        return words("command").map(Action::Shell);
    };
    if let Some(arguments) = words("args") {
        text = format!("{text} {arguments}");
    }
    let named = input.text("shell").unwrap_or_else(|| shell.to_owned()).to_ascii_lowercase();
    let program = named.rsplit(['/', '\\']).next().unwrap_or_default().trim_end_matches(".exe");
    Some(Action::Shell(match program {
        "pwsh" | "powershell" => format!("pwsh -Command {}", quoted(&text)),
        "cmd" => format!("cmd /c {}", quoted(&text)),
        _ => text,
    }))
}

/// A line that passes `words` as they are.
pub(super) fn line(words: &[String]) -> String {
    words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ")
}

pub(super) fn quoted(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}
