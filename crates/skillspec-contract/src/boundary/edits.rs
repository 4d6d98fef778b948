//! Who makes each write of a call, and what text it adds. Tools with `direct` or `content` need that.

use std::path::Path;
use std::sync::Arc;

use regex::Regex;
use skillspec_parser::shell::{Command, RedirectKind, TextEdit, Word, listed, patch_edits};

use super::access::{Access, AccessCollector};
use super::opaque::is_transparent;
use super::path::Extent;
use super::reach::ShellCommand;
use super::{Call, Place, Reach};

/// Programs with which the agent itself edits a file, although they could do anything.
const EDITORS: &str = "perl ruby awk gawk mawk ed ex vi vim nvim apply_patch applypatch";
/// Programs that change a file without adding text to it.
const TEXTLESS: &str = "rm rmdir unlink shred trash rimraf mkdir touch truncate chmod chown chgrp";

/// One write of a call.
#[derive(Debug, Clone)]
pub(super) struct Edit {
    pub(super) access: Access,
    /// The index of the command that it belongs to, by an argument or a redirection.
    pub(super) command: Option<usize>,
    /// Whether the agent chose the file's content, and not a program that generates it.
    pub(super) by_agent: bool,
    /// `None` if the call does not show it.
    pub(super) text: Option<Arc<Text>>,
}

#[derive(Debug, Default)]
pub(super) struct Text {
    added: String,
    replaced: Replaced,
    /// The call may add more than `added`.
    is_partial: bool,
}

/// What the added text takes the place of.
#[derive(Debug, Default)]
enum Replaced {
    #[default]
    Nothing,
    Text(String),
    File,
    /// Either the file or nothing, as `>` and `>>` are not told apart.
    FileOrNothing,
}

impl Text {
    fn of(edit: &TextEdit) -> Self {
        let replaced = edit.removed.clone().map_or(Replaced::File, Replaced::Text);
        Self { added: edit.added.clone(), replaced, is_partial: false }
    }

    fn streamed(added: String) -> Self {
        let is_partial = added.contains(['$', '`']);
        Self { added, replaced: Replaced::FileOrNothing, is_partial }
    }
}

impl Edit {
    /// Whether the call shows all the text that it adds.
    pub(super) fn shows_text(&self) -> bool {
        self.text.as_ref().is_some_and(|text| !text.is_partial)
    }

    /// A match of `regex` in the added text, if that has more matches than the text it replaces.
    /// `file` gives the present text of a file.
    pub(super) fn adds(&self, regex: &Regex, file: impl Fn(&Path) -> String) -> Option<&str> {
        let (Access::Write(path, _), Some(text)) = (&self.access, &self.text) else { return None };
        let found = regex.find_iter(&text.added).last()?;
        let before = match &text.replaced {
            Replaced::Nothing => String::new(),
            Replaced::Text(text) => text.clone(),
            Replaced::File => file(path.path()),
            Replaced::FileOrNothing => {
                let (old, new) =
                    (file(path.path()), text.added.lines().collect::<rustc_hash::FxHashSet<_>>());
                old.lines()
                    .filter(|line| new.contains(line))
                    .flat_map(|line| [line, "\n"])
                    .collect()
            }
        };
        (regex.find_iter(&text.added).count() > regex.find_iter(&before).count())
            .then_some(found.as_str())
    }
}

impl Reach {
    /// A change to the file at `path` that was found on the disk, so that its author and its text
    /// are not known.
    #[doc(hidden)]
    pub fn of_changed_file(path: &Path, place: &Place) -> Self {
        let reach = Self::of(None, &[Call::Write(path.to_string_lossy().into_owned())], place);
        Self { edits: Vec::new(), ..reach }
    }

    /// Says what text the client's own tool puts into the files that it writes.
    #[doc(hidden)]
    pub fn add_texts(&mut self, texts: &[TextEdit], place: &Place) {
        let own = self.edits.extract_if(.., |edit| edit.command.is_none()).collect();
        self.edits.extend(with_texts(own, texts, &AccessCollector::new(place)));
    }

    /// Notes the writes among `accesses`, which the client's own tool makes.
    pub(super) fn note_tool_edits(&mut self, accesses: &[Access]) {
        self.edits.extend(writes(accesses, None, true, None));
    }

    /// Notes the writes of `command`: those of its `redirected` output and, if it has any words,
    /// those of the last of [`Self::commands`]. `line` has all the commands of its shell line.
    pub(super) fn note_shell_edits(
        &mut self,
        line: &[Command],
        command: &Command,
        redirected: &[Access],
        collector: &AccessCollector,
    ) {
        let Some(run) = self.commands.last().filter(|_| !command.words.is_empty()) else {
            return self.edits.extend(writes(redirected, None, true, Some(Text::default())));
        };
        let is_write = |access: &Access| matches!(access, Access::Write(..));
        if !redirected.iter().chain(&run.accesses).any(is_write) {
            return;
        }
        let (at, by_agent) = (Some(self.commands.len() - 1), is_by_agent(run, line, command));
        let output = printed(line, command).map(Text::streamed);
        let mut edits = writes(redirected, at, by_agent, output);
        let name = run.call.name().unwrap_or_default();
        let input = || input(line, command);
        let text = match name {
            "tee" | "sponge" => input().map(Text::streamed),
            "sed" | "gsed" => substitutions(command),
            _ => listed(TEXTLESS, name).then(Text::default),
        };
        let named = writes(&run.accesses, at, by_agent, text);
        let patches =
            input().into_iter().chain(command.args().iter().map(|word| word.text().to_owned()));
        let patches: Vec<_> = patches.flat_map(|patch| patch_edits(&patch)).collect();
        edits.extend(with_texts(named, &patches, collector));
        self.edits.append(&mut edits);
    }
}

