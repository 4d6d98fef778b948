//! The files that a `git add` stages without naming them, as in `git add -A`.

use std::sync::OnceLock;

use skillspec_parser::shell::Word;

use super::Place;
use super::command::Invocation;
use super::path::FilePath;

/// Past this many files, the rest are not matched against patterns.
const MAX_FILES: usize = 2_000;

/// One `git add`. Git is asked about it only when a pattern needs that.
#[derive(Debug, Clone)]
pub(super) struct Staging {
    folder: FilePath,
    files: OnceLock<Vec<Invocation>>,
}

impl Staging {
    /// `Some` if `call`, run in `folder`, is a `git add`.
    pub(super) fn of(call: &Invocation, folder: &FilePath) -> Option<Self> {
        let is_add = call.name() == Some("git") && call.subcommand() == Some("add");
        is_add.then(|| Self { folder: folder.clone(), files: OnceLock::new() })
    }

    /// A `git add FILE` for each file that `call` would stage.
    pub(super) fn spelled_out(&self, call: &Invocation, place: &Place) -> &[Invocation] {
        self.files.get_or_init(|| {
            let mut args = vec!["ls-files", "-z", "--modified"];
            args.extend((!call.has("-u --update")).then_some("--others"));
            args.extend((!call.has("-f --force")).then_some("--exclude-standard"));
            args.push("--");
            args.extend(call.operands[1..].iter().filter_map(|operand| operand.word.literal()));
            args.extend((call.operands.len() == 1).then_some(":/"));
            let names_files = args.last() != Some(&"--");
            let disk = place.files.filter(|_| names_files && !self.folder.is_guessed());
            let listed =
                disk.and_then(|disk| disk.ask_git(self.folder.path(), &args)).unwrap_or_default();
            let add = |file| Invocation::new(&["git", "add", "--", file].map(Word::quoted));
            listed.split_terminator('\0').take(MAX_FILES).map(add).collect()
        })
    }
}
