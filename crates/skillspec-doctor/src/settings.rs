//! The `[doctor]` table of `skillspec.toml`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use skillspec_harness::Harness;
use skillspec_parser::glob::Glob;

use crate::{Finding, Root, Rule, Severity};

/// The user's settings for the audit: which rules and files count, and when it fails.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Settings {
    /// The severity from which a finding fails the audit.
    #[serde(alias = "fail-on")]
    pub fail_on: Option<Severity>,
    /// If set, loading is judged for this client alone.
    pub harness: Option<Harness>,
    /// The baseline file, relative to [`Settings::folder`].
    pub baseline: Option<PathBuf>,
    /// The most tokens that the listing may take.
    #[serde(alias = "listing-budget")]
    pub listing_budget: Option<usize>,
    exclude: Vec<Glob>,
    rules: BTreeMap<RuleId, RuleSetting>,
    overrides: Vec<Override>,
    /// The folder that path patterns are relative to. For a target outside it, they are relative to
    /// the target.
    #[serde(skip)]
    pub folder: Option<PathBuf>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Override {
    paths: Vec<Glob>,
    rules: BTreeMap<RuleId, RuleSetting>,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum RuleSetting {
    Off,
    Info,
    Warning,
    Error,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
struct RuleId(String);

impl TryFrom<String> for RuleId {
    type Error = String;

    fn try_from(id: String) -> Result<Self, String> {
        match Rule::find(&id).map_err(|error| (error.nearest, error)) {
            Ok(_) => Ok(Self(id)),
            Err((Some(nearest), error)) => Err(format!("{error}; did you mean `{nearest}`?")),
            Err((None, error)) => Err(error.to_string()),
        }
    }
}

impl std::borrow::Borrow<str> for RuleId {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl Settings {
    /// Whether `exclude` covers `file`, which leads from `root`.
    #[doc(hidden)]
    pub fn excludes(&self, root: &Root, file: &str) -> bool {
        self.covers(&self.exclude, root, file)
    }

    /// The severity that the settings give a finding, or `None` if they turn it off.
    pub(crate) fn severity(&self, root: &Root, finding: &Finding) -> Option<Severity> {
        let by_path = self.overrides.iter().rev().find_map(|entry| {
            entry.rules.get(finding.rule).filter(|_| self.covers(&entry.paths, root, &finding.file))
        });
        match by_path.or(self.rules.get(finding.rule)) {
            _ if self.excludes(root, &finding.file) => None,
            None => Some(finding.severity),
            Some(RuleSetting::Off) => None,
            Some(RuleSetting::Info) => Some(Severity::Info),
            Some(RuleSetting::Warning) => Some(Severity::Warning),
            Some(RuleSetting::Error) => Some(Severity::Error),
        }
    }

    fn covers(&self, patterns: &[Glob], root: &Root, file: &str) -> bool {
        if patterns.is_empty() {
            return false;
        }
        let path = root.relative_to(file, self.folder.as_deref());
        patterns.iter().any(|pattern| pattern.covers(&path))
    }
}