fn writes(
    accesses: &[Access],
    command: Option<usize>,
    by_agent: bool,
    text: Option<Text>,
) -> Vec<Edit> {
    let text = text.map(Arc::new);
    let edit =
        |access: &Access| Edit { access: access.clone(), command, by_agent, text: text.clone() };
    accesses.iter().filter(|access| matches!(access, Access::Write(..))).map(edit).collect()
}

/// `edits`, where each one that has no text is replaced by one for each of `texts` about its file.
fn with_texts(edits: Vec<Edit>, texts: &[TextEdit], collector: &AccessCollector) -> Vec<Edit> {
    let files = |text: &TextEdit| {
        let located = collector.locate(&Word::quoted(&text.path)).into_iter();
        located.flat_map(|file| file.on_disk(Extent::Itself, collector.place)).collect::<Vec<_>>()
    };
    let texts: Vec<_> = texts.iter().map(|text| (files(text), Arc::new(Text::of(text)))).collect();
    let mut completed = Vec::new();
    for edit in edits {
        let is_about =
            |files: &[_]| matches!(&edit.access, Access::Write(file, _) if files.contains(file));
        let own = texts.iter().filter(|(files, _)| edit.text.is_none() && is_about(files));
        let own: Vec<_> =
            own.map(|(_, text)| Edit { text: Some(text.clone()), ..edit.clone() }).collect();
        if own.is_empty() { completed.push(edit) } else { completed.extend(own) }
    }
    completed
}

fn is_by_agent(run: &ShellCommand, line: &[Command], command: &Command) -> bool {
    let is_own_tool = match run.call.name() {
        Some("git") => matches!(run.call.subcommand(), Some("apply" | "am" | "mv" | "rm")),
        Some(name) if listed(EDITORS, name) => true,
        _ => is_transparent(run) && !run.wrapper,
    };
    let passes_text_on = |source: &Command| {
        source.program().is_some_and(|name| {
            listed("echo printf", name)
                || listed(EDITORS, name)
                || super::programs::find(name).is_some_and(|known| known.plain)
        })
    };
    is_own_tool && outermost(line, command).piped_from.iter().all(|at| passes_text_on(&line[*at]))
}

/// The wrapper that runs `command`, such as `sudo`, or else the command itself.
fn outermost<'a>(line: &'a [Command], command: &'a Command) -> &'a Command {
    let wrapper = |inner: &&Command| {
        inner.parent.filter(|_| inner.wrapped && inner.piped_from.is_empty()).map(|at| &line[at])
    };
    std::iter::successors(Some(command), wrapper).last().unwrap_or(command)
}

fn heredoc(command: &Command) -> Option<String> {
    let found = command.redirects.iter().rfind(|redirect| redirect.kind == RedirectKind::Text);
    found.map(|redirect| redirect.target.text().to_owned())
}

/// What `command` gets on its standard input, if the line spells that out.
fn input(line: &[Command], command: &Command) -> Option<String> {
    let outer = outermost(line, command);
    heredoc(command)
        .or_else(|| heredoc(outer))
        .or_else(|| printed(line, &line[*outer.piped_from.last()?]))
}

/// What `command` prints, if the line spells that out.
fn printed(line: &[Command], command: &Command) -> Option<String> {
    let words = || command.args().iter().map(Word::text).filter(|word| !listed("-n -e", word));
    match command.program()? {
        "echo" | "printf" => Some(words().collect::<Vec<_>>().join(" ").replace("\\n", "\n")),
        "cat" if command.args().is_empty() => heredoc(command).or_else(|| {
            let source = &line[*command.piped_from.last()?];
            (source.program() != Some("cat")).then(|| printed(line, source))?
        }),
        _ => None,
    }
}

/// The two sides of the `s` commands of a `sed`, without their backslashes.
fn substitutions(command: &Command) -> Option<Text> {
    let (mut removed, mut added) = (String::new(), String::new());
    let scripts = command.args().iter().flat_map(|word| word.text().split(';'));
    for script in scripts
        .map(|script| script.trim_start_matches(|c: char| c.is_ascii_digit() || ", $".contains(c)))
    {
        let Some(rest) = script.strip_prefix('s') else { continue };
        let Some(delimiter) = rest.chars().next().filter(char::is_ascii_punctuation) else {
            continue;
        };
        if let [_, old, new, _] = rest.split(delimiter).collect::<Vec<_>>()[..] {
            removed.extend([&old.replace('\\', ""), "\n"]);
            added.extend([&new.replace('\\', ""), "\n"]);
        }
    }
    (!added.is_empty()).then_some(Text {
        added,
        replaced: Replaced::Text(removed),
        is_partial: true,
    })
}
