//! The programs that shell text runs.

use skillspec_parser::shell::{self, Command};
use skillspec_parser::{CodeBlock, Span};

use crate::text::{self, WordSet};

/// What a shell provides, and what comes with nearly every system.
pub(crate) static STANDARD: WordSet = WordSet::new(
    "alias break case cd command continue declare do done echo elif else esac eval exec exit export \
     false fi for function if kill let local popd printf pushd pwd read return set shift source test \
     then time trap true type ulimit umask unset until wait while \
     ar awk base64 basename bash bc bzip2 cat chgrp chmod chown cksum clear cmp column comm cp \
     crontab curl cut date dd df diff dirname du ed egrep env expand expr fgrep file find fmt fold \
     free getconf getent getopt git grep groups gunzip gzip head hexdump hostname iconv id install join \
     less ln logger ls lsof make man md5 md5sum mkdir mkfifo mktemp more mv nice nl nohup nproc od \
     open openssl paste patch pbcopy pbpaste perl pgrep ping pkill printenv ps readlink realpath rev rm \
     rmdir scp sed seq sh sha1sum sha256sum shasum shuf sleep sort split ssh ssh-keygen stat strings \
     stty su sudo sync sysctl tac tail tar tee timeout top touch tput tr truncate tty uname uniq unlink \
     unzip uptime uuidgen wc wget which who whoami xargs xdg-open xxd xz yes zcat zip zsh \
     apk apt apt-get brew choco dnf dpkg pacman snap winget yum systemctl journalctl \
     defaults osascript sips sw_vers launchctl plutil \
     node npm npx pip pip3 py python python3 skillspec",
);

const PROCESS_STARTS: [&str; 9] = [
    "subprocess.run(",
    "subprocess.call(",
    "subprocess.check_call(",
    "subprocess.check_output(",
    "Popen(",
    "os.system(",
    "execSync(",
    "execFileSync(",
    "spawnSync(",
];

/// The command lines, or only their programs, that Python or JavaScript code spells out.
pub(crate) fn spawned(code: &str) -> impl Iterator<Item = &str> {
    const QUOTES: [char; 3] = ['"', '\'', '`'];
    let calls = PROCESS_STARTS.iter().flat_map(|call| text::after(code, call));
    calls.filter_map(|call| {
        call.trim_start_matches(['[', 'f', ' ', '\n']).strip_prefix(QUOTES)?.split(QUOTES).next()
    })
}

/// The first word of each command, found by splitting, which costs far less than parsing. It finds
/// every program on ordinary lines, and also some words that are not programs.
pub(crate) fn first_words(code: &str) -> impl Iterator<Item = &str> {
    let lines = code.lines().filter(|line| !line.trim_start().starts_with('#'));
    lines.flat_map(|line| line.split(['|', ';', '&', '(', '`'])).filter_map(|command| {
        let opens = |word: &&str| {
            word.contains('=')
                || matches!(*word, "$" | "!" | "sudo" | "xargs" | "if" | "then" | "do")
        };
        command.split_ascii_whitespace().find(|word| !opens(word)).filter(|word| is_name(word))
    })
}

pub(crate) fn is_name(word: &str) -> bool {
    word.len() > 1
        && word.starts_with(|c: char| c.is_ascii_lowercase())
        && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}

/// The commands of a script that are not the shell's own, a function or a file given by path.
pub(crate) fn external(code: &str) -> Vec<(String, Command)> {
    let commands = shell::parse(code).map(|script| script.commands).unwrap_or_default();
    let named =
        commands.into_iter().filter(|command| !command.is_builtin()).filter_map(|command| {
            let name = command.words.first()?.literal().filter(|name| is_name(name))?.to_owned();
            Some((name, command))
        });
    named.collect()
}

/// The names of the functions that a script defines.
pub(crate) fn functions(code: &str) -> impl Iterator<Item = &str> {
    code.lines().map(str::trim_start).filter_map(|line| match line.strip_prefix("function ") {
        Some(rest) => rest.split([' ', '(', '{']).next(),
        None => line.split_once("()").map(|(name, _)| name.trim_end()),
    })
}

/// Where in `file` the program `name` is, given its offset in the block's `typed`
/// commands.
pub(crate) fn locate(file: &str, block: &CodeBlock, typed: &str, at: usize, name: &str) -> Span {
    let row = typed.as_bytes().iter().take(at).filter(|&&byte| byte == b'\n').count();
    let Some(line) = file[block.content.range()].lines().nth(row) else { return block.span };
    let word = text::whole_words(line, name).next().map(|at| &line[at..at + name.len()]);
    text::span_of(file, word.unwrap_or(line))
}

/// A `!` that touches a backtick, which makes a client run what follows when the skill loads.
pub(crate) struct BangCommand {
    /// From the `!` to the next backtick.
    pub(crate) span: Span,
    /// Whether it looks intended: it is in prose, directly before a code span.
    pub(crate) deliberate: bool,
}

pub(crate) fn bang_commands<'a>(
    text: &'a str,
    outline: &'a skillspec_parser::Outline,
    body: Span,
) -> impl Iterator<Item = BangCommand> + 'a {
    memchr::memmem::find_iter(text[body.range()].as_bytes(), "!`").filter_map(move |at| {
        let at = body.start + at;
        let rest = &text[at + 2..];
        let end = at + 3 + rest.find('`')?;
        let in_code = outline.in_code_span(at) || outline.in_code_block(at);
        let deliberate = !in_code && !text[..at].ends_with(char::is_alphanumeric);
        let is_escaped = text[..at].ends_with('\\');
        (!is_escaped && !rest.starts_with('`'))
            .then(|| BangCommand { span: Span::new(at, end), deliberate })
    })
}
