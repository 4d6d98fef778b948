//! States and elicitations.

use super::{Checker, Kind, Names};
use crate::cursor::Cursor;
use crate::diagnostic::Code;
use crate::model::Elicitation;

impl Checker<'_> {
    pub(super) fn check_states(&mut self, at: Cursor<'_>) {
        let spec = self.spec;
        for (_, state, at) in self.section(&spec.states, at, "states") {
            self.all_refer(Kind::Action, &state.actions, at, "do");
            self.refers(Kind::Snippet, state.say.as_ref(), at, "say");
            self.refers(Kind::Elicitation, state.ask.as_ref(), at, "ask");
            for (field, next) in [("next", &state.next), ("yes", &state.yes), ("no", &state.no)] {
                self.refers(Kind::State, next.as_ref(), at, field);
            }
        }
        for (_, elicitation, at) in self.section(&spec.elicitations, at, "elicitations") {
            self.elicitation(elicitation, at);
        }
    }

    fn elicitation(&mut self, elicitation: &Elicitation, at: Cursor<'_>) {
        let choices = &elicitation.choices;
        self.not_blank(&elicitation.question, at, "question");
        if choices.is_empty() {
            let help = "add one with an `id` and a `label`";
            self.report(Code::EmptyValue, at.key("choices"), "the question has no choices", help);
        }
        self.ids(choices, at.key("choices"), "choice", |choice| &choice.id);
        for (choice, at) in at.key("choices").each(choices) {
            self.not_blank(&choice.label, at, "label");
            self.refers(Kind::Route, choice.route.as_ref(), at, "route");
            self.refers(Kind::State, choice.next.as_ref(), at, "next");
        }
        if let Some(default) = &elicitation.default {
            let ids: Names<'_> = choices.iter().map(|choice| choice.id.as_str()).collect();
            self.one_of(default, &ids, at.key("default"), || {
                format!("this question has no choice `{default}`")
            });
        }
        for (condition, at) in at.key("required_when").each(&elicitation.required_when) {
            self.refers(Kind::Route, condition.route.as_ref(), at, "route");
            if let Some(missing) = &condition.missing {
                self.identifier(missing, at.key("missing"));
            }
        }
    }
}
