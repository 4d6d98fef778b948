//! The commands of `cmd` and the file programs of Windows, each with the POSIX command that does
//! the same.

use super::{Argument, Builtin, Meaning, words};
use crate::shell::{Word, listed};

/// Names, the POSIX command, and the option that each `/x` switch stands for.
type Row = (&'static str, &'static str, &'static [(&'static str, &'static str)]);

#[rustfmt::skip]
const BUILTINS: &[Row] = &[
    ("type", "cat", &[]),
    ("del erase", "rm", &[("/s", "-r"), ("/q", "-f"), ("/f", "-f")]),
    ("rd rmdir", "rm -d", &[("/s", "-r"), ("/q", "-f")]),
    ("copy", "cp", &[("/y", "-f")]),
    ("move ren rename", "mv", &[("/y", "-f")]),
    ("md mkdir", "mkdir", &[]),
    ("mklink", "ln -s", &[]),
    ("cd chdir", "cd", &[]),
    ("dir", "ls", &[("/s", "-R")]),
    ("set", "export", &[]),
];

#[rustfmt::skip]
const PROGRAMS: &[Row] = &[
    ("xcopy robocopy", "cp -r", &[]),
    ("findstr", "grep", &[("/s", "-r"), ("/v", "-v"), ("/m", "-l")]),
    ("fc", "diff", &[]),
];

/// What `name`, in lower case, stands for in `cmd`.
pub(super) fn find(name: &str, arguments: &[Argument]) -> Option<Builtin> {
    if name != "start" {
        return translated(BUILTINS, name, arguments).or_else(|| program(name, arguments));
    }
    let written = arguments.concat();
    let mut rest = written[1..].iter().peekable();
    // A first argument in quotes is the window's title.
    rest.next_if(|word| !word.starts_bare());
    while let Some(switch) = rest.next_if(|word| is_switch(word)) {
        rest.next_if(|_| switch.text().eq_ignore_ascii_case("/d"));
    }
    let meaning = Meaning::Starts(rest.cloned().collect());
    Some(Builtin { written, meaning })
}

/// What `name`, in lower case, stands for if it is a program that comes with Windows.
pub(super) fn program(name: &str, arguments: &[Argument]) -> Option<Builtin> {
    translated(PROGRAMS, name.strip_suffix(".exe").unwrap_or(name), arguments)
}

fn translated(rows: &[Row], name: &str, arguments: &[Argument]) -> Option<Builtin> {
    let (_, posix, options) = rows.iter().find(|(names, ..)| listed(names, name))?;
    let given = arguments.get(1..)?.concat();
    let (switches, mut operands): (Vec<&Word>, Vec<&Word>) =
        given.iter().partition(|w| is_switch(w));
    let has = |switch: &str| {
        let mut letters = switches.iter().flat_map(|word| word.text().split('/'));
        letters.any(|letter| letter.eq_ignore_ascii_case(&switch[1..]))
    };
    let mut command = words(posix);
    command.extend(options.iter().filter(|(from, _)| has(from)).map(|(_, to)| Word::quoted(to)));
    match name {
        "mklink" => operands.reverse(),
        "robocopy" => operands.truncate(2),
        _ => {}
    }
    let mut paths: Vec<Word> = operands.iter().map(|word| word.as_wildcard_path()).collect();
    match (name, &mut paths[..]) {
        ("cd" | "chdir", []) => command = words("pwd"),
        ("ren" | "rename", [old, new]) => *new = old.joined(&Word::quoted("/../")).joined(new),
        ("set", [assignment, ..]) => {
            let (name, value) = assignment.assignment()?;
            *assignment = Word::quoted(&format!("{}=", name.to_uppercase())).joined(&value);
        }
        ("findstr", _) => {
            let is_phrase = |word: &&&Word| word.prefix().to_lowercase().starts_with("/c:");
            let mut texts: Vec<Word> =
                switches.iter().filter(is_phrase).map(|w| w.skip(3)).collect();
            if texts.is_empty() && !paths.is_empty() {
                // Each word of the first operand is a text to search for.
                texts = operands[0].literal().map_or_else(|| vec![operands[0].clone()], words);
                paths.remove(0);
            }
            command.extend(texts.into_iter().flat_map(|text| [Word::quoted("-e"), text]));
            if has("/s") {
                paths = paths.iter().flat_map(in_every_subfolder).collect();
            }
        }
        _ => {}
    }
    command.append(&mut paths);
    let mut program = Word::quoted(name);
    program.mark_as_builtin();
    let written = [program].into_iter().chain(given.into_iter().map(Word::or_with_slashes));
    Some(Builtin { written: written.collect(), meaning: Meaning::Command(command) })
}

/// `findstr /s KEY src/*.js` searches the files of that name at any depth below `src`.
fn in_every_subfolder(path: &Word) -> Vec<Word> {
    let Some(text) = path.literal() else { return vec![path.clone()] };
    let (folder, name) = text.rsplit_once('/').unwrap_or((".", text));
    let name = if name == "*.*" { "*" } else { name };
    vec![Word::quoted(&format!("--include={name}")), Word::quoted(folder)]
}

/// Whether `word` is `/s`, `/s/q` or `/c:text`, and not a path such as `/tmp/a`.
fn is_switch(word: &Word) -> bool {
    let Some(name) = word.text().strip_prefix('/') else { return false };
    let name = name.split(':').next().unwrap_or_default();
    !name.contains('.') && (!name.contains('/') || name.split('/').all(|part| part.len() == 1))
}
