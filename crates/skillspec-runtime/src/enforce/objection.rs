//! Judges a tool call against one run, and words the objection for the agent.

use std::path::{Path, PathBuf};

use skillspec_contract::boundary::{Cause, Effect, Ground, Place, Policy, Reach, Verdict};
use skillspec_harness::hooks::{self, ToolCall};
use skillspec_parser::commands::{
    CHOOSE_ROUTE, CLOSING_A_PHASE, Command, JUMP, PROGRESS, RUN_LOOP,
};
use skillspec_parser::files::{self, Canonical};

use super::explain::{how_to_abort, reason, way_out, what_next};
use super::worktrees::Views;
use super::{Hook, ReportedCall, may_change_run};
use crate::{Brief, Error, Run};

/// The opening words of a denial, and of a question to the user.
pub(super) const DENYING: &str = "skillspec denied this call";
pub(super) const ASKING: &str = "skillspec needs the user's approval";

// The protected files that the user edits, as a denial describes them.
const CONTRACT: &str = "the contract in force";
const SETTINGS: &str = "skillspec's settings";
const HOOK_SETTINGS: &str = "a hook settings file";

/// A reason to deny a call or to ask the user about it.
pub(super) struct Objection {
    pub(super) effect: Effect,
    /// The id of the run that objects. Empty if the objection does not come from a run.
    pub(super) run: String,
    /// The name under which the ledger records it: the contract's name for the call, or else the
    /// kind of objection.
    pub(super) label: String,
    /// The call would certainly break the contract if it ran.
    pub(super) violates: bool,
    pub(super) message: String,
    /// For a denial that a guard may put to the user instead, the reason alone.
    pub(super) reason: Option<String>,
}

impl Objection {
    /// An objection that comes from skillspec itself and not from the contract.
    pub(super) fn own(effect: Effect, run: &str, label: &str, message: String) -> Self {
        Self {
            effect,
            run: run.to_owned(),
            label: label.to_owned(),
            violates: false,
            message,
            reason: None,
        }
    }

    /// Turns a guard's denial into a question, where the client can ask and the user may well want
    /// the call: after they have moved on from a skill, and for a change to the guard's own files.
    pub(super) fn asking_if_allowed(self, hook: &Hook, run: &Run) -> Self {
        let state = run.state();
        let may_ask =
            hook.event.can_ask() && state.is_guard() && (state.user_moved_on || !self.violates);
        match self.reason.as_ref().filter(|_| may_ask) {
            Some(reason) => {
                Self { effect: Effect::Ask, message: format!("{ASKING}: {reason}"), ..self }
            }
            None => self,
        }
    }

    /// A denial that belongs to no run. No ledger records it.
    pub(super) fn outside_any_run(message: &str) -> Self {
        Self::own(Effect::Deny, "", "", message.to_owned())
    }

    /// The strictest of `causes`. A boundary that denies by default still permits the client's
    /// housekeeping tools, and reading the skill's own files.
    fn strictest(
        mut causes: Vec<Cause>,
        call: &ToolCall,
        reach: &Reach,
        run: &Run,
    ) -> Option<Self> {
        causes.retain(|cause| {
            cause.ground != Ground::NotAllowed
                || !(call.housekeeping || reads_the_skill(reach, run))
        });
        let Verdict { effect, cause } = Verdict::strictest(causes);
        let cause = cause?;
        let violates = matches!(cause.ground, Ground::Forbidden | Ground::NotAllowed);
        let reason = reason(&cause, run);
        let message = match effect {
            Effect::Deny => format!("{DENYING}: {reason}{}", what_next(&cause, run)),
            _ => format!("{ASKING}: {reason}"),
        };
        Some(Self {
            violates,
            reason: violates.then_some(reason),
            ..Self::own(effect, run.id(), &label(&cause), message)
        })
    }
}

/// The objection of `run` to `call`, if it has one.
pub(super) fn find(
    hook: &Hook,
    call: &ReportedCall,
    run: &Run,
) -> Result<Option<Objection>, Error> {
    let policy = run.policy()?;
    under(hook, call, run, &policy, &Views::of(hook, call, run, &policy))
}

