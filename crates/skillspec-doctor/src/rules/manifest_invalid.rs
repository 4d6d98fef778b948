use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "manifest-invalid",
    group: Group::Loading,
    severity: Severity::Error,
    summary: "A plugin's or marketplace's manifest keeps it from installing or loading.",
    explanation: "Every manifest must be a JSON object, and so must a plugin's \
        `hooks/hooks.json`. Claude Code also wants the required fields, and paths that start \
        with `./`, stay in the plugin and exist. It refuses a `skills` entry that names a file, \
        and components in a `strict: false` entry beside a `plugin.json`. What only its older \
        versions refuse is a warning: an `author`, `repository` or `keywords` of the wrong type, \
        and a `hooks` entry for the file that is loaded anyway. For Codex, a `skills` path that \
        is no folder is only `info` if the plugin has no skills.",
    help: "correct the manifest",
    basis: Basis::CLIENTS,
    penalty: Some(0),
    ceiling: 0,
    fixable: false,
    check: Check::Library(check),
};

fn check(library: &Library, hits: &mut Hits) {
    for (target, fault) in library.manifest_faults {
        let file = library.roots[*target].relative(&fault.file);
        let place = Location::Collection(*target, file, fault.place);
        hits.add(place, fault.message.clone()).help(fault.help.clone()).severity(fault.severity);
    }
}
