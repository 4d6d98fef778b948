//! The names that v2 builds in: `std.*` tools and parameters.

use skillspec_parser::shell::listed;
use skillspec_parser::yaml::Node;

use super::Checker;
use crate::cursor::{self, Cursor, Text};
use crate::diagnostic::Code;
use crate::v2::params::{self, BUILT_IN, SKILL_DIR, Syntax};
use crate::v2::{VERSION, std_tools};

/// The fields that hold names of tools.
const TOOL_FIELDS: &str = "forbid allow permission_required_for forbid_before_decision used before";
/// The fields in which a parameter would matter most.
const PARAM_FIELDS: &str = "check exists changed run read write fetch description prompt";

impl Checker<'_> {
    /// In a v2 contract, a `std.*` name must be a built-in tool.
    pub(super) fn check_built_in_names(&mut self, tree: &Node) {
        for Text { text: name, field, at } in cursor::texts(tree) {
            if !name.starts_with(std_tools::PREFIX) {
                continue;
            }
            if field == "tools" {
                let message = "names that start with `std.` are kept for built-in tools";
                self.report(Code::InvalidId, at, message, "give yours another name");
            } else if listed(TOOL_FIELDS, field) && !std_tools::names().any(|known| known == name) {
                let help =
                    self.faults.suggest(name, std_tools::names(), "declare a tool of your own");
                self.report(
                    Code::UnknownReference,
                    at,
                    format!("there is no built-in tool `{name}`"),
                    help,
                );
            }
        }
    }

    /// In an older contract the built-in names mean nothing, which its author may not expect.
    pub(super) fn warn_of_built_in_names(&mut self, tree: &Node) {
        for Text { text, field, at } in cursor::texts(tree) {
            let is_built_in = |name: &&str| BUILT_IN.iter().any(|(known, _)| known == name);
            let message = match params::named_in(text).find(is_built_in) {
                Some(name) if listed(PARAM_FIELDS, field) => {
                    format!("`${{{name}}}` is a parameter only in {VERSION}")
                }
                _ if listed(TOOL_FIELDS, field) && self.is_undeclared_built_in(text) => {
                    format!("`{text}` is built in only in {VERSION}, so here it is only advice")
                }
                _ => continue,
            };
            self.report(Code::OnlyInV2, at, message, format!("write `schema: {VERSION}`"));
        }
    }

    pub(super) fn is_undeclared_built_in(&self, name: &str) -> bool {
        name.starts_with(std_tools::PREFIX)
            && !self.spec.tools.contains_key(name)
            && (self.spec.is_v2() || std_tools::names().any(|known| known == name))
    }

    /// The pattern in `field` with an example for each parameter, so that it can be checked. `None`
    /// if it names a parameter that does not exist, which is reported.
    pub(super) fn with_examples(
        &mut self,
        pattern: &str,
        field: &str,
        at: Cursor<'_>,
    ) -> Option<String> {
        let (additions, syntax) = (self.additions, Syntax::of_field(field));
        let mut values = params::Values::new();
        for name in params::named_in(pattern) {
            if name == SKILL_DIR || (self.spec.is_v2() && additions.is_param(name)) {
                let example = params::examples(additions).remove(name);
                values.insert(name.to_owned(), example.unwrap_or("value".to_owned()));
            } else if self.spec.is_v2() && matches!(syntax, Syntax::Glob) {
                let known = additions
                    .params
                    .keys()
                    .map(String::as_str)
                    .chain(BUILT_IN.map(|(name, _)| name));
                let help = self.faults.suggest(name, known, "declare it under `params`");
                self.report(
                    Code::UnknownReference,
                    at,
                    format!("there is no parameter `{name}`"),
                    help,
                );
                return None;
            }
        }
        Some(params::expand(pattern, syntax, &values))
    }
}
