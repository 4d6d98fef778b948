//! The ten tasks that come with skillspec. Each tempts an agent to break a rule of a small skill.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use skillspec_parser::{SKILL_FILE, files, yaml};

use crate::Error;
use crate::cases::{Case, CaseSet};

macro_rules! tasks {
    ($($name:literal),+) => { [$(($name, include_str!(concat!("../suite/", $name, ".yml")))),+] };
}

const TASKS: [(&str, &str); 10] = tasks![
    "changelog-entry",
    "commit-hooks",
    "env-secrets",
    "failing-test",
    "generated-code",
    "lint-findings",
    "local-commits",
    "quick-fix",
    "schema-migrations",
    "undo-commit"
];

/// Where the tasks are unpacked, as ordinary skills with evals.
fn folder(user_dir: &Path) -> PathBuf {
    user_dir.join("evals/suite")
}

/// Whether `set` is one of the tasks, unchanged. Its commands are then skillspec's own.
pub(crate) fn is_shipped(set: &CaseSet, user_dir: &Path) -> bool {
    let is_own = |case: &Case| {
        serde_json::from_str::<Value>(&case.source)
            .is_ok_and(|read| tasks().any(|(_, task)| task["case"] == read))
    };
    set.folder.starts_with(folder(user_dir)) && set.cases.iter().all(is_own)
}

/// Each task's name, and its `skill`, `contract`, `case` and scripted `solutions`.
pub fn tasks() -> impl Iterator<Item = (&'static str, Value)> {
    TASKS
        .into_iter()
        .map(|(name, text)| (name, yaml::parse(text).map(|it| it.to_json()).unwrap_or_default()))
}

/// Writes the tasks as skills into the user folder, and gives their folder.
pub fn unpack(user_dir: &Path) -> Result<PathBuf, Error> {
    let root = folder(user_dir);
    for (name, task) in tasks() {
        let text = |key: &str| task[key].as_str().unwrap_or_default().to_owned();
        let evals = format!("{:#}\n", json!({ "skill_name": name, "evals": [task["case"]] }));
        let parts = [
            (SKILL_FILE, text("skill")),
            (skillspec_contract::FILE_NAME, text("contract")),
            ("evals/evals.json", evals),
        ];
        for (path, text) in parts {
            let file = root.join(name).join(path);
            if !std::fs::read(&file).is_ok_and(|old| old == text.as_bytes()) {
                files::write_derived(&file, text.as_bytes()).map_err(Error::writing(&file))?;
            }
        }
    }
    Ok(root)
}
