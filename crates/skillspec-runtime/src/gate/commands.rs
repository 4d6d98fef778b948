//! The command lines that a gate prints. Each can be run as printed, once its `<placeholders>` are
//! filled in.

use skillspec_contract::Elicitation;
use skillspec_parser::commands::{
    ACT, ANSWER, CHECK, Command, DEPS_CHECK, DONE, FINISH, JUMP, QUERY, REFS, RESUME, SKIP,
};
use skillspec_parser::text::{join, shell_quote};

use super::GateInputs;
use crate::state::NeedSlot;
use crate::{Grade, Test, spelled};

/// Marks where the agent must put its proof. It is refused if it is sent back unchanged.
pub(crate) const PROOF_PLACEHOLDER: &str = "<note or file>";

impl GateInputs<'_> {
    /// One of the `progress` commands, with `--run` if that is needed.
    pub(super) fn progress_command(&self, command: Command) -> String {
        let run = self.run_argument.as_ref();
        run.map_or(command.to_string(), |name| format!("{command} --run {name}"))
    }

    pub(super) fn resume_command(&self) -> String {
        let run = self.run_argument.as_ref();
        run.map_or(RESUME.to_string(), |name| format!("{RESUME} {name}"))
    }

    pub(super) fn answer_command(&self, id: &str, question: &Elicitation) -> String {
        let choices = join(question.choices.iter().map(|choice| choice.id.as_str()), "|");
        let more = if question.max_choices.is_some_and(|most| most > 1) { "…" } else { "" };
        format!("{} {id} <{choices}>{more}", self.progress_command(ANSWER))
    }

    pub(super) fn jump_command(&self, label: &str) -> String {
        let escape = if label.starts_with('-') { "-- " } else { "" };
        format!("{} {escape}{}", self.progress_command(JUMP), shell_quote(label))
    }

    /// The line that passes over the current phase, if that is optional.
    pub(super) fn skip_command(&self) -> Option<String> {
        let is_optional = self.state.setup().additions.optional.contains(self.state.phase()?);
        (is_optional && self.state.is_open())
            .then(|| format!("{} --reason TEXT", self.progress_command(SKIP)))
    }

    /// The `progress check` line for a need that has a command, unless a claim would be enough.
    pub(super) fn check_command(&self, slot: NeedSlot) -> Option<String> {
        let declared = self.state.need(slot).test.command().filter(|_| !self.takes_claim(slot))?;
        let (check, name) = (self.progress_command(CHECK), self.state.name_of(slot));
        Some(format!("{check} {} -- {}", shell_quote(&name), spelled(declared)))
    }

    /// The line that closes the gate, with a `--proof` for each open need that can be claimed.
    pub(super) fn advance_command(&self, open: &[NeedSlot]) -> String {
        let mut line = self.progress_command(if self.phase.is_some() { DONE } else { FINISH });
        for slot in open.iter().filter(|slot| self.takes_claim(**slot)) {
            let name = self.state.name_of(*slot);
            line += &format!(" --proof {}='{PROOF_PLACEHOLDER}'", shell_quote(&name));
        }
        if self.phase.is_none() && !self.state.outline().forbids.is_empty() {
            line += " --held";
        }
        line
    }

    /// Commands that show more of the contract.
    pub(super) fn query_commands(&self, open: &[NeedSlot]) -> Vec<String> {
        let (spec, run) = (self.spec_argument(), self.context.show(self.run.dir()));
        let ids = open.iter().map(|slot| self.state.need(*slot).id.as_str());
        let mut lines = Vec::new();
        for id in ids.filter(|id| self.brief.spec.commands.contains_key(*id)) {
            lines.push(format!("{QUERY} {spec} command:{id}"));
            lines.push(format!("{DEPS_CHECK} {spec} --command {id}"));
        }
        lines.extend(self.brief.route().map(|route| format!("{REFS} {spec} route:{}", route.id)));
        if let Some(phase) = self.state.phase().map(shell_quote) {
            let (input, run) = (shell_quote(&self.brief.decision.input), shell_quote(&run));
            lines.push(format!("{ACT} {spec} --input {input} --run {run} --phase {phase} --json"));
        }
        lines
    }

    /// Whether the agent's word would be enough for a need. A command that was once run as a check
    /// must be run again.
    fn takes_claim(&self, slot: NeedSlot) -> bool {
        let checked = self.state.proof_at(slot).is_some_and(|proof| proof.grade == Grade::Verified);
        let rerun = checked && matches!(self.state.need(slot).test, Test::Command(_));
        !rerun && self.state.least_grade(slot, self.context.watch.is_some()) == Grade::Claimed
    }
}
