//! Finds the script in the arguments of `cmd`, `powershell` and `pwsh`.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::word::Origin;
use super::{Word, listed};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Language {
    PowerShell,
    Cmd,
}

/// What one of these shells is started to run.
pub(super) enum Launch {
    Script(Language, Word),
    /// A script's file, and its arguments.
    File(Vec<Word>),
}

/// PowerShell's own options that take a value. Any start of a name stands for the name.
const VALUED: &str = "executionpolicy ep windowstyle workingdirectory wd inputformat if outputformat of \
    configurationname configurationfile custompipename settingsfile psconsolefile encodedarguments ea version";

/// What `program` runs and in which folder, if it is one of these shells. `input` gives its
/// standard input.
pub(super) fn launched(
    program: &str,
    args: &[Word],
    input: &dyn Fn() -> Option<Word>,
) -> Option<(Launch, Option<Word>)> {
    let program = program.to_ascii_lowercase();
    match program.strip_suffix(".exe").unwrap_or(&program) {
        "cmd" => Some((Launch::Script(Language::Cmd, cmd(args, input)?), None)),
        name @ ("pwsh" | "powershell") => powershell(args, name == "pwsh", input),
        _ => None,
    }
}

fn cmd(args: &[Word], input: &dyn Fn() -> Option<Word>) -> Option<Word> {
    for (at, word) in args.iter().enumerate() {
        // Git Bash turns `/c` into a path, so there it is written `//c`.
        let switch = word.prefix().trim_start_matches('/');
        let slashes = word.prefix().len() - switch.len();
        if slashes == 0 || switch == "?" {
            return (word.literal().is_none()).then(|| word.clone());
        }
        if switch.starts_with(['c', 'C', 'k', 'K', 'r', 'R']) {
            let attached = Some(word.skip(slashes + 1)).filter(|rest| !rest.text().is_empty());
            let words: Vec<Word> = attached.into_iter().chain(args[at + 1..].to_vec()).collect();
            return Some(joined(&words, "\""));
        }
    }
    input()
}

/// `takes_file` says that a first operand is a script's file, as for `pwsh`, and not a command.
fn powershell(
    mut args: &[Word],
    takes_file: bool,
    input: &dyn Fn() -> Option<Word>,
) -> Option<(Launch, Option<Word>)> {
    let script = |text| Launch::Script(Language::PowerShell, text);
    let mut directory = None;
    let (is_file, rest) = loop {
        let Some((word, rest)) = args.split_first() else { break (false, args) };
        let name = word.text().trim_start_matches(['-', '/']).to_ascii_lowercase();
        if name.is_empty() || name.len() == word.text().len() || name.contains(['/', '.']) {
            break (takes_file, args);
        }
        let is = |names: &str| names.split_whitespace().any(|full| full.starts_with(&name));
        if is("command commandwithargs cwa file") {
            break (is("file"), rest);
        } else if is("encodedcommand ec") {
            let text = rest.first()?;
            let text = text.literal().and_then(decoded).unwrap_or(Word::unknown(text.span.clone()));
            return Some((script(text), directory));
        } else if is("help ?") || (takes_file && is("version")) {
            return None;
        } else if is("workingdirectory wd") && name != "w" {
            directory = rest.first().map(Word::with_slashes);
        }
        let takes_value = is(VALUED) && !listed("i s", &name);
        args = rest.get(usize::from(takes_value)..)?;
    };
    let launch = match rest.split_first() {
        None => script(input()?),
        Some((dash, _)) if dash.text() == "-" => script(input()?),
        Some((file, rest)) if is_file => {
            let file = Some(file.with_slashes()).filter(|file| file.base_name().is_some())?;
            Launch::File([&[file], rest].concat())
        }
        Some(_) => script(joined(rest, "")),
    };
    Some((launch, directory))
}

/// The text of `-EncodedCommand`, which is UTF-16 in Base64.
fn decoded(text: &str) -> Option<Word> {
    let bytes = BASE64_STANDARD.decode(text).ok()?;
    Some(Word::quoted(&encoding_rs::UTF_16LE.decode(&bytes).0))
}

/// The words as one line, with `quote` around each that holds a space. A single word is the line.
fn joined(words: &[Word], quote: &str) -> Word {
    if let [line] = words {
        return line.clone();
    }
    let mut line = Word::default();
    for word in words {
        let quote = if word.text().contains(' ') { quote } else { "" };
        line.push(quote, Origin::Quoted);
        line.extend(word);
        line.push(&format!("{quote} "), Origin::Quoted);
    }
    line
}
