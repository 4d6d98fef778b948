//! What the run's record of the project's files adds to its verdict.

use skillspec_parser::files::slashed;
use skillspec_parser::text::list_and_more;
use skillspec_runtime::{Brief, Run};

use crate::{Check, Obligation, Status};

/// How many paths a message names.
pub(crate) const NAMED: usize = 5;

/// Checks that the record is whole, and says of each check what has changed since it ran. Returns
/// the check, if the run has such a record, and the paths that the run changed.
pub(crate) fn grade(
    run: &Run,
    brief: Option<&Brief>,
    obligations: &mut [Obligation],
    notes: &mut Vec<String>,
) -> (Option<Check>, Option<Vec<String>>) {
    let depends = || brief.is_some_and(|brief| run.depends_on_files(&brief.spec));
    let Some(changed) = run.changed_files() else {
        if depends() {
            notes.push(
                "this run has no record of the project's files, so later edits were not looked for"
                    .to_owned(),
            );
        }
        return (None, None);
    };
    let changed =
        changed.and_then(|changed| name_later_changes(run, obligations, notes).map(|()| changed));
    notes.extend(
        run.worktree()
            .map(|path| format!("the run's files are those of the worktree {}", slashed(path))),
    );
    let (status, message) = match &changed {
        Ok(_) => (Status::Pass, "the project's files were recorded at each step".to_owned()),
        Err(why) => (Status::Unproven, format!("the project's files could not be followed: {why}")),
    };
    if changed.is_err() && !depends() {
        notes.push(message);
        return (None, None);
    }
    (Some(Check::new("project_files", status, message)), changed.ok())
}

fn name_later_changes(
    run: &Run,
    obligations: &mut [Obligation],
    notes: &mut Vec<String>,
) -> Result<(), String> {
    let outline = run.state().outline();
    for obligation in obligations.iter_mut().filter(|one| one.status == Status::Pass) {
        let Some(evidence) = &obligation.evidence else { continue };
        let phase =
            outline.phases.iter().find(|phase| Some(&phase.id) == obligation.phase.as_ref());
        let mut needs = phase.map_or(&outline.closing, |phase| &phase.needs).iter();
        // A check that had to fail is meant to be followed by changes.
        let need = needs.find(|need| need.id == obligation.id && !run.state().added_to(need).fails);
        let later = need.map(|need| run.changed_after(need, evidence)).transpose()?;
        let remarks = [
            (later.unwrap_or_default(), "changed after it ran"),
            (evidence.scripts_changed.clone(), "changed during the run, and says what it does"),
        ];
        for (paths, what) in remarks.into_iter().filter(|(paths, _)| !paths.is_empty()) {
            let remark = format!("{} {what}", list_and_more(&paths, NAMED));
            notes.push(format!("about the check `{}`: {remark}", obligation.id));
            obligation.message = format!("{}; {remark}", obligation.message);
        }
    }
    Ok(())
}
