//! `skillspec.toml`: the nearest one at or above the working directory, then the user's.

use std::path::{Path, PathBuf};

use serde::de::{DeserializeOwned, IntoDeserializer};
use skillspec_parser::{Source, nearest};
use toml::de::DeTable;

use crate::env::Env;
use crate::error::CliError;

const FILE: &str = "skillspec.toml";
const MAX_BYTES: u64 = 1 << 20;
const TABLES: &[&str] = &["doctor", "run", "route", "library", "admit"];

/// One table of the settings.
#[derive(Default)]
pub(crate) struct Settings<T> {
    pub(crate) value: T,
    /// The file that it came from. Paths in it are relative to that file's folder.
    pub(crate) file: Option<PathBuf>,
}

impl Env {
    /// The table `name` from the first file that has it, or its default.
    pub(crate) fn settings<T: DeserializeOwned + Default>(
        &self,
        name: &str,
    ) -> Result<Settings<T>, CliError> {
        debug_assert!(TABLES.contains(&name), "add `{name}` to the known tables");
        let project = self.cwd().ancestors().map(|f| f.join(FILE)).find(|file| file.exists());
        let user = self.user_dir().map(|folder| folder.join(FILE)).filter(|file| file.exists());
        for file in project.into_iter().chain(user) {
            if let Some(value) = read_table(&file, name)? {
                return Ok(Settings { value, file: Some(file) });
            }
        }
        Ok(Settings::default())
    }
}

fn read_table<T: DeserializeOwned>(file: &Path, name: &str) -> Result<Option<T>, CliError> {
    let source = Source::read(file, MAX_BYTES)?;
    let fault = |offset: usize, message: &str, hint: String| {
        let at = source.position(offset);
        CliError::new(format!("{}:{}:{}: {message}", file.display(), at.line, at.column), hint)
    };
    let invalid = |error: toml::de::Error| {
        let hint = "correct that line; docs/settings.md lists the settings".to_owned();
        fault(error.span().map_or(0, |span| span.start), error.message().trim(), hint)
    };
    let mut wanted = None;
    for (key, value) in DeTable::parse(source.text()).map_err(invalid)?.into_inner() {
        let table: &str = key.get_ref();
        if table == name {
            wanted = Some(value);
        } else if !TABLES.contains(&table) {
            let hint = match nearest(table, TABLES.iter().copied()) {
                Some(known) => format!("did you mean `{known}`?"),
                None => format!("settings go under one of: {}", TABLES.join(", ")),
            };
            return Err(fault(key.span().start, &format!("unknown table `{table}`"), hint));
        }
    }
    wanted.map(|value| T::deserialize(value.into_deserializer()).map_err(invalid)).transpose()
}
