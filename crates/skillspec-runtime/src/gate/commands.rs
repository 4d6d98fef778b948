//! The command lines that a gate prints. Each works as it stands, once its `<blanks>` are filled.

use std::borrow::Cow;

use skillspec_contract::Elicitation;
use skillspec_parser::commands::{
    ACT, ANSWER, CHECK, Command, DEPS_CHECK, DONE, FINISH, JUMP, QUERY, REFS, RESUME,
};

use super::Scene;
use crate::state::Slot;
use crate::{Context, Grade, Run, Test, registry, spelled};

/// Where the agent is to put its proof. It is refused as a proof itself.
pub(crate) const BLANK: &str = "<note or file>";

pub(super) struct Commands {
    /// The run's id or folder, unless a command without one would find it.
    name: Option<String>,
}

pub(crate) fn quote(word: &str) -> Cow<'_, str> {
    shlex::Quoter::new().allow_nul(true).quote(word).unwrap_or(word.into())
}

impl Commands {
    pub(super) fn new(run: &Run, context: &Context, registers: bool) -> Self {
        let open = registry::open_runs(&context.cwd);
        let in_reach = registers && context.cwd.starts_with(run.root());
        let listed = in_reach || open.iter().any(|open| open.dir == run.dir());
        let alone = open.iter().all(|open| open.dir == run.dir());
        let name = match (listed, alone && registry::is_meant(run.state(), context)) {
            (true, true) => None,
            (true, false) => Some(run.id().to_owned()),
            (false, _) => Some(context.show(run.dir())),
        };
        Self { name: name.map(|name| quote(&name).into_owned()) }
    }

    pub(super) fn progress(&self, command: Command) -> String {
        self.name.as_ref().map_or(command.to_string(), |name| format!("{command} --run {name}"))
    }

    pub(super) fn resume(&self) -> String {
        self.name.as_ref().map_or(RESUME.to_string(), |name| format!("{RESUME} {name}"))
    }

    pub(super) fn answer(&self, id: &str, question: &Elicitation) -> String {
        let choices: Vec<_> = question.choices.iter().map(|choice| choice.id.as_str()).collect();
        let more = if question.max_choices.is_some_and(|most| most > 1) { "…" } else { "" };
        format!("{} {id} <{}>{more}", self.progress(ANSWER), choices.join("|"))
    }

    pub(super) fn jump(&self, label: &str) -> String {
        let escape = if label.starts_with('-') { "-- " } else { "" };
        format!("{} {escape}{}", self.progress(JUMP), quote(label))
    }

    /// The `progress check` line for a need that nothing less will meet.
    pub(super) fn check(&self, scene: &Scene<'_>, slot: Slot) -> Option<String> {
        let declared =
            scene.state.need(slot).test.command().filter(|_| !takes_claim(scene, slot))?;
        let name = scene.state.name_of(slot);
        Some(format!("{} {} -- {}", self.progress(CHECK), quote(&name), spelled(declared)))
    }

    pub(super) fn advance(&self, scene: &Scene<'_>, open: &[Slot]) -> String {
        let mut line = self.progress(if scene.phase.is_some() { DONE } else { FINISH });
        for slot in open.iter().filter(|slot| takes_claim(scene, **slot)) {
            line += &format!(" --proof {}='{BLANK}'", quote(&scene.state.name_of(*slot)));
        }
        if scene.phase.is_none() && !scene.state.outline().forbids.is_empty() {
            line += " --held";
        }
        line
    }

    /// Commands that look further into the contract.
    pub(super) fn queries(&self, scene: &Scene<'_>, open: &[Slot]) -> Vec<String> {
        let (spec, run) = (scene.spec_argument(), scene.context.show(scene.run.dir()));
        let ids = open.iter().map(|slot| scene.state.need(*slot).id.as_str());
        let mut lines = Vec::new();
        for id in ids.filter(|id| scene.brief.spec.commands.contains_key(*id)) {
            lines.push(format!("{QUERY} {spec} command:{id}"));
            lines.push(format!("{DEPS_CHECK} {spec} --command {id}"));
        }
        lines.extend(scene.brief.route().map(|route| format!("{REFS} {spec} route:{}", route.id)));
        if let Some(phase) = scene.state.phase().map(quote) {
            let (input, run) = (quote(&scene.brief.decision.input), quote(&run));
            lines.push(format!("{ACT} {spec} --input {input} --run {run} --phase {phase} --json"));
        }
        lines
    }
}

fn takes_claim(scene: &Scene<'_>, slot: Slot) -> bool {
    let checked = scene.state.proof_at(slot).is_some_and(|proof| proof.grade == Grade::Verified);
    let rerun = checked && matches!(scene.state.need(slot).test, Test::Command(_));
    !rerun && scene.state.least_grade(slot, scene.context.watch.is_some()) == Grade::Claimed
}

impl Scene<'_> {
    pub(super) fn spec_path(&self) -> String {
        self.run.contract_files().first().map(|file| self.context.show(file)).unwrap_or_default()
    }

    pub(super) fn spec_argument(&self) -> String {
        quote(&self.spec_path()).into_owned()
    }
}
