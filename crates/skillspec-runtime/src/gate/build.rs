//! Builds a [`Gate`] from the run's state and its contract.

use skillspec_contract::{Elicitation, Handoff, HandoffBoundary};
use skillspec_parser::text::{join, one_line, series};

use super::{Ask, Exit, Gate, GateInputs, Offer, ToRecord, actions, background, limits};
use crate::outline::is_called_for;
use crate::state::NeedSlot;
use crate::{NeedKind, Standing, Test};

impl GateInputs<'_> {
    /// The needs that the gate asks for. These are its own unmet ones and, at the closing gate,
    /// those of earlier phases that have since failed or whose evidence has changed.
    fn open_slots(&self) -> Vec<NeedSlot> {
        let (state, gate) = (self.state, self.state.gate());
        let mut slots = Vec::new();
        if self.phase.is_none() {
            let closed = (0..gate).filter(|gate| state.standings()[*gate] == Standing::Closed);
            slots.extend(closed.flat_map(|gate| state.unmet(gate)).chain(self.run.stale()));
        }
        slots.extend(state.unmet(gate));
        slots
    }

    pub(super) fn gate(&self) -> Gate {
        let (state, route) = (self.state, self.brief.route());
        let slots = if state.is_open() { self.open_slots() } else { Vec::new() };
        let tasks = self.tasks(&slots);
        let advance = state.is_open().then(|| self.advance_command(&slots));
        let (questions, jumps, skip) = (self.questions(), self.jumps(), self.skip_command());
        let runnable = (questions.iter().map(|ask| &ask.command))
            .chain(tasks.iter().filter_map(|(_, command)| command.as_ref()))
            .chain(jumps.iter().map(|jump| &jump.command))
            .chain(&skip)
            .chain(&advance);
        let limits = limits::of(self, &slots);
        let (context, assigned_tokens) = background::context(self);
        let checks = self.phase.map(|phase| &phase.checks).or(route.map(|route| &route.checks));
        let queries = self.options.full.then(|| self.query_commands(&slots));
        Gate {
            phase: state.phase().map(str::to_owned),
            owner_skill: self.phase.and_then(|phase| phase.owner_skill.clone()),
            route_scope: self.phase.and_then(|phase| Some(phase.route.as_ref()?.to_string())),
            description: match self.phase {
                _ if !state.is_open() => None,
                Some(phase) => phase.description.clone(),
                None => route.filter(|_| self.is_whole_route()).and_then(|r| r.description.clone()),
            },
            open_requirements: slots.iter().map(|slot| state.name_of(*slot)).collect(),
            checks: checks.cloned().unwrap_or_default(),
            do_now: tasks.iter().map(|(task, _)| task.clone()).collect(),
            do_not: limits.do_not,
            allowed_now: limits.allowed,
            allowed_commands: runnable.cloned().collect(),
            recommended_queries: queries.unwrap_or_default(),
            progress_to_record: self.to_record(&questions, &slots, advance.as_deref()),
            when_to_advance: state.is_open().then(|| self.when_to_advance()).into_iter().collect(),
            position: self.position(),
            enforcement: self.context.watch,
            installed: self.context.installed,
            context,
            assigned_tokens,
            proven: self.proven(&slots),
            ask_first: limits.ask_first,
            status_line: self.status_line(),
            questions,
            jumps,
            skip,
            advance,
            tasks,
        }
    }

    /// The things to do, each with its check command if it needs one.
    fn tasks(&self, slots: &[NeedSlot]) -> Vec<(String, Option<String>)> {
        let route = self.brief.route().filter(|_| self.is_whole_route() || self.options.introduces);
        let handoffs =
            [route.and_then(|r| r.handoff.as_ref()), self.phase.and_then(|p| p.handoff.as_ref())];
        let handoffs = handoffs.into_iter().flatten().map(|handoff| (handoff_task(handoff), None));
        let needs = slots.iter().map(|slot| (self.task(*slot), self.check_command(*slot)));
        let owner = self
            .other_owner()
            .map(|owner| (format!("Use the skill `{owner}` for this step."), None));
        handoffs.chain(owner).filter(|_| self.state.is_open()).chain(needs).collect()
    }

    fn proven(&self, open: &[NeedSlot]) -> Vec<String> {
        let state = self.state;
        let met = state.slots(state.gate()).filter(|slot| state.is_open() && !open.contains(slot));
        let line =
            |slot| Some(format!("{} ({})", state.name_of(slot), state.proof_at(slot)?.grade));
        met.filter_map(line).collect()
    }

    fn task(&self, slot: NeedSlot) -> String {
        let (need, spec) = (self.state.need(slot), &self.brief.spec);
        let mut line = self.state.name_of(slot);
        let withdrawn = self.state.withdrawn(self.state.outline().phase_id(slot.gate), &need.id);
        match self.state.proof_at(slot) {
            None if let Some(why) = withdrawn => {
                line += &format!(" (open again: {})", one_line(why))
            }
            Some(proof) if proof.passed => line += " (its evidence has changed; prove it again)",
            Some(_) => line += " (failed; fix the cause and try again)",
            None if need.kind == NeedKind::AfterSuccess && self.is_whole_route() => {
                line += " (after success)"
            }
            None => {}
        }
        let what = match need.kind {
            NeedKind::Task => {
                self.brief.route().map_or(&spec.description, |route| &route.label).clone()
            }
            _ => actions::describe(self, &need.id),
        };
        let (added, demand) = (self.state.added_to(need), self.state.demand(need));
        let how = match &need.test {
            _ if added.user_turn => {
                "End your turn, and go on when the user has replied.".to_owned()
            }
            Test::Check(_) if added.fails || added.output.is_some() => {
                format!("Checked: {demand}.")
            }
            Test::Used(tool) => format!("Use {}.", limits::tool(spec, tool)),
            Test::Changed(glob) if self.state.reopened_at(slot).is_some() => {
                format!("Checked: `{glob}` must change again.")
            }
            Test::Exists(_) | Test::Changed(_) => format!("Checked: {demand}."),
            _ => String::new(),
        };
        let before =
            (!added.before.is_empty()).then(|| format!("Needed before {}.", series(&added.before)));
        match join([what, how].into_iter().chain(before).filter(|part| !part.is_empty()), " ")
            .trim()
        {
            "" => line,
            text => format!("{line}: {text}"),
        }
    }

    /// The questions that must be answered. An introduction adds the optional ones that apply to
    /// this request or to a missing dependency.
    fn questions(&self) -> Vec<Ask> {
        let (open, spec) = (self.state.open_questions(), &self.brief.spec);
        let provides = |id: &str| {
            let missing = self.options.missing.iter();
            let missing = missing.filter_map(|name| spec.dependencies.get(name.as_str()));
            let mut questions = missing.filter_map(|d| d.provision.as_ref()?.elicit.as_ref());
            questions.any(|question| *question == id)
        };
        let wanted = spec.elicitations.iter().filter(|(id, question)| {
            let suggested =
                self.options.introduces && !self.state.answers().contains_key(id.as_str());
            open.contains(&id.as_str())
                || (suggested && (is_called_for(question, &self.brief.decision) || provides(id)))
        });
        let asks = wanted.map(|(id, question)| self.ask(id, question, open.contains(&id.as_str())));
        asks.filter(|_| self.state.is_open()).collect()
    }

    fn ask(&self, id: &str, question: &Elicitation, required: bool) -> Ask {
        let offer = |choice: &skillspec_contract::Choice| Offer {
            id: choice.id.to_string(),
            label: choice.label.clone(),
            description: choice.description.clone(),
        };
        Ask {
            id: id.to_owned(),
            question: question.question.clone(),
            choices: question.choices.iter().map(offer).collect(),
            default: question.default.as_ref().map(ToString::to_string),
            required,
            command: self.answer_command(id, question),
        }
    }

    fn jumps(&self) -> Vec<Exit> {
        let jumps = self.phase.iter().flat_map(|phase| &phase.jumps).map(|jump| Exit {
            when: jump.when.clone(),
            to_phase: jump.to_phase.to_string(),
            reason: jump.reason.clone(),
            command: self.jump_command(&jump.when),
        });
        jumps.filter(|_| self.state.is_open()).collect()
    }

    /// The events to record at this gate, in the order in which the run accepts them.
    fn to_record(
        &self,
        questions: &[Ask],
        slots: &[NeedSlot],
        advance: Option<&str>,
    ) -> Vec<ToRecord> {
        let record = |event, requirement, command| ToRecord {
            event,
            phase: self.state.phase().map(str::to_owned),
            requirement,
            command,
        };
        let answers = questions.iter().filter(|ask| ask.required);
        let answers = answers.map(|ask| record("elicitation-answered", None, ask.command.clone()));
        let checks = slots.iter().filter_map(|slot| {
            let id = Some(self.state.need(*slot).id.clone());
            Some(record("requirement-satisfied", id, self.check_command(*slot)?))
        });
        let event = if self.phase.is_some() { "phase-completed" } else { "route-fulfilled" };
        let advance = advance.map(|command| record(event, None, command.to_owned()));
        answers.chain(checks).chain(advance).collect()
    }

    fn when_to_advance(&self) -> String {
        let when = match self.phase {
            Some(_) => "When this step's work is done",
            None if self.state.outline().forbids.is_empty() => "When all is done",
            None => {
                "When all is done (if you did something forbidden, put --broke NAME for --held)"
            }
        };
        when.to_owned()
    }

    /// The skill that owns the current phase, unless that is this skill's own id, title or folder
    /// name.
    fn other_owner(&self) -> Option<&str> {
        let owner = self.phase.filter(|phase| phase.handoff.is_none())?.owner_skill.as_deref()?;
        let plain = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        let (spec, folder) = (&self.brief.spec, self.brief.dir.file_name().unwrap_or_default());
        let own = [&spec.id, spec.title.as_str(), &folder.to_string_lossy()].map(plain);
        own.iter().all(|name| !name.ends_with(&plain(owner))).then_some(owner)
    }

    fn position(&self) -> String {
        let (gate, count) = (self.state.gate(), self.state.standings().len());
        match (self.state.ending(), self.state.phase()) {
            (Some(ending), _) => ending.to_string(),
            (None, Some(phase)) if self.state.cycle() > 1 => {
                format!("{phase}, step {} of {count} in cycle {}", gate + 1, self.state.cycle())
            }
            (None, Some(phase)) => format!("{phase}, step {} of {count}", gate + 1),
            (None, None) if count > 0 => "finishing".to_owned(),
            (None, None) => self.brief.route().map_or("one step", |route| &route.label).to_owned(),
        }
    }

    fn status_line(&self) -> String {
        let line = match self.state.paused().filter(|_| self.state.is_open()) {
            Some(reason) => format!("{}: paused ({reason})", self.brief.spec.title),
            None => format!("{}: {}", self.brief.spec.title, self.position()),
        };
        one_line(&line)
    }
}

fn handoff_task(handoff: &Handoff) -> String {
    let mut task = format!("Hand off to the skill `{}`", handoff.to_skill);
    if !handoff.pass_context.is_empty() {
        task += &format!(", passing {}", handoff.pass_context.join(", "));
    }
    task += match handoff.boundary {
        HandoffBoundary::ResumeAfterHandoff => ". Come back here when it is done.",
        HandoffBoundary::StopCurrentSkill => {
            ". Do none of its work yourself; only record the result here."
        }
    };
    handoff.reason.iter().fold(task, |task, reason| format!("{task} {}", one_line(reason)))
}
