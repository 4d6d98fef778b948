use rustc_hash::FxHashSet;

use super::prelude::*;
use crate::subject::paths::PathUse;

pub(crate) static RULE: Rule = Rule {
    id: "script-not-executable",
    group: Group::Files,
    severity: Severity::Error,
    summary: "A bundled script is run directly, and lacks the executable bit.",
    explanation: "The command fails with \"permission denied\". `--fix` sets the bit on a script \
        that starts with `#!`. Archives often lose the bit, so naming the interpreter is the \
        sturdier repair.",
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
        let (caller, extension) =
            (subject.documents[reference.document].text(), text::extension(&file.path));
        // "Run `scripts/a.py`" leaves the interpreter to the agent.
        let is_named_only = caller[reference.span.end..].starts_with('`')
            && !caller[reference.span.start..].starts_with(['.', '$'])
            && extension != "sh";
        if is_named_only || !judged.insert(&file.path) {
            continue;
        }
        let script = subject.documents.iter().find(|document| document.path == file.path);
        let has_shebang = script.is_some_and(|script| script.text().starts_with("#!"));
        if (has_shebang || matches!(extension, "sh" | "py")) && !caller.contains("chmod +x") {
            let message = format!("{} is run directly, and is not executable", quote(&file.path));
            hits.add(Location::Text(reference.document, reference.span), message)
                .fix(has_shebang.then(|| Fix::RunBit(file.path.clone())));
        }
    }
}
