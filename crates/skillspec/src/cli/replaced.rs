//! Commands of modiqo/skillspec that this program does not have, and what to use instead.

use std::ffi::OsString;
use std::path::Path;

use crate::error::CliError;

const REPLACED: &[(&[&str], &str)] = &[
    (&["status"], "`skillspec library status`, `skillspec hook status` or `skillspec trace list`"),
    (&["source"], "`skillspec import-skill`, whose draft cites the source line of every item"),
    (&["workspace"], "`skillspec import-skill` on the whole library, then `skillspec validate`"),
    (&["grammar"], "`skillspec schema`"),
    (&["import"], "`skillspec import-skill`"),
    (&["run"], "`skillspec run-loop SPEC --input TEXT --guide agent`"),
    (&["doctor", "checklist"], "`skillspec doctor`, whose findings each carry their fix"),
    (&["port-one-shot"], "`skillspec import-skill`, then `skillspec compile`"),
    (&["synthesize-from-workspace"], "`skillspec init` or `skillspec import-skill`"),
    (&["skills"], "`skillspec budget` or `skillspec catalog`"),
    (&["visibility"], "`skillspec library compile` and `skillspec library restore`"),
    (&["router"], "`skillspec library compile` and `skillspec hook install --route`"),
    (&["durable-executor"], "`skillspec run-loop`, whose runs are all kept on disk and resumable"),
    (
        &["boundary"],
        "`skillspec doctor`, which reports what a skill can reach, or `skillspec admit`",
    ),
    (&["pull"], "`skillspec add SOURCE`"),
    (&["capability"], "`skillspec deps check` or `skillspec route`"),
];

pub(crate) fn check(args: &[OsString]) -> Result<(), CliError> {
    let typed = |words: &[&str]| {
        // A second word can also be the name of a folder.
        args.get(..words.len()).is_some_and(|start| start == words)
            && !words[1..].iter().any(|word| Path::new(word).exists())
    };
    match REPLACED.iter().find(|(words, _)| typed(words)) {
        Some((words, instead)) => Err(CliError::new(
            format!("there is no `{}` command", words.join(" ")),
            format!("use {instead}"),
        )),
        None => Ok(()),
    }
}
