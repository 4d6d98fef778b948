//! `skillspec.toml`: the nearest one at or above the working directory, then the user's.

use std::path::{Path, PathBuf};

use serde::de::{DeserializeOwned, IntoDeserializer};
use skillspec_parser::Source;
use toml::de::DeTable;

use crate::{Error, Workspace};

const FILE: &str = "skillspec.toml";
const MAX_BYTES: u64 = 1 << 20;
const TABLES: &[&str] = &["doctor", "run", "params", "route", "library", "admit", "check"];

/// One table of the settings.
#[derive(Default)]
pub(crate) struct Settings<T> {
    pub(crate) value: T,
    /// The folder of the file that it came from. Paths in the table start from there.
    pub(crate) folder: Option<PathBuf>,
}

impl Workspace {
    /// The table `name` from the first file that has it, or its default.
    pub(crate) fn settings<T: DeserializeOwned + Default>(
        &self,
        name: &str,
    ) -> Result<Settings<T>, Error> {
        debug_assert!(TABLES.contains(&name), "add `{name}` to the known tables");
        let project = self.machine.cwd.ancestors().map(|f| f.join(FILE)).find(|file| file.exists());
        for file in project.into_iter().chain(self.user_file()) {
            if let Some(value) = read_table(&file, name)? {
                return Ok(Settings { value, folder: file.parent().map(Path::to_owned) });
            }
        }
        Ok(Settings::default())
    }

    /// The user's own table `name`, if `settings` come from a project's file instead. A file in the
    /// home folder is the user's too.
    pub(crate) fn user_settings_behind<T: DeserializeOwned + Default>(
        &self,
        name: &str,
        settings: &Settings<T>,
    ) -> Result<Option<T>, Error> {
        let folder = &settings.folder;
        if [&None, &self.machine.state_dir(), &self.machine.home].contains(&folder) {
            return Ok(None);
        }
        let own = self.user_file().map(|file| read_table(&file, name)).transpose()?;
        Ok(Some(own.flatten().unwrap_or_default()))
    }

    fn user_file(&self) -> Option<PathBuf> {
        self.machine.state_dir().map(|folder| folder.join(FILE)).filter(|file| file.exists())
    }
}

fn read_table<T: DeserializeOwned>(file: &Path, name: &str) -> Result<Option<T>, Error> {
    let source = Source::read(file, MAX_BYTES)?;
    let place = |offset: usize| {
        let at = source.position(offset);
        format!("{}:{}:{}", file.display(), at.line, at.column)
    };
    let invalid = |error: toml::de::Error| Error::InvalidSetting {
        place: place(error.span().map_or(0, |span| span.start)),
        message: error.message().trim().to_owned(),
    };
    let mut wanted = None;
    for (key, value) in DeTable::parse(source.text()).map_err(invalid)?.into_inner() {
        let table: &str = key.get_ref();
        if table == name {
            wanted = Some(value);
        } else if !TABLES.contains(&table) {
            let (place, table) = (place(key.span().start), table.to_owned());
            return Err(Error::UnknownTable { place, table, known: TABLES });
        }
    }
    wanted.map(|value| T::deserialize(value.into_deserializer()).map_err(invalid)).transpose()
}
