//! The scenario tests.

use std::borrow::Borrow;

use super::{Checker, Kind, Names};
use crate::cursor::Cursor;
use crate::diagnostic::Code;
use crate::model::Expect;

impl Checker<'_> {
    pub(super) fn check_scenarios(&mut self, at: Cursor<'_>) {
        let spec = self.spec;
        let mut gates = Names::default();
        for route in &spec.routes {
            gates.extend(route.phases().iter().map(|phase| phase.id.as_str()));
            gates.extend(route.phases().is_empty().then_some(route.id.as_str()));
        }
        for (test, at) in at.key("tests").each(&spec.tests) {
            let (expect, at) = (&test.expect, at.key("expect"));
            self.only_in_v1(at, &["denies", "asks", "allows"]);
            self.expected_names(expect, at);
            let mut rest = expect.clone();
            for (field, by_phase) in [
                ("denies", &mut rest.denies),
                ("asks", &mut rest.asks),
                ("allows", &mut rest.allows),
            ] {
                for (phase, _, at) in at.key(field).each_entry(by_phase) {
                    self.one_of(phase, &gates, at.name(), || {
                        format!("no route has a phase `{phase}`")
                    });
                }
                by_phase.retain(|_, lines| !lines.is_empty());
            }
            if rest == Expect::default() && !self.has_unread(at) {
                let help = "add an assertion such as `route: …`; an empty list counts only in a `*_exact` field";
                self.report(
                    Code::EmptyValue,
                    at,
                    format!("the test `{}` asserts nothing", test.name),
                    help,
                );
            }
        }
    }

    fn has_unread(&self, at: Cursor<'_>) -> bool {
        at.values().any(|value| !self.was_read(value) || self.has_unread(value))
    }

    fn expected_names(&mut self, expect: &Expect, at: Cursor<'_>) {
        self.refers(Kind::Route, expect.route.as_ref(), at, "route");
        self.all_refer(Kind::Route, &expect.route_order, at, "route_order");
        self.all_refer(Kind::Elicitation, &expect.elicit, at, "elicit");
        self.exact(Kind::Elicitation, &expect.elicit_exact, at, "elicit_exact");
        self.all_refer(Kind::Elicitation, &expect.not_elicit, at, "not_elicit");
        self.all_refer(Kind::Action, &expect.after_success, at, "after_success");
        self.exact(Kind::Action, &expect.after_success_exact, at, "after_success_exact");
        self.all_refer(Kind::Action, &expect.not_after_success, at, "not_after_success");
        self.all_refer(Kind::Rule, &expect.matched_rules, at, "matched_rules");
        self.exact(Kind::Rule, &expect.matched_rules_exact, at, "matched_rules_exact");
        self.all_refer(Kind::Rule, &expect.not_matched_rules, at, "not_matched_rules");
    }

    /// Checks the names of a `*_exact` field, if it is given.
    fn exact<T: Borrow<str>>(&mut self, kind: Kind, names: &Option<Vec<T>>, at: Cursor, key: &str) {
        self.all_refer(kind, names.as_deref().unwrap_or_default(), at, key);
    }
}
