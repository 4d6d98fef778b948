//! Before a call: the verdict of every run in force, and what to tell the agent.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use skillspec_contract::boundary::{Cause, Effect, Ground, Policy, Reach, Verdict};
use skillspec_harness::hooks::{self, Answer, ToolCall};
use skillspec_parser::files;

use super::approval::{self, Standing};
use super::note::{Note, Pending};
use super::{Hook, InForce, fingerprint, may_step, recorded, shell_line, still_open};
use crate::{Error, Mode, Run, Witness};

/// One run's objection to a call.
pub(super) struct Objection {
    effect: Effect,
    run: String,
    /// What the ledger files it under: the contract's name for the call, or the kind of objection.
    pub(super) label: String,
    /// The call is sure to break the contract, if it runs.
    pub(super) violates: bool,
    message: String,
}

pub(super) fn call(hook: &Hook, call: &ToolCall, found: &mut InForce, note: &mut Note) -> Answer {
    let mut objections: Vec<Objection> = found
        .unreadable
        .iter()
        .filter_map(|(open, error)| broken(hook, call, &open.id, error))
        .collect();
    for run in &mut found.runs {
        let judged = hook.witness(run, Witness::Seen).and_then(|()| objection(hook, call, run));
        objections.extend(judged.unwrap_or_else(|error| broken(hook, call, run.id(), &error)));
    }
    let strictest = objections.iter().min_by_key(|objection| std::cmp::Reverse(objection.effect));
    let answer = match strictest.filter(|_| hook.mode == Mode::Enforce) {
        None => Answer::Nothing,
        Some(objection) if objection.effect == Effect::Deny => {
            Answer::Deny(objection.message.clone())
        }
        Some(objection) => ask(hook, call, objection, note),
    };
    let stopped = matches!(answer, Answer::Deny(_));
    for objection in objections.iter().filter(|_| stopped || hook.mode == Mode::Observe) {
        let (forbid, call) =
            (objection.label.clone(), recorded(call, vec![objection.label.clone()]));
        let witness = if stopped {
            Witness::Denied { forbid, call }
        } else {
            Witness::Flagged { forbid, call }
        };
        // The answer stands whether or not the ledger can take the row.
        found
            .runs
            .iter_mut()
            .filter(|run| run.id() == objection.run)
            .take(1)
            .for_each(|run| drop(hook.witness(run, witness.clone())));
    }
    if !stopped && (may_step(call) || !found.is_empty()) {
        let breaks = objections.iter().filter(|objection| objection.violates);
        note.pending.push(Pending {
            call: key(call),
            at_ms: hook.now_ms,
            mode: hook.mode,
            shell: shell_line(call).is_some(),
            starts: shell_line(call).is_some_and(|line| line.contains("run-loop")),
            breaks: breaks
                .map(|objection| (objection.run.clone(), objection.label.clone()))
                .collect(),
        });
    }
    answer
}

/// What ties a call's two events together.
pub(super) fn key(call: &ToolCall) -> String {
    call.id.clone().filter(|id| id.len() < 200).unwrap_or_else(|| fingerprint(call))
}

pub(super) fn objection(
    hook: &Hook,
    call: &ToolCall,
    run: &Run,
) -> Result<Option<Objection>, Error> {
    let (reach, place) = hook.reach(call, run);
    if let Some((path, what)) = guarded(hook, run).into_iter().find(|(path, _)| reach.writes(path))
    {
        let shown = files::slashed(path.strip_prefix(run.root()).unwrap_or(&path));
        let message = format!(
            "skillspec denied this call: it would change {shown}, {what}, which the agent may not edit during a run. \
             Record progress with `skillspec progress`, and leave other changes there to the user. {}",
            way_out(run.id())
        );
        let label = "protected_file".to_owned();
        return Ok(Some(Objection {
            effect: Effect::Deny,
            run: run.id().to_owned(),
            label,
            violates: false,
            message,
        }));
    }
    let mut causes = run.policy()?.objections(&reach, &place);
    causes.retain(|cause| {
        cause.ground != Ground::NotAllowed || !(call.housekeeping || reads_the_skill(&reach, run))
    });
    let Verdict { effect, cause: Some(cause) } = Verdict::strictest(causes) else {
        return Ok(None);
    };
    let violates = matches!(cause.ground, Ground::Forbidden | Ground::NotAllowed);
    let message = explain(effect, &cause, run);
    Ok(Some(Objection {
        effect,
        run: run.id().to_owned(),
        label: label(&cause),
        violates,
        message,
    }))
}

