//! Brings an imported contract up to date with its prose.

use std::path::Path;

use skillspec_parser::commands::{GUARD, IMPORT_SKILL};
use skillspec_parser::{Skill, Source, files};

use super::{DraftSummary, draft};
use crate::author::Moves;
use crate::author::drift::{Drafter, PROSE_FILE, Record};
use crate::author::update::{UpdateError, Updated, update};

/// Updates `current`, the contract in the file `path`, from `skill`, whose text it reaches by the
/// path `prose`. The summary is that of a fresh draft.
pub fn update_draft(
    skill: &Skill,
    prose: &str,
    current: &Source,
    path: &Path,
) -> Result<(Updated, DraftSummary), UpdateError> {
    let refusal = |message| UpdateError { file: files::slashed(path), line: 1, message };
    let record = match Record::in_text(current.text())
        .map_err(|error| refusal(error.to_string()))?
    {
        Some(record) if record.by == Drafter::ImportSkill => Some(record),
        Some(_) => return Err(refusal(format!("this contract is updated by `{GUARD} --update`"))),
        // Faulty YAML is reported by the update, with its line.
        None if skillspec_parser::yaml::parse(current.text()).is_err() => None,
        // Without a record, a reference that is out of date cannot be told from an edit.
        None => {
            return Err(refusal(format!(
                "this contract has no record of a draft by `{IMPORT_SKILL}`"
            )));
        }
    };
    // Compiling moves the prose and the references to it, but the record knows them as they were.
    let drafted_as = record.as_ref().and_then(|record| record.files().next()).unwrap_or(prose);
    let name = if prose == PROSE_FILE { drafted_as } else { prose };
    let fresh = draft(skill, name);
    let current = Source::decode(moved(current, PROSE_FILE, drafted_as));
    let mut updated =
        update(&current, path, &fresh.yaml, Drafter::ImportSkill, &[(name, skill.source())])?;
    updated.bytes = moved(&Source::decode(updated.bytes), name, prose);
    let items = updated.added.iter_mut().chain(&mut updated.gone).chain(&mut updated.left_out);
    items.filter_map(|item| item.file.as_mut()).for_each(|file| prose.clone_into(file));
    Ok((updated, fresh.summary))
}

fn moved(contract: &Source, from: &str, to: &str) -> Vec<u8> {
    let moves = [(from.to_owned(), to.to_owned())].into_iter().filter(|_| from != to);
    Moves(moves.collect()).applied_to_file(contract)
}