/// [`find`], for a caller that has the run's policy and has parsed the call.
pub(super) fn under(
    hook: &Hook,
    call: &ReportedCall,
    run: &Run,
    policy: &Policy,
    views: &Views,
) -> Result<Option<Objection>, Error> {
    let (reach, place) = &views.own;
    let protected = reach.written_paths().next().map(|_| protected_paths(hook, run));
    if let Some((path, what)) = protected.into_iter().flatten().find(|(path, _)| reach.writes(path))
    {
        return Ok(Some(to_protected_file(&path, what, run)));
    }
    let begins_cycle =
        !run.state().cycle_globs().is_empty() && run.begins_cycle(&views.written_paths());
    let mut causes = match begins_cycle {
        true => views.objections(&run.first_policy()?),
        false => views.objections(policy),
    };
    if may_change_run(call) && !run.state().is_guard() {
        causes.extend(in_phases_reached(reach, place, run)?);
    }
    Ok(Objection::strictest(causes, call, reach, run).or_else(|| {
        let path = super::lapse::swept_file(hook, reach, run)?;
        let message = format!(
            "{ASKING}: git may take away {}, which is not committed and which the run needs to be enforced.",
            files::slashed(path.strip_prefix(run.root()).unwrap_or(&path))
        );
        Some(Objection::own(Effect::Ask, run.id(), "protected_file", message))
    }))
}

fn to_protected_file(path: &Path, what: &str, run: &Run) -> Objection {
    let shown = files::slashed(path.strip_prefix(run.root()).unwrap_or(path));
    let instead = match run.state().is_guard() {
        true => "Leave changes there to the user.".to_owned(),
        false => {
            format!("Record progress with `{PROGRESS}`, and leave other changes there to the user.")
        }
    };
    let message = format!(
        "{DENYING}: it would change {shown}, {what}, which the agent may not edit during a run. {instead} {}",
        way_out(run)
    );
    let is_users_file = [CONTRACT, SETTINGS, HOOK_SETTINGS].contains(&what);
    Objection {
        reason: is_users_file.then(|| format!("the call would change {shown}, {what}.")),
        ..Objection::own(Effect::Deny, run.id(), "protected_file", message)
    }
}

/// How many of `commands` a shell line runs, and what the line does from the first of them on.
fn from_first(reach: &Reach, commands: &[Command]) -> Option<(usize, Reach)> {
    let lines: Vec<String> = commands.iter().map(Command::to_string).collect();
    reach.from_first(&lines.iter().map(String::as_str).collect::<Vec<_>>())
}

/// Judges the rest of a shell line in each phase that the line may move the run to. For example, in
/// `skillspec progress done && git push`, the push happens in the next phase.
fn in_phases_reached(reach: &Reach, place: &Place, run: &Run) -> Result<Vec<Cause>, Error> {
    let (phases, next) = (&run.state().outline().phases, run.state().gate() + 1);
    let jumps = from_first(reach, &[JUMP]).map(|(_, rest)| (0, phases.len(), rest));
    let closes = from_first(reach, &CLOSING_A_PHASE).map(|(count, rest)| (next, count, rest));
    let mut causes = Vec::new();
    for (first, count, rest) in
        jumps.into_iter().chain(closes).filter(|(.., rest)| !rest.is_one_command())
    {
        let brief = run.brief()?;
        for phase in phases.iter().skip(first).take(count) {
            let policy = brief.policy(Some(&phase.id));
            causes.extend(policy.objections(&rest, place));
        }
    }
    if let Some((_, rest)) =
        from_first(reach, &[CHOOSE_ROUTE]).filter(|(_, rest)| !rest.is_one_command())
    {
        let brief = run.brief()?;
        for route in chosen_routes(reach, &brief) {
            let moved = brief.on_route(route);
            let first = moved.decision.phases().first().map(|phase| phase.id.as_str());
            causes.extend(moved.policy(first).objections(&rest, place));
        }
    }
    Ok(causes)
}

