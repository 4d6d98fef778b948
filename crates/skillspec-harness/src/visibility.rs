//! Who can reach a skill, and the settings that decide it.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use skillspec_parser::glob::{matches_name, matches_stars};

use crate::changes::Change;

/// How visible a skill is, from most to least.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Visibility {
    /// Listed with its description.
    Listed,
    /// Listed without its description.
    NameOnly,
    /// Listed once a file that matches its `paths` is touched.
    Conditional,
    /// Not listed; the user can still invoke it by name.
    Manual,
    /// Not listed, and it cannot be invoked.
    Off,
}

impl Visibility {
    /// Whether it is in the listing when a session starts.
    pub fn is_listed(self) -> bool {
        self <= Self::NameOnly
    }
}

/// A change that takes a skill out of a client's listing.
#[derive(Debug, Clone)]
pub struct Concealment {
    /// The edit to the client's settings or to one of the skill's files.
    pub change: Change,
    /// The skill's visibility after the change: [`Visibility::Manual`] if the user can still invoke
    /// it by name, and otherwise [`Visibility::Off`].
    pub visibility: Visibility,
}

/// One client's visibility settings. Of the rules that match a skill, the last one added wins.
#[derive(Debug, Default)]
pub(crate) struct VisibilityRules {
    ids: HashMap<String, (usize, Visibility)>,
    paths: HashMap<PathBuf, (usize, Visibility)>,
    patterns: Vec<(String, (usize, Visibility))>,
    added: usize,
    /// Whether rules by id leave plugin skills alone.
    pub(crate) ignores_plugins: bool,
    /// Whether rules by id ignore case. Set it before adding any.
    pub(crate) ignores_case: bool,
    /// Whether `?` in a pattern stands for one character. Set it before adding any.
    pub(crate) knows_question_marks: bool,
    /// Patterns of skills that stay listed, though the client refuses to activate them.
    pub(crate) refused: Vec<String>,
}

impl VisibilityRules {
    fn next(&mut self, visibility: Visibility) -> (usize, Visibility) {
        self.added += 1;
        (self.added, visibility)
    }

    pub(crate) fn add_id(&mut self, id: &str, visibility: Visibility) {
        let rule = self.next(visibility);
        self.ids.insert(self.key(id).into_owned(), rule);
    }

    fn key<'a>(&self, id: &'a str) -> Cow<'a, str> {
        if self.ignores_case { id.to_lowercase().into() } else { id.into() }
    }

    /// `path` is a `SKILL.md` with its links resolved.
    pub(crate) fn add_path(&mut self, path: PathBuf, visibility: Visibility) {
        let rule = self.next(visibility);
        self.paths.insert(path, rule);
    }

    /// `*` in `pattern` stands for any text.
    pub(crate) fn add_pattern(&mut self, pattern: &str, visibility: Visibility) {
        if pattern.contains('*') || self.knows_question_marks && pattern.contains('?') {
            let rule = self.next(visibility);
            self.patterns.push((pattern.to_owned(), rule));
        } else {
            self.add_id(pattern, visibility);
        }
    }

    fn naming(&self, id: &str, real: &Path, in_plugin: bool) -> Option<(usize, Visibility)> {
        let by_id = self.ids.get(&*self.key(id)).filter(|_| !(in_plugin && self.ignores_plugins));
        by_id.max(self.paths.get(real)).copied()
    }

    /// The visibility from a rule that names this skill exactly, by id or by path. Patterns are
    /// ignored.
    pub(crate) fn named(&self, id: &str, real: &Path, in_plugin: bool) -> Option<Visibility> {
        self.naming(id, real, in_plugin).map(|(_, visibility)| visibility)
    }

    pub(crate) fn visibility(&self, id: &str, real: &Path, in_plugin: bool) -> Visibility {
        let matches = if self.knows_question_marks { matches_name } else { matches_stars };
        let by_pattern = self.patterns.iter().rfind(|(pattern, _)| matches(pattern, id));
        let last = self.naming(id, real, in_plugin).max(by_pattern.map(|(_, rule)| *rule));
        last.map_or(Visibility::Listed, |(_, visibility)| visibility)
    }

    pub(crate) fn refuses(&self, id: &str) -> bool {
        self.refused.iter().any(|pattern| matches_stars(pattern, id))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_matching_rule_wins() {
        let mut rules = VisibilityRules::default();
        rules.add_pattern("internal-one", Visibility::Listed);
        rules.add_pattern("int*-*", Visibility::Off);
        rules.add_pattern("internal-two", Visibility::Listed);
        let of = |id| rules.visibility(id, Path::new("/x"), false);
        assert_eq!(
            ["internal-one", "internal-two", "internal"].map(of),
            [Visibility::Off, Visibility::Listed, Visibility::Listed]
        );
    }
}
