//! Forbids that are bound to calls, but that a hook cannot enforce in full.

use crate::losses::uncovered;
use crate::{Decision, Rule, Spec, ToolName, stated_boundaries};

impl Spec {
    /// Each forbid of `rule` that one of its own allows lets through entirely, with that allow.
    pub(crate) fn cancelled_forbids<'a>(
        &self,
        rule: &'a Rule,
    ) -> Vec<(&'a ToolName, &'a ToolName)> {
        let cancels = |forbid: &ToolName, allow: &ToolName| {
            let tools =
                self.tools.get(forbid).filter(|tool| tool.is_bound()).zip(self.tools.get(allow));
            tools.is_some_and(|(forbidden, allowed)| uncovered(forbidden, allowed).is_empty())
                && (forbid == allow || self.additions().tool(allow).except.is_none())
        };
        let pairs = rule
            .forbid
            .iter()
            .map(|forbid| Some((forbid, rule.allow.keys().find(|allow| cancels(forbid, allow))?)));
        pairs.flatten().collect()
    }

    /// Why a hook that watched a whole run still cannot say that `forbid` held, if it cannot.
    #[doc(hidden)]
    pub fn why_unenforced(&self, decision: &Decision, forbid: &str) -> Option<String> {
        if let Some(param) = &self.additions().tool(forbid).unset {
            return Some(format!("the parameter `{param}` has no usable value"));
        }
        let is_named = |names: &[ToolName]| names.iter().any(|name| name == forbid);
        if stated_boundaries(self, decision, None)
            .iter()
            .any(|(_, stated)| is_named(&stated.forbid))
        {
            return None;
        }
        let rules = decision.rules(self).into_iter().filter(|rule| is_named(&rule.forbid));
        let allows = rules
            .map(|rule| self.cancelled_forbids(rule).into_iter().find(|(name, _)| *name == forbid));
        let (_, allow) = *allows.collect::<Option<Vec<_>>>()?.first()?;
        Some(format!("`{allow}` allows the same calls, and no hook can see what they were for"))
    }
}
