//! What a text tells the agent to do. No rule may stand in the way of that.

use rustc_hash::FxHashSet;
use skillspec_parser::CodeBlock;
use skillspec_parser::text::{SHELL_LANGUAGES, WordSet, typed_commands};

use super::code::{self, PROGRAMS};
use super::document::Document;
use super::tokens::{Phrase, among};
use super::verbs::{self, Form};

/// Words that mark a sentence or an example as one of what not to do.
static WARNINGS: WordSet = WordSet::new(
    "never not don dont no avoid bad wrong incorrect forbidden prohibited banned disallowed anti
    instead rather deprecated dangerous destructive blocked blocks unsafe vulnerable mistakes pitfalls ts",
);
/// The same, in a comment of a code block.
static REJECTIONS: WordSet = WordSet::new(
    "never not don dont avoid bad wrong incorrect forbidden anti instead before deprecated old",
);
static APPROVALS: WordSet = WordSet::new("good correct right better preferred after do new");
static INVITATIONS: WordSet = WordSet::new("run use execute with via using try then call");
/// How lines of other languages and of output begin, in a block that is marked as shell.
const NOT_PROGRAMS: &str =
    "import from const let var def feat fix chore or and if then else elif fi
    for do done while case esac export echo the a return function set source";
pub(super) const CROSSES: [char; 4] = ['❌', '✗', '🚫', '⛔'];
const MAX_COMMANDS: usize = 400;

/// A command line that the text recommends.
pub(super) struct Command {
    pub(super) text: String,
    pub(super) line: usize,
}

#[derive(Default)]
pub(super) struct Shown {
    pub(super) commands: Vec<Command>,
    programs: FxHashSet<String>,
}

impl Shown {
    pub(super) fn of(document: &Document) -> Self {
        let mut shown = Self::default();
        let source = document.prose.source;
        for block in &document.outline.code_blocks {
            let is_shell = SHELL_LANGUAGES.has(&block.language);
            if !is_shell
                && !block.language.is_empty()
                && !among(&block.language, "powershell pwsh cmd bat")
            {
                continue;
            }
            let (first, good) = (source.line(block.content.start), good_lines(document, block));
            for (at, text) in
                command_lines(block).into_iter().filter(|(at, _)| good.get(*at) == Some(&true))
            {
                let program = text.split(' ').next().unwrap_or_default();
                if is_shell && is_program_name(program) {
                    shown.programs.insert(program.to_owned());
                }
                if is_shell || shown.is_command(&text) {
                    shown.commands.push(Command { text, line: first + at });
                }
            }
        }
        for code in &document.outline.code_spans {
            let after = &document.text[code.span.end..];
            // "The `a` command" only names it, and "`a` with `--b`" is not yet whole.
            let is_named = after.starts_with(" command")
                && !document.text[..code.span.start].ends_with("un the ");
            let is_partial = is_named || after.starts_with(" with `-");
            if shown.is_command(&code.text) && !is_partial && is_invited(document, code.span.start)
            {
                let (text, line) = (code.text.clone(), source.line(code.span.start));
                shown.commands.push(Command { text, line });
            }
        }
        shown.commands.truncate(MAX_COMMANDS);
        shown
    }

    /// Whether `code` starts with a program or a script.
    pub(super) fn is_command(&self, code: &str) -> bool {
        let mut words = code.split_whitespace().skip_while(|word| is_assignment(word));
        let program = words.next().unwrap_or_default();
        let is_script = code::is_script(program) && (program.contains('/') || code.contains(' '));
        let is_cmdlet = program.split_once('-').is_some_and(|(verb, noun)| {
            among(verb, "Get Set New Remove Invoke Start Stop Install")
                && noun.starts_with(char::is_uppercase)
        });
        (is_cmdlet || PROGRAMS.has(program) || self.programs.contains(program) || is_script)
            && !code.contains(" = ")
    }

    /// The program of most of the text's commands.
    pub(super) fn main_program(&self) -> Option<&str> {
        let starts = |program: &str| {
            self.commands.iter().filter(|it| it.text.split(' ').next() == Some(program)).count()
        };
        let mut programs = self.programs.iter().map(String::as_str);
        programs.find(|program| starts(program) * 2 > self.commands.len().max(4))
    }
}

pub(super) fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_uppercase() || c == '_')
    })
}

fn is_program_name(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_lowercase())
        && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
        && !among(word, NOT_PROGRAMS)
}

/// The commands of a code block without their comments, each with the index of its first line.
pub(super) fn command_lines(block: &CodeBlock) -> Vec<(usize, String)> {
    let (mut lines, mut continues) = (Vec::<(usize, String)>::new(), false);
    for (at, line) in typed_commands(&block.text).lines().enumerate() {
        let line = line.split(" #").next().unwrap_or(line).trim();
        let text = line.trim_end_matches('\\').trim_end();
        match lines.last_mut().filter(|_| continues) {
            Some((_, command)) => command.extend([" ", text]),
            None if text.is_empty() || text.starts_with('#') => {}
            None => lines.push((at, text.to_owned())),
        }
        continues = line.ends_with('\\');
    }
    lines
}

fn warns(text: &str) -> bool {
    text.contains(CROSSES) || WARNINGS.any_in(text)
}

