//! Whether the quotes, brackets and blocks of a shell script close in order.
//!
//! The full shell parser rejects some valid scripts, and often cannot say where a fault lies. This
//! reading knows far less, and is quick. A script is reported only if both find fault with it.

use skillspec_parser::shell::MAX_DEPTH;

/// Where the script goes wrong, and how.
pub(crate) type Fault = (usize, String);

/// The first place at which something is left open, or is closed without being open.
pub(crate) fn first_fault(script: &str) -> Option<Fault> {
    Reader { text: script, at: 0, depth: 0, heredocs: Vec::new() }.commands(None).err()
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
    /// The last lines of the here-documents that start after this line.
    heredocs: Vec<&'a str>,
}

/// A block that is open: its offset, the word that opened it, and the word that must follow.
type Block<'a> = (usize, &'a str, &'static str);

impl<'a> Reader<'a> {
    fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    /// Reads to the end of the text, or of the `$(` at `opened`.
    fn commands(&mut self, opened: Option<usize>) -> Result<(), Fault> {
        let mut open: Vec<Block> = Vec::from_iter(opened.map(|at| (at, "$(", ")")));
        // The words since the start of the command.
        let mut words: Vec<&str> = Vec::new();
        while let Some(&byte) = self.rest().first() {
            let (start, awaited) = (self.at, open.last().map_or("", |block| block.2));
            self.at += 1;
            match byte {
                b' ' | b'\t' | b'>' => continue,
                b'\\' if self.rest().starts_with(b"\n") => self.at += 1,
                b'#' => self.at += self.rest().iter().take_while(|it| **it != b'\n').count(),
                b'<' => self.redirection()?,
                b'\n' => self.skip_heredocs(),
                b';' | b'&' | b'|' => {}
                b'(' => open.push((start, "(", ")")),
                b')' if awaited == "esac" => {}
                b')' => advance(&mut open, start, ")")?,
                _ => {
                    self.at = start;
                    let word = self.word()?;
                    let is_pattern = awaited == "esac"
                        && word != "esac"
                        && matches!(self.rest().first(), Some(b')' | b'|'));
                    let may_be_keyword = matches!(
                        (&words[..], word),
                        ([], _) | (["for" | "select", _], "do") | (["function", _], "{")
                    );
                    if may_be_keyword && !is_pattern {
                        advance(&mut open, start, word)?;
                    }
                    match word {
                        "if" | "then" | "elif" | "else" | "while" | "until" | "do" | "{" | "}"
                        | "!" | "time" | "fi" | "done" | "esac"
                            if may_be_keyword =>
                        {
                            words.clear()
                        }
                        _ => words.push(word),
                    }
                }
            }
            if b"\n;&|()".contains(&byte) {
                words.clear();
            }
            if opened.is_some() && open.is_empty() {
                return Ok(());
            }
        }
        open.pop()
            .map_or(Ok(()), |(at, word, end)| Err((at, format!("this `{word}` has no `{end}`"))))
    }

    fn word(&mut self) -> Result<&'a str, Fault> {
        let start = self.at;
        while self.rest().first().is_some_and(|byte| !b" \t\n;&|()<>".contains(byte)) {
            self.part(false)?;
        }
        Ok(self.text.get(start..self.at).unwrap_or_default())
    }

    /// Reads one character, or all that it opens.
    fn part(&mut self, in_quotes: bool) -> Result<(), Fault> {
        let start = self.at;
        let (length, end) = match self.rest() {
            [b'\\', ..] => (2, None),
            [b'$', b'(', ..] => (2, Some(b')')),
            [b'$', b'{', ..] => (2, Some(b'}')),
            [b'$', b'\'', ..] if !in_quotes => (2, Some(b'\'')),
            [b'\'', ..] if in_quotes => (1, None),
            [quote @ (b'\'' | b'"' | b'`'), ..] => (1, Some(*quote)),
            _ => (1, None),
        };
        self.at += length;
        let Some(end) = end.filter(|_| self.depth < MAX_DEPTH) else { return Ok(()) };
        self.depth += 1;
        if end == b')' {
            self.commands(Some(start))?;
        } else {
            let unclosed = || (start, "this quote or brace is never closed".to_owned());
            while *self.rest().first().ok_or_else(unclosed)? != end {
                match (end, self.rest()) {
                    (b'"' | b'}', _) => self.part(in_quotes || end == b'"')?,
                    (_, [b'\\', ..]) if end == b'`' || length == 2 => self.at += 2,
                    _ => self.at += 1,
                }
            }
            self.at += 1;
        }
        self.depth -= 1;
        Ok(())
    }

    /// Reads what follows a `<`, if that starts a here-document.
    fn redirection(&mut self) -> Result<(), Fault> {
        match self.rest() {
            [b'<', b'<', ..] => self.at += 2,
            [b'<', after @ ..] => {
                self.at += 1 + after.iter().take_while(|it| b"- \t".contains(it)).count();
                let end = self.word()?.trim_matches(['\'', '"', '\\']);
                // In arithmetic, `<<` shifts by a number.
                self.heredocs.extend(Some(end).filter(|it| !it.starts_with(char::is_numeric)));
            }
            _ => {}
        }
        Ok(())
    }

    fn skip_heredocs(&mut self) {
        for end in std::mem::take(&mut self.heredocs) {
            for line in self.rest().split_inclusive(|byte| *byte == b'\n') {
                self.at += line.len();
                if line.trim_ascii() == end.as_bytes() {
                    break;
                }
            }
        }
    }
}

/// Opens, continues or closes a block, if `word` does.
fn advance<'a>(open: &mut Vec<Block<'a>>, at: usize, word: &'a str) -> Result<(), Fault> {
    let (expected, next) = match word {
        "if" => (None, Some("then")),
        "for" | "select" | "while" | "until" => (None, Some("do")),
        "case" => (None, Some("esac")),
        "{" => (None, Some("}")),
        "then" => (Some(word), Some("fi")),
        "elif" => (Some("fi"), Some("then")),
        "else" => (Some("fi"), Some("fi")),
        "do" => (Some(word), Some("done")),
        "fi" | "done" | "esac" | "}" | ")" => (Some(word), None),
        _ => return Ok(()),
    };
    let (start, first) = match expected.map(|expected| (expected, open.pop())) {
        None => (at, word),
        Some((expected, Some((start, first, awaited)))) if awaited == expected => (start, first),
        Some((_, Some((start, first, awaited)))) => {
            return Err((start, format!("this `{first}` has no `{awaited}` before the `{word}`")));
        }
        Some((_, None)) => return Err((at, format!("this `{word}` belongs to no open block"))),
    };
    open.extend(next.map(|next| (start, first, next)));
    Ok(())
}

#[test]
fn faults_are_placed_and_sound_scripts_have_none() {
    for (script, fault) in [
        ("if a; then b", Some((0, "this `if` has no `fi`"))),
        ("a; if b; c; fi", Some((3, "this `if` has no `then` before the `fi`"))),
        ("a\ndone", Some((2, "this `done` belongs to no open block"))),
        ("a $(b", Some((2, "this `$(` has no `)`"))),
        ("a it's é\\", Some((4, "this quote or brace is never closed"))),
        ("for i do echo done \"it's $(a \")\")\" ${#b} $#; done # don't", None),
        ("case $a in if|done) b ;; (c) d ;; esac; function f { x=(1 2); }", None),
        ("cat <<-'END' | a\n\tit's (\n\tEND\nif ((1<<2)); then b $'\\''; else c; fi", None),
    ] {
        assert_eq!(first_fault(script), fault.map(|(at, it)| (at, it.to_owned())), "{script}");
    }
}
