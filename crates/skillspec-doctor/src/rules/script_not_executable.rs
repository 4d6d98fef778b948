use rustc_hash::FxHashSet;

use super::prelude::*;
use crate::subject::paths::PathUse;

pub(crate) static RULE: Rule = Rule {
    id: "script-not-executable",
    group: Group::Files,
    severity: Severity::Error,
    summary: "A bundled script is run directly, and lacks the executable bit.",
    explanation: "The command fails with \"permission denied\". A script counts as run if its \
        path starts a command in a code block, or in a code span that starts with `./` or a \
        variable or follows the word \"run\". `--fix` sets the bit on a script that starts with \
        `#!`. Archives often lose the bit, so naming the interpreter is the sturdier repair.",
    help: "run it through its interpreter, or set the bit with `chmod +x` and commit that",
    basis: Basis::policy("skillspec; packaging, arXiv:2604.16911"),
    penalty: Some(10),
    ceiling: 20,
    fixable: true,
    check: Check::Skill(check),
};

fn check(subject: &Subject, hits: &mut Hits) {
    let mut judged = FxHashSet::default();
    for reference in
        subject.references.iter().filter(|reference| reference.form == PathUse::Program)
    {
        let file = reference.target.bundled().and_then(|path| subject.bundle.file(path));
        let Some(file) = file.filter(|file| !file.executable) else { continue };
        let caller = &subject.documents[reference.document];
        let extension = text::extension(&file.path);
        if !is_run(caller, reference.span, extension) || !judged.insert(&file.path) {
            continue;
        }
        let script = subject.documents.iter().find(|document| document.path == file.path);
        let has_shebang = script.is_some_and(|script| script.text().starts_with("#!"));
        let sets_bit =
            [caller, &subject.documents[0]].iter().any(|it| it.text().contains("chmod "));
        if (has_shebang && extension != "ps1" || matches!(extension, "sh" | "py")) && !sets_bit {
            let message = format!("{} is run directly, and is not executable", quote(&file.path));
            hits.add(Location::Text(reference.document, reference.span), message)
                .fix(has_shebang.then(|| Fix::RunBit(file.path.clone())));
        }
    }
}

/// Whether the path at `span`, which stands where a program would, is a command to type as it is.
fn is_run(caller: &Document, span: Span, extension: &str) -> bool {
    let (written, after) = (caller.source().slice(span), text::line_after(caller.text(), span.end));
    let after = after.trim_start_matches(['"', '\'']);
    // A shell does not look for a bare name in the working directory.
    if !written.contains('/') || after.starts_with([',', ':', ']', '=']) {
        return false;
    }
    let before = text::line_before(caller.text(), span.start).trim_end_matches(['`', ' ', ':']);
    // "Run `scripts/a.py`" leaves the interpreter to the agent, and a bare usage line runs nothing.
    let is_ordered = before.to_ascii_lowercase().ends_with("run")
        && (extension == "sh" || !after.starts_with('`'));
    caller.code_block_at(span.start).is_some() || written.starts_with(['.', '$']) || is_ordered
}