/// The routes that a shell line may move the run to.
pub(super) fn chosen_routes<'a>(reach: &Reach, brief: &'a Brief) -> Vec<&'a str> {
    let all = brief.spec.routes.iter().map(|route| route.id.as_str());
    all.filter(|id| reach.may_run(&format!("{CHOOSE_ROUTE} {id}"))).collect()
}

/// Judges a finished shell line that started or resumed `run`. The run was not enforced when the
/// line was allowed, so the commands after the one that started it have not been judged yet.
pub(super) fn find_after_start(
    hook: &Hook,
    call: &ReportedCall,
    run: &Run,
) -> Result<Option<Objection>, Error> {
    let policy = run.policy()?;
    let (reach, place) = Views::of(hook, call, run, &policy).own;
    let rest = from_first(&reach, &[RUN_LOOP]).map(|(_, rest)| rest);
    // If the line also closed a phase, it is not known in which phase its commands ran.
    let Some(rest) = rest.filter(|rest| from_first(rest, &CLOSING_A_PHASE).is_none()) else {
        return Ok(None);
    };
    Ok(Objection::strictest(policy.objections(&rest, &place), call, &rest, run))
}

/// The files and folders that enforcement depends on, each with a description for the denial.
fn protected_paths(hook: &Hook, run: &Run) -> Vec<(PathBuf, &'static str)> {
    let mut paths = vec![
        (run.dir().to_owned(), "the run's record"),
        (run.root().join(".skillspec/open"), "the list of open runs"),
    ];
    let contracts = run.contract_files().into_iter();
    let also_by_real_path = contracts.flat_map(|file| [file.canonical().ok(), Some(file)]);
    paths.extend(also_by_real_path.flatten().map(|file| (file, CONTRACT)));
    let settings = hooks::guarded_files(hook.machine, run.root());
    paths.extend(settings.into_iter().map(|file| (file, HOOK_SETTINGS)));
    // A guard that is opened later in the session takes its parameters from these.
    let folders = [run.root()].into_iter().chain(hook.user_dir).filter(|_| run.state().is_guard());
    paths.extend(folders.map(|folder| (folder.join("skillspec.toml"), SETTINGS)));
    if let Some(user_dir) = hook.user_dir {
        let own = [super::STATE, "heads"];
        paths.extend(own.map(|name| (user_dir.join(name), "the hook's own state")));
    }
    paths
}

/// Whether the call only reads the skill's folder or the run directory. A gate can tell the agent
/// to read the skill's prose or a check's log, so every phase must allow that.
fn reads_the_skill(reach: &Reach, run: &Run) -> bool {
    let contracts = run.contract_files();
    let folders = contracts.iter().filter_map(|file| file.parent());
    let folders = folders.filter(|folder| !run.root().starts_with(folder));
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

/// The denial of a call that cannot be judged, for the reason `why`.
pub(super) fn fault(run: &str, why: &str) -> String {
    format!("{DENYING}: a run is open, and {why}. Tell the user. {}", how_to_abort(run))
}

/// The objection of a run that cannot be read. It allows the client's housekeeping tools, asks the
/// user about a command that ends the run, and denies everything else.
pub(super) fn unreadable(
    hook: &Hook,
    call: &ToolCall,
    run: &str,
    error: &Error,
) -> Option<Objection> {
    let place = super::disk::place(&hook.cwd(), hook.cwd(), None);
    let reach = Reach::of(None, &super::boundary_calls(call), &place);
    let causes = Policy::default().objections(&reach, &place);
    let only_ends =
        reach.is_one_command() && causes.iter().all(|cause| cause.ground == Ground::LiftsPolicy);
    let (effect, message) = match causes.first().filter(|_| only_ends) {
        _ if call.housekeeping => return None,
        Some(cause) => {
            (Effect::Ask, format!("{ASKING}: {cause}. The run cannot be checked: {error}."))
        }
        None => (Effect::Deny, fault(run, &format!("it cannot be checked: {error}"))),
    };
    Some(Objection::own(effect, run, "unreadable_run", message))
}
