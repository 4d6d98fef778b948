//! The fields that v2 adds.

use super::{Checker, Kind};
use crate::cursor::Cursor;
use crate::diagnostic::Code;
use crate::model::{Evidence, Requirement, Route, Tool};
use crate::v2::{self, RequirementAdditions, ToolAdditions, params};

impl Checker<'_> {
    pub(super) fn check_additions(&mut self, at: Cursor<'_>) {
        let (spec, additions) = (self.spec, self.additions);
        if !self.files.0[0].is_v2 {
            let message = format!("this contract is composed of a {} file", v2::VERSION);
            self.report(
                Code::NeedsV2,
                at.key("schema"),
                message,
                format!("write `schema: {}`", v2::VERSION),
            );
        }
        for (name, _, at) in at.key("params").each_entry(&additions.params) {
            if [params::SKILL, params::SKILL_DIR].contains(&name.as_str()) {
                let message = format!("`{name}` always stands for the skill's folder");
                self.report(
                    Code::InvalidId,
                    at.name(),
                    message,
                    "give your parameter another name",
                );
            } else {
                self.identifier(&name.to_lowercase(), at.name());
            }
        }
        for (name, tool, at) in at.key("tools").each_entry(&spec.tools) {
            self.tool_additions(tool, additions.tool(name), at);
        }
        for (id, requirement, at) in at.key("requirements").each_entry(&spec.requirements) {
            self.requirement_additions(requirement, additions.requirement(id), at);
        }
        for (route, at) in at.key("routes").each(&spec.routes) {
            if additions.repeats(&route.id) {
                self.repeat(route, at.key("execution_plan"));
            }
        }
        if additions.is_guard() {
            self.guard(at);
        }
    }

    /// Warns of the parts that need a command from the agent, which a guard never asks for.
    fn guard(&mut self, at: Cursor<'_>) {
        let (spec, additions) = (self.spec, self.additions);
        let mut unused =
            |at, message: String, help: &str| self.report(Code::UnusedByGuard, at, message, help);
        for (id, requirement, at) in at.key("requirements").each_entry(&spec.requirements) {
            if requirement.evidence() == Evidence::Claim && !additions.requirement(id).user_turn {
                let message = format!("`{id}` can only be claimed, so a guard leaves it unproven");
                unused(
                    at.name(),
                    message,
                    "give it a `check`, `exists`, `changed` or `used`, or remove it",
                );
            }
        }
        for (id, _, at) in at.key("elicitations").each_entry(&spec.elicitations) {
            unused(
                at.name(),
                format!("a guard never asks `{id}`"),
                "use a requirement with `user_turn: true`",
            );
        }
        for (route, at) in at.key("routes").each(&spec.routes) {
            for (phase, at) in at.key("execution_plan").key("phases").each(route.phases()) {
                if !phase.jumps.is_empty() {
                    let help = "remove them, or use `repeat: true` on the plan";
                    unused(at.key("jumps").name(), "a guard takes no jumps".to_owned(), help);
                }
            }
        }
    }

    fn tool_additions(&mut self, tool: &Tool, added: &ToolAdditions, at: Cursor<'_>) {
        at.key("content").each(&added.content).for_each(|(text, at)| self.regex(text, at));
        self.patterns(&added.excepted(), at.key("except"));
        self.needs(added.direct && tool.write.is_empty(), at, "direct", "`write`");
        self.needs(
            added.except.is_some() && !tool.is_bound(),
            at,
            "except",
            "patterns to be an exception to",
        );
    }

    fn requirement_additions(
        &mut self,
        requirement: &Requirement,
        added: &RequirementAdditions,
        at: Cursor<'_>,
    ) {
        let has_no_check = requirement.check.is_none();
        self.needs(added.fails && has_no_check, at, "fails", "a `check`");
        self.needs(added.output.is_some() && has_no_check, at, "output", "a `check`");
        self.needs(
            added.contains.is_some() && requirement.exists.is_none(),
            at,
            "contains",
            "`exists`",
        );
        let watches_for_nothing =
            !added.watch.is_empty() && has_no_check && added.before.is_empty();
        self.needs(watches_for_nothing, at, "watch", "a `check` or `before`");
        if added.user_turn && requirement.evidence() != Evidence::Claim {
            let message = "a requirement has one kind of evidence, and `user_turn` is one";
            self.report(
                Code::ConflictingFields,
                at.key("user_turn").name(),
                message,
                "split it into two requirements",
            );
        }
        for (field, text) in [("output", &added.output), ("contains", &added.contains)] {
            text.iter().for_each(|text| self.regex(text, at.key(field)));
        }
        at.key("watch").each(&added.watch).for_each(|(glob, at)| self.glob(glob, at));
        self.all_refer(Kind::Tool, &added.before, at, "before");
    }

    /// Reports that `field` has no effect, if it `lacks` what it works on.
    fn needs(&mut self, lacks: bool, at: Cursor<'_>, field: &str, what: &str) {
        if lacks {
            let help = format!("add that, or remove `{field}`");
            self.report(
                Code::ConflictingFields,
                at.key(field).name(),
                format!("`{field}` needs {what}"),
                help,
            );
        }
    }

    fn repeat(&mut self, route: &Route, at: Cursor<'_>) {
        let first = route.phases().first().into_iter().flat_map(|phase| &phase.requires);
        let mut first = first.filter_map(|id| self.spec.requirements.get(id));
        let lacks = !first.any(|requirement| requirement.changed.is_some());
        self.needs(lacks, at, "repeat", "a `changed` requirement in the first phase");
    }

    fn regex(&mut self, text: &str, at: Cursor<'_>) {
        let Some(example) = self.with_examples(text, "content", at) else { return };
        let fault = match v2::regex(&example) {
            Ok(regex) if regex.is_match("") && regex.is_match("x") => {
                "it matches any text".to_owned()
            }
            Ok(_) => return,
            // The last line has the cause, below a drawing of the place.
            Err(error) => {
                error.to_string().lines().last().unwrap_or_default().replace("error: ", "")
            }
        };
        let help = r"put a `\` before each of `( ) [ ] { } . * + ?` that is meant as itself, in single quotes";
        self.report(
            Code::InvalidPattern,
            at,
            format!("`{text}` is not a usable regular expression: {fault}"),
            help,
        );
    }
}
