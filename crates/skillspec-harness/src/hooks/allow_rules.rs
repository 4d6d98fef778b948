//! The permission rules that let an agent record its progress without a prompt to the user.
//!
//! A loader's `allowed-tools` has the same rules, but Claude Code drops those at the next prompt.

use std::path::Path;

use serde_json::json;
use skillspec_parser::commands::{self, Permission};

use super::Support;
use crate::Harness;
use crate::settings::{Settings, SettingsError};

const LIST: [&str; 2] = ["permissions", "allow"];

impl Support {
    /// The rules for this client's settings. Empty if it needs none.
    #[doc(hidden)]
    pub fn progress_rules(&self) -> Vec<String> {
        let commands = commands::with_permission(Permission::Preapproved);
        let commands = commands.filter(|_| self.client == Harness::Claude);
        commands.map(|command| format!("Bash({command}:*)")).collect()
    }

    /// Whether the settings in `bytes`, which are those of `file`, lack one of [`Self::progress_rules`].
    #[doc(hidden)]
    pub fn prompts_for_progress(&self, file: &Path, bytes: Option<&[u8]>) -> bool {
        missing(file, bytes, &self.progress_rules()).is_ok_and(|rules| !rules.is_empty())
    }
}

/// Those of `rules` that the settings lack.
pub(super) fn missing<'a>(
    file: &Path,
    bytes: Option<&[u8]>,
    rules: &'a [String],
) -> Result<Vec<&'a String>, SettingsError> {
    if rules.is_empty() {
        return Ok(Vec::new());
    }
    Ok(missing_in(&Settings::parse(file, bytes.unwrap_or_default())?, rules))
}

fn missing_in<'a>(settings: &Settings, rules: &'a [String]) -> Vec<&'a String> {
    let list = settings.get(&LIST).unwrap_or_default();
    rules
        .iter()
        .filter(|rule| !list.as_array().is_some_and(|list| list.contains(&json!(rule))))
        .collect()
}

/// The settings in `bytes` with each of `rules`.
pub(super) fn added(
    file: &Path,
    bytes: Vec<u8>,
    rules: &[String],
) -> Result<Vec<u8>, SettingsError> {
    let missing = missing(file, Some(&bytes), rules)?;
    if missing.is_empty() {
        return Ok(bytes);
    }
    let mut settings = Settings::parse(file, &bytes)?;
    missing.into_iter().try_for_each(|rule| settings.push(&LIST, &json!(rule)))?;
    Ok(settings.bytes())
}

/// Takes `rules` out if all of them are there. A user who wrote only some keeps them.
pub(super) fn remove(settings: &mut Settings, rules: &[String]) {
    if !rules.is_empty() && missing_in(settings, rules).is_empty() {
        settings.retain(&LIST, |entry| rules.iter().all(|rule| entry != rule));
        settings.prune(&LIST);
    }
}