/// For each line of `block`, whether it is an example to follow. The line above the block and the
/// comments in it may say that it is not.
fn good_lines(document: &Document, block: &CodeBlock) -> Vec<bool> {
    let above = document.text[..block.span.start].trim_end();
    let above = &above[above.ceil_char_boundary(above.len().saturating_sub(200))..];
    let above = above.rsplit('\n').next().unwrap_or_default();
    let last = above.rsplit(". ").next().unwrap_or(above);
    let introduces = !last.trim_end_matches(['*', '_']).ends_with('.');
    let starts_good = !introduces || !warns(last) || last.to_ascii_lowercase().contains("instead");
    let (mut is_good, mut after_gap) = (starts_good, false);
    let rejects =
        |text: &str| text.contains(CROSSES) || REJECTIONS.any_in(text) && !text.contains("before ");
    let line = |line: &str| {
        let text = line.trim_start();
        let starts_part = std::mem::replace(&mut after_gap, text.is_empty());
        if ["#", "//", "--", "/*", "<!--"].iter().any(|mark| text.starts_with(mark)) {
            let approves = text.contains(['✅', '✓']) || APPROVALS.any_in(text);
            is_good = !rejects(text) && (is_good || approves || starts_part && starts_good);
            return false;
        }
        let comment = line.split_once(" #").or(line.split_once(" //"));
        is_good && !comment.is_some_and(|(_, comment)| rejects(comment))
    };
    block.text.lines().map(line).collect()
}

/// Whether the words before the code at `offset` tell the reader to run it.
fn is_invited(document: &Document, offset: usize) -> bool {
    let blocks = &document.outline.blocks;
    let block = blocks.partition_point(|block| block.span.end <= offset);
    let Some(span) = blocks.get(block).map(|it| it.span).filter(|it| it.contains(offset)) else {
        return false;
    };
    let start = document.text.ceil_char_boundary(offset.saturating_sub(200)).max(span.start);
    let before = &document.text[start..offset];
    let before = before.rsplit(". ").next().unwrap_or(before);
    let clause = before.rsplit([';', '—']).next().unwrap_or(before);
    let is_label = clause.trim_end_matches(['*', ' ']).ends_with(':');
    let is_listed = offset == span.start && !document.is_skill();
    let mut above = document.lead_ins(block).take(1).chain(document.headings(block).take(1));
    let header = || document.column(block).map(|cell| cell.header);
    (is_label || is_listed || INVITATIONS.any_in(clause))
        && !warns(clause)
        && !(is_listed && warns(document.block_text(block)))
        && !above.any(warns)
        && !header().is_some_and(warns)
}

impl Document<'_> {
    /// The line of an example that has `text`, and is not marked as a bad one.
    pub(super) fn example_with(&self, matches: impl Fn(&str) -> bool) -> Option<usize> {
        let mut blocks = self.outline.code_blocks.iter().filter(|block| matches(&block.text));
        let in_block = blocks.find_map(|block| {
            let mut lines = block.text.lines().zip(good_lines(self, block));
            let at = lines.position(|(line, is_good)| is_good && matches(line))?;
            Some(self.prose.source.line(block.content.start) + at)
        });
        in_block.or_else(|| {
            let mut spans = self.outline.code_spans.iter().filter(|code| matches(&code.text));
            let is_advised = |start: usize| {
                ["Use ", " use "].iter().any(|verb| self.text[..start].ends_with(verb))
                    && is_invited(self, start)
            };
            Some(
                self.prose.source.line(
                    spans
                        .find(|code| {
                            is_advised(code.span.start)
                                && !self.text[code.span.end..].starts_with(" only")
                        })?
                        .span
                        .start,
                ),
            )
        })
    }

    /// The files that the text says to write, each with its line. One without a name is `None`.
    pub(super) fn outputs(&self) -> Vec<(Option<String>, usize)> {
        const WRITING: &str = "write save create generate edit update modify append overwrite add build produce export";
        const FILES: &str = "file files xlsx docx pptx pdf csv workbook spreadsheet disk";
        let mut found = Vec::new();
        // A description lists what the skill knows of, and gives no orders.
        for block in (0..self.outline.blocks.len())
            .filter(|&at| self.description != Some(self.outline.blocks[at].span))
        {
            if self.lead_ins(block).chain(self.headings(block).take(1)).any(warns) {
                continue;
            }
            for sentence in self.sentences(block).iter().filter(|it| !warns(it.text)) {
                let words = &sentence.tokens;
                let is_order = |at: &usize| {
                    let verb = verbs::verb(&words[*at]).filter(|it| it.1 == Form::Base);
                    let opens =
                        *at == 0 || words[at - 1].is_punctuation() || words[at - 1].is("and then");
                    opens && verb.is_some_and(|(verb, _)| among(verb, WRITING))
                };
                let Some(verb) = (0..words.len()).find(is_order) else { continue };
                let object = &words[verb..];
                let object =
                    &object[..object.until(|it| it.is("from using with by") || it.is_mark(";—"))];
                let line = self.prose.source.line(sentence.span.start);
                let paths = object.codes().into_iter().filter_map(|it| code::path_glob(&it, false));
                let paths: Vec<_> = paths.map(|path| (Some(path), line)).collect();
                found.extend((paths.is_empty() && object.has(FILES)).then_some((None, line)));
                found.extend(paths);
            }
        }
        found
    }
}
