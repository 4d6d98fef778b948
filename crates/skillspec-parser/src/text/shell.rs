//! Text that is meant for a shell: quoting, and the commands of a code block.

use std::borrow::Cow;

use super::words::WordSet;

/// The languages that mark a Markdown code block as shell commands.
pub static SHELL_LANGUAGES: WordSet =
    WordSet::new("sh bash zsh shell console shell-session shellscript terminal");

/// Quotes `word` so that a POSIX shell reads it as one word.
pub fn shell_quote(word: &str) -> Cow<'_, str> {
    shlex::Quoter::new().allow_nul(true).quote(word).unwrap_or(word.into())
}

/// The commands of a code block, with each on its original line. If the block has `$` prompts,
/// the lines without one are output, and become empty.
pub fn typed_commands(block: &str) -> String {
    if !block.lines().any(|line| line.starts_with("$ ")) {
        return block.to_owned();
    }
    let mut continues = false;
    let line = |line: &str| {
        let command = line.strip_prefix("$ ").or(continues.then_some(line)).unwrap_or_default();
        continues = command.ends_with('\\');
        format!("{command}\n")
    };
    block.lines().map(line).collect()
}

#[test]
fn output_is_blanked_and_continued_lines_are_kept() {
    assert_eq!(typed_commands("$ ls \\\n  -l\ntotal 0\n$ pwd"), "ls \\\n  -l\n\npwd\n");
}
