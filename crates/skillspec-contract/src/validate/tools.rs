//! Tools and requirements.

use super::{Checker, Kind};
use crate::boundary::{PatternKind, check_pattern};
use crate::cursor::Cursor;
use crate::diagnostic::Code;
use crate::faults::listed;
use crate::model::{Requirement, Tool};

impl Checker<'_> {
    pub(super) fn check_tools(&mut self, at: Cursor<'_>) {
        let spec = self.spec;
        self.only_in_v1(at, &["tools", "requirements"]);
        for (_, tool, at) in self.section(&spec.tools, at, "tools") {
            self.patterns(tool, at);
        }
        for (_, requirement, at) in self.section(&spec.requirements, at, "requirements") {
            self.requirement(requirement, at);
        }
    }

    pub(super) fn patterns(&mut self, tool: &Tool, at: Cursor<'_>) {
        for ((field, patterns), kind) in tool.patterns().into_iter().zip(PatternKind::ALL) {
            for (pattern, at) in at.key(field).each(patterns) {
                let Some(pattern) = self.with_examples(pattern, field, at) else { continue };
                if let Err(error) = check_pattern(kind, &pattern) {
                    self.report(Code::InvalidPattern, at, error.to_string(), error.hint());
                }
            }
        }
    }

    fn requirement(&mut self, requirement: &Requirement, at: Cursor<'_>) {
        let evidence = [
            ("check", requirement.check.as_deref()),
            ("exists", requirement.exists.as_deref()),
            ("changed", requirement.changed.as_deref()),
            ("used", requirement.used.as_deref()),
        ];
        let given: Vec<_> =
            evidence.into_iter().filter_map(|(field, value)| Some((field, value?))).collect();
        if let [_, (second, _), ..] = given[..] {
            let message = format!(
                "a requirement has one kind of evidence, not {}",
                listed(given.iter().map(|g| g.0))
            );
            self.report(
                Code::ConflictingFields,
                at.key(second).name(),
                message,
                "split it into two requirements",
            );
        }
        for (field, value) in given {
            if !self.not_blank(value, at, field) {
                continue;
            }
            match field {
                "used" => self.reference(Kind::Tool, value, at.key(field)),
                "exists" | "changed" => self.glob(value, at.key(field)),
                _ => {}
            }
        }
    }

    pub(super) fn glob(&mut self, glob: &str, at: Cursor<'_>) {
        let Some(example) = self.with_examples(glob, "exists", at) else { return };
        if let Err(error) = globset::Glob::new(&example) {
            let message = format!("`{glob}` is not a glob: {}", error.kind());
            self.report(
                Code::InvalidPattern,
                at,
                message,
                "write a path with `*`, `**`, `?`, `[a-z]` or `{a,b}`",
            );
        }
    }
}
