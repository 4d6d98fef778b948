use skillspec_parser::shell;

use super::prelude::*;
use crate::subject::nesting;

pub(crate) static RULE: Rule = Rule {
    id: "script-syntax",
    group: Group::Files,
    severity: Severity::Error,
    summary: "A bundled shell script has a syntax error, or Windows line ends.",
    explanation: "A quote, bracket or block such as `if` is left open or closed out of order. \
        The shell stops there, often after the commands before it have run. With Windows line ends, each line's last word gains a character and the script fails \
        on macOS and Linux. Scripts for zsh and ksh, templates and tests are not checked.",
    help: "correct it; `bash -n FILE` shows the shell's own message",
    basis: Basis::specification("POSIX shell command language, and the bash manual"),
    penalty: Some(10),
    ceiling: 20,
    fixable: false,
    check: Check::Skill(check),
};

fn check(subject: &Subject, hits: &mut Hits) {
    for (index, script) in subject.documents.iter().enumerate().filter(|(_, it)| is_bash(it)) {
        let (source, text) = (script.source(), script.text());
        // Git on Windows converts line ends when it checks a file out.
        if cfg!(unix) && source.line_end() == "\r\n" {
            hits.add(
                Location::Text(index, source.line_span(1)),
                "the script has Windows line ends",
            )
            .help("save it with LF, and add `*.sh text eol=lf` to `.gitattributes`");
        } else if let Some((at, message)) = nesting::first_fault(text)
            && shell::parse(text).is_ok_and(|script| script.error.is_some())
        {
            hits.add(Location::Text(index, source.line_span(source.line(at))), message);
        }
    }
}

fn is_bash(document: &Document) -> bool {
    let is_other = |text: &str| text.contains("zsh") || text.contains("ksh");
    document.language == Language::Shell
        && !is_other(text::line_after(document.text(), 0))
        && !is_other(text::extension(&document.path))
        && !document.is_sample()
}
