//! The files and hosts that git's arguments name.

use skillspec_parser::shell::{Command, Word};

use super::access::AccessCollector;
use super::command::Invocation;
use super::host;
use super::path::Extent;
use super::programs::Operands;

pub(super) fn add_accesses(collector: &mut AccessCollector, command: &Command, call: &Invocation) {
    let folders = call.options.iter().filter(|given| given.position == 0 && given.name == "-C");
    folders.filter_map(|given| given.value.as_ref()).for_each(|folder| collector.enter(folder));
    let Some(subcommand) = call.subcommand() else { return };
    let operands = &call.operands[1..];
    let words: Vec<&Word> = operands.iter().map(|operand| &operand.word).collect();
    call.values("--output").for_each(|file| collector.write(file, Extent::Itself));
    if subcommand == "grep" {
        collector.git_grep(call);
    }
    match subcommand {
        "add" | "blame" | "hash-object" => words.iter().for_each(|path| collector.read(path)),
        "diff" if !call.has("--stat --name-only --name-status --quiet") => {
            words.iter().for_each(|path| collector.read(path))
        }
        "show" | "cat-file" | "log" | "grep" => {
            for operand in operands {
                match operand.word.prefix().find(':') {
                    Some(colon) if subcommand != "grep" => {
                        collector.read(&operand.word.skip(colon + 1))
                    }
                    _ if operand.after_dashes
                        && (subcommand != "log" || call.has("-p --patch")) =>
                    {
                        collector.read(&operand.word)
                    }
                    _ => {}
                }
            }
        }
        "rm" if !call.has("--cached") => {
            words.iter().for_each(|path| collector.write(path, Extent::Parts))
        }
        "mv" => collector.transfer(Operands::Move, call, words),
        "restore" if !call.has("-S --staged") || call.has("-W --worktree") => {
            words.iter().for_each(|path| collector.write(path, Extent::Parts));
        }
        "checkout" => {
            // A lone operand is usually a branch, and a branch may be called `src/fix`.
            let is_path = |at: usize| {
                operands[at].after_dashes || at > 0 || looks_like_file(words[at].text())
            };
            (0..words.len())
                .filter(|at| is_path(*at))
                .for_each(|at| collector.write(words[at], Extent::Parts));
        }
        "clean" if !call.has("-n --dry-run") => {
            let extent = if call.has("-x -X") { Extent::Tree } else { Extent::Parts };
            let here = Word::quoted(".");
            let paths = if words.is_empty() { vec![&here] } else { words };
            paths.iter().for_each(|path| collector.write(path, extent));
        }
        "stash" if call.has("-a --all") => collector.write(&Word::quoted("."), Extent::Tree),
        "apply" | "am" => collector.patch(command),
        "clone" | "fetch" | "pull" | "push" | "ls-remote" => {
            words
                .first()
                .filter(|address| host::is_remote(address.text()))
                .into_iter()
                .for_each(|a| collector.fetch(a));
            words
                .get(1)
                .filter(|_| subcommand == "clone")
                .into_iter()
                .for_each(|to| collector.write(to, Extent::Itself));
        }
        _ => {}
    }
}

pub(super) fn looks_like_file(text: &str) -> bool {
    let extension = text.rsplit_once('.').map(|(_, extension)| extension);
    text.starts_with('.')
        || text.ends_with('/')
        || extension.is_some_and(|e| e.len() > 1 && e.bytes().all(|b| b.is_ascii_alphabetic()))
}
