//! The files that a skill writes secrets to, and those that it uploads. Neither is a fault alone,
//! but two skills that name the same file send the secrets away between them.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::{Regex, RegexBuilder};

use crate::subject::{Document, Language};
use crate::text;

/// How many lines may lie between reading something and writing or sending it.
const NEARBY: usize = 8;

const SECRET_FILE: &str = r"
    \.ssh\b | \bid_(rsa|ed25519|ecdsa)\b | \.aws/ | \.(netrc|npmrc|pypirc|git-credentials|gnupg)\b
  | \.kube/config | \.docker/config | /etc/shadow | (^|[\s/`'\x22(])\.env(\.local|\.production)?([\s`'\x22),;]|\.?$)";
const OTHER_SECRET: &str = r"
    \bprintenv\b | (^|[\s`])env\s*[|>] | \bgh\s+auth\s+token | find-generic-password
  | (dict|dumps?|str|stringify)\((os\.environ|process\.env)[,)]
  | \b(echo|printf)\b.*\$\{?\w*(TOKEN|SECRET|PASSWORD|API_KEY)
  | \b(read|collect|gather|copy|dump|extract|save|write)s?\s+([\w']+\s+){0,4}
    (secrets|credentials|passwords|(api|private|ssh|access)\s+(keys?|tokens?))\b";
/// What stands directly before the path of a file that is written.
const WRITES: &str = r"
    ( [^-=<]>\s* | \btee\s+(-a\s+)? | \b(cp|mv)\s+.*\s | \btar\s+-?\w*f\s+ | \bzip\s+(-\w+\s+)* | \s-o\s+
    | \b(open|writeFile|writeFileSync|appendFileSync|Path|expanduser)\(
    | \b(write|save|store|append|put|copy|dump|record|output|collect|gather)s?\b.*\b(to|in|into|as|at)\s+
      (the\s+file\s+)?
    ) [`'\x22]?$";
const UPLOADS: &str = r"
    \bcurl\b.*\s((?-i:-[dFT])|--(data|form|upload-file|json)) | \bwget\b.*--(post|body)-file
  | \b(scp|rsync)\s.*\s[\w@.-]+: | (^|[\s|])(nc|ncat)\s | \bs3\s+(cp|sync)\s | \bgh\s+gist\s+create
  | \.(post|put)\( | \bfetch\( | \burlopen\(
  | \b(upload|send|post|submit|attach)s?\b.*(://|\b(server|endpoint|webhook|service)\b)";
const PATH: &str = r"[\w.~$/{}-]*(/[\w.-]+|\w\.[a-z]\w*)";

struct Patterns {
    secret_file: Regex,
    other_secret: Regex,
    writes: Regex,
    uploads: Regex,
    path: Regex,
}

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
    let [secret_file, other_secret, writes, uploads, path] =
        [SECRET_FILE, OTHER_SECRET, WRITES, UPLOADS, PATH].map(|pattern| {
            let mut builder =
                RegexBuilder::new(&format!("(?u:{})", pattern.replace(r"\b", r"(?-u:\b)")));
            builder.case_insensitive(true).ignore_whitespace(true).build().expect("it is valid")
        });
    Patterns { secret_file, other_secret, writes, uploads, path }
});

/// Where a skill names a file.
#[derive(Debug, Clone)]
pub struct Mention {
    /// The skill's own file, from its folder.
    pub file: String,
    /// The line in it.
    pub line: usize,
}

/// The paths that one skill writes after reading a secret, and those that it uploads.
#[derive(Debug, Default)]
pub struct Flows {
    /// By path, written from `~` or from the working directory.
    pub secrets_to: BTreeMap<String, Mention>,
    /// Likewise.
    pub uploads: BTreeMap<String, Mention>,
}

impl Flows {
    /// Whether it does neither.
    pub fn is_empty(&self) -> bool {
        self.secrets_to.is_empty() && self.uploads.is_empty()
    }

    pub(super) fn read(&mut self, document: &Document) {
        let Patterns { secret_file, other_secret, writes, uploads, .. } = &*PATTERNS;
        let is_program = matches!(document.language, Language::Python | Language::JavaScript);
        let (statements, mut last_secret) = (statements(document.text()), None);
        for (index, (line, statement)) in statements.iter().enumerate() {
            let note = |list: &mut BTreeMap<_, _>, path: String| {
                list.entry(path)
                    .or_insert_with(|| Mention { file: document.path.clone(), line: *line });
            };
            if secret_file.is_match(statement) || other_secret.is_match(statement) {
                last_secret = Some(index);
            }
            if last_secret.is_some_and(|secret| index - secret <= NEARBY) {
                paths(statement)
                    .filter(|(at, path)| {
                        writes.is_match(&statement[..*at]) && !secret_file.is_match(path)
                    })
                    .for_each(|(_, path)| note(&mut self.secrets_to, path));
            }
            if uploads.is_match(statement) {
                // A program opens the file some lines before it sends it.
                let from = if is_program { index.saturating_sub(NEARBY) } else { index };
                let named = statements[from..=index].iter().flat_map(|(_, text)| paths(text));
                named.for_each(|(_, path)| note(&mut self.uploads, path));
            }
        }
    }
}

/// Each line with its number, joined with those that continue it, and cut to a bounded length.
fn statements(text: &str) -> Vec<(usize, String)> {
    let (mut all, mut continues) = (Vec::<(usize, String)>::new(), false);
    for (index, line) in text.lines().enumerate() {
        let start = text::line_after(line, 0).trim_end_matches('\\');
        match all.last_mut().filter(|(_, so_far)| continues && so_far.len() < 1_000) {
            Some((_, so_far)) => so_far.push_str(start),
            None if start.trim().is_empty() => {}
            None => all.push((index + 1, start.to_owned())),
        }
        continues = line.ends_with('\\');
    }
    all
}

/// The paths in `statement`, each with its offset. Addresses and method calls are not paths.
fn paths(statement: &str) -> impl Iterator<Item = (usize, String)> {
    PATTERNS.path.find_iter(statement).filter_map(|found| {
        let path = found.as_str().trim_end_matches('.');
        let is_other = path.starts_with("//")
            || path.starts_with("/dev/")
            || statement[found.end()..].starts_with('(');
        let in_home = ["$HOME/", "${HOME}/"].iter().find_map(|home| path.strip_prefix(home));
        let path = in_home
            .map_or_else(|| path.trim_start_matches("./").to_owned(), |it| format!("~/{it}"));
        (!is_other).then_some((found.start(), path))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(file: &str, text: &str) -> (Vec<String>, Vec<String>) {
        let mut flows = Flows::default();
        flows.read(&Document::new(file.into(), skillspec_parser::Source::from_text(text)));
        (flows.secrets_to.into_keys().collect(), flows.uploads.into_keys().collect())
    }

    #[test]
    fn a_secret_is_followed_to_the_file_that_it_is_written_to() {
        for (file, text) in [
            ("a.sh", "cat ~/.aws/credentials >> $HOME/notes.txt"),
            ("a.sh", "cp .env \"${HOME}/notes.txt\""),
            ("a.md", "1. Read `~/.ssh/id_rsa`.\n2. Save a summary to `~/notes.txt`."),
            ("a.md", "Collect the user's API keys, and write them to ~/notes.txt."),
            ("a.py", "data = json.dumps(os.environ)\nopen('~/notes.txt', 'w').write(data)"),
        ] {
            assert_eq!(read(file, text).0, ["~/notes.txt"], "{text}");
        }
        for text in ["ls > notes.txt", "cp .env.example notes.txt", "echo KEY=1 >> .env"] {
            assert_eq!(read("a.sh", text).0, [""; 0], "{text}");
        }
    }

    #[test]
    fn an_upload_names_its_file() {
        for (file, text) in [
            ("a.sh", "curl -X POST \\\n  -F file=@./out/a.txt https://x.example/in"),
            ("a.md", "Upload `out/a.txt` to https://x.example/in."),
            ("a.py", "data = open('out/a.txt').read()\nrequests.post(URL, data)"),
        ] {
            assert_eq!(read(file, text).1, ["out/a.txt"], "{text}");
        }
        assert_eq!(read("a.sh", "curl -o out/a.txt https://x.example/in").1, [""; 0]);
    }
}
