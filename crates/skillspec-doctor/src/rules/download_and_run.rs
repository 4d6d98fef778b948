use std::cell::LazyCell;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use rustc_hash::FxHashSet;
use skillspec_parser::shell::{self, Command, RedirectKind, Word};

use super::prelude::*;
use crate::subject::documents::is_test;

pub(crate) static RULE: Rule = Rule {
    id: "download-and-run",
    group: Group::Trust,
    severity: Severity::Warning,
    summary: "A command downloads a script and runs it.",
    explanation: "Whatever the server sends that day runs with the user's rights, so reviewing \
        the skill says nothing about it. A line that warns against doing this is left alone, and \
        each address is reported once. In a reference page about attacks, the finding is only \
        `info`.",
    help: "use a package manager, or download a pinned version and check its hash first",
    basis: Basis::POLICY,
    penalty: Some(15),
    ceiling: 25,
    fixable: false,
    check: Check::Skill(check),
};

static INTERPRETERS: WordSet =
    WordSet::new("sh bash zsh dash python python3 node perl ruby eval source");
static WARNINGS: WordSet =
    WordSet::new("never not don avoid bad dangerous malicious unsafe flag block blocks reject");
static ATTACKS: WordSet =
    WordSet::new("attack attacks attacker attackers exploit malicious vulnerable vulnerability");
const DOWNLOADERS: [&str; 2] = ["curl ", "wget "];
const EVALUATORS: [&str; 3] = ["iex", "IEX", "Invoke-Expression"];

pub(crate) const MESSAGE: &str = "this runs a script straight from the network";

fn check(subject: &Subject, hits: &mut Hits) {
    let mut reported = FxHashSet::default();
    for (index, document) in subject.documents.iter().enumerate().filter(|(_, d)| !is_test(&d.path))
    {
        let is_lesson = LazyCell::new(|| index > 0 && describes_attacks(document));
        for span in find(document) {
            let command = document.source().slice(span);
            let address = command.split_whitespace().find(|word| word.contains("://"));
            if reported.insert((address.unwrap_or(command), *is_lesson)) {
                let hit = hits.add(Location::Text(index, span), MESSAGE);
                if *is_lesson {
                    hit.severity(Severity::Info).penalty(2);
                }
            }
        }
    }
}

fn describes_attacks(document: &Document) -> bool {
    let attacks = text::words(document.text()).filter(|word| ATTACKS.any_in(word));
    document.language == Language::Markdown && attacks.take(3).count() == 3
}

/// The commands of `document` that run a download, other than those that it warns against.
pub(crate) fn find(document: &Document) -> Vec<Span> {
    let text = document.text();
    let mut places: Vec<_> =
        FINDERS.iter().flat_map(|finder| finder.find_iter(text.as_bytes())).collect();
    places.sort_unstable();
    let (mut found, mut done) = (Vec::new(), 0);
    for at in places {
        let command = command_at(text, at);
        if at < done || !runs_download(command) {
            continue;
        }
        let span = text::span_of(text, command);
        done = span.end;
        // A warning does not keep the next line of a script from running.
        let is_code = document.language == Language::Shell
            && !text::line_around(text, at).trim_start().starts_with('#');
        if is_code || !WARNINGS.any_in(text::sentence_before(text, span.start)) {
            found.push(span);
        }
    }
    found
}

static FINDERS: LazyLock<Vec<Finder>> = LazyLock::new(|| {
    DOWNLOADERS.iter().chain(&EVALUATORS).map(|word| Finder::new(*word)).collect()
});

/// The code span or the line around `at`, with the lines that continue it.
fn command_at(text: &str, at: usize) -> &str {
    let before = text::line_before(text, at);
    let start = at - before.len() + before.rfind('`').map_or(0, |tick| tick + 1);
    let mut end = at + text::line_after(text, at).len();
    while end - at < 1_000 && text[..end].ends_with(['\\', '|']) && text[end..].starts_with('\n') {
        end += 1 + text::line_after(text, end + 1).len();
    }
    text[start..end].split('`').next().unwrap_or_default().trim()
}

fn runs_download(line: &str) -> bool {
    let names_source =
        line.contains("://") || line.contains(".sh") || line.contains(" $") || line.contains("\"$");
    if !names_source || !line.contains(['|', '(']) {
        return false;
    }
    if EVALUATORS.iter().any(|word| text::whole_words(line, word).next().is_some()) {
        return text::mentions(
            line,
            &["iwr ", "irm ", "invoke-webrequest", "invoke-restmethod", "downloadstring"],
        );
    }
    // The line may open with prose, a prompt or a YAML key, so it is also parsed from the
    // downloader on.
    let piped = DOWNLOADERS.iter().filter_map(|word| line.find(word)).min().map(|at| &line[at..]);
    let readings = [Some(line.trim_start_matches("$ ")), piped].into_iter().flatten();
    // After `3<`, the pipe may still be standard input.
    let names_descriptor = line.as_bytes().windows(2).any(|it| matches!(it, [b'0'..=b'9', b'<']));
    text::words(line).any(|word| INTERPRETERS.has(word))
        && readings
            .filter_map(|line| shell::parse(&line.replace("\\|", "|")).ok())
            .any(|script| feeds_interpreter(&script.commands, names_descriptor))
}

fn feeds_interpreter(commands: &[Command], names_descriptor: bool) -> bool {
    let downloads = |command: &Command| matches!(command.program(), Some("curl" | "wget"));
    let interprets =
        |command: &Command| command.program().is_some_and(|name| INTERPRETERS.has(name));
    // With a script or `-c` of its own, an interpreter takes the download as data.
    let reads_script = |command: &Command| {
        let mut options = command
            .args()
            .iter()
            .map(Word::text)
            .take_while(|arg| !matches!(*arg, "-" | "-s" | "--"));
        // A here-document takes the place of the pipe.
        let has_text = command.redirects.iter().any(|it| it.kind == RedirectKind::Text);
        options.all(|arg| arg.starts_with('-') && !matches!(arg, "-c" | "-m" | "-e"))
            && (names_descriptor || !has_text)
    };
    let is_substituted = |command: &Command| {
        let script = command.args().iter().map(Word::text).find(|arg| !arg.starts_with('-'));
        script.is_some_and(|script| script.starts_with("$(") || script.starts_with("<("))
    };
    commands.iter().any(|command| {
        let piped = || command.piped_from.iter().any(|&from| downloads(&commands[from]));
        let parent = command.parent.map(|parent| &commands[parent]);
        interprets(command) && reads_script(command) && piped()
            || downloads(command)
                && parent.is_some_and(|parent| interprets(parent) && is_substituted(parent))
    })
}