/// The files on which enforcement rests, and what each is.
fn guarded(hook: &Hook, run: &Run) -> Vec<(PathBuf, &'static str)> {
    let mut paths = vec![
        (run.dir().to_owned(), "the run's record"),
        (run.root().join(".skillspec/open"), "the list of open runs"),
    ];
    paths.extend(run.contract_files().into_iter().map(|file| (file, "the contract in force")));
    paths.extend(
        hooks::guarded_files(hook.machine, run.root())
            .into_iter()
            .map(|file| (file, "a hook settings file")),
    );
    let own = hook
        .user_dir
        .into_iter()
        .flat_map(|folder| [folder.join(super::STATE), folder.join("heads")]);
    paths.extend(own.map(|folder| (folder, "the hook's own state")));
    paths
}

/// A gate may point to the skill's prose or to a check's log, whatever the phase allows.
fn reads_the_skill(reach: &Reach, run: &Run) -> bool {
    let contracts = run.contract_files();
    let folders = contracts
        .iter()
        .filter_map(|file| file.parent())
        .filter(|folder| !run.root().starts_with(folder));
    reach.only_reads(&folders.chain([run.dir()]).collect::<Vec<&Path>>())
}

fn label(cause: &Cause) -> String {
    let kind = match cause.ground {
        Ground::Unreadable => "unreadable_call",
        Ground::LiftsPolicy | Ground::NotForAgents => "lifts_policy",
        _ => "default_deny",
    };
    cause.tool.clone().unwrap_or_else(|| kind.to_owned())
}

fn explain(effect: Effect, cause: &Cause, run: &Run) -> String {
    let opening = if effect == Effect::Deny {
        "skillspec denied this call"
    } else {
        "skillspec needs the user's approval"
    };
    let mut text = format!("{opening}: {cause}.");
    if let Some(reason) = &cause.reason {
        let _ = write!(text, " Reason: {}.", reason.trim().trim_end_matches('.'));
    }
    if !cause.instead.is_empty() {
        let _ = write!(text, " Allowed instead: {}.", cause.instead.join(", "));
    }
    if effect != Effect::Deny {
        return text;
    }
    if let Some(phase) = &cause.lifted_in {
        let _ = write!(text, " It becomes possible in phase `{phase}`.");
    }
    let still = still_open(run);
    let _ = write!(
        text,
        " Do not look for another way to do it; go on with the current gate{still}, which `skillspec run-loop --resume` prints. {}",
        way_out(run.id())
    );
    text
}

fn way_out(run: &str) -> String {
    format!(
        "The user can end the run from a terminal: `skillspec progress abort --run {run} --reason stop`"
    )
}

pub(super) fn fault(run: &str, why: &str) -> String {
    format!("skillspec denied this call: a run is open, and {why}. Tell the user. {}", way_out(run))
}

/// A run that cannot be read denies everything but talking to the user and, with their consent, ending it.
fn broken(hook: &Hook, call: &ToolCall, run: &str, error: &Error) -> Option<Objection> {
    let place = super::disk::place(&hook.cwd(), hook.cwd(), None);
    let reach = Reach::of(None, &super::neutral(call), &place);
    let causes = Policy::default().objections(&reach, &place);
    let only_ends =
        reach.is_one_command() && causes.iter().all(|cause| cause.ground == Ground::LiftsPolicy);
    let (effect, message) = match causes.first().filter(|_| only_ends) {
        _ if call.housekeeping => return None,
        Some(cause) => (
            Effect::Ask,
            format!(
                "skillspec needs the user's approval: {cause}. The run cannot be checked: {error}."
            ),
        ),
        None => (Effect::Deny, fault(run, &format!("it cannot be checked: {error}"))),
    };
    Some(Objection {
        effect,
        run: run.to_owned(),
        label: "unreadable_run".to_owned(),
        violates: false,
        message,
    })
}

fn ask(hook: &Hook, call: &ToolCall, objection: &Objection, note: &mut Note) -> Answer {
    if hook.event.can_ask() {
        return Answer::Ask(objection.message.clone());
    }
    let identity = format!(
        "{}\n{}\n{}",
        note.session.as_deref().unwrap_or_default(),
        call.name,
        fingerprint(call)
    );
    let how = match approval::request(
        hook.user_dir,
        &objection.run,
        &objection.label,
        &identity,
        hook.now_ms,
    ) {
        Standing::Granted => return Answer::Nothing,
        Standing::Waiting { code } => {
            format!(
                "They can approve it once with `skillspec hook approve {code}` in their own terminal; then repeat exactly the same call."
            )
        }
        Standing::Unavailable => "They can make the call themselves.".to_owned(),
    };
    note.sent_to_user = true;
    Answer::Deny(format!(
        "{} This client cannot ask, so show the user the call and wait. {how} You cannot approve it yourself.",
        objection.message
    ))
}
