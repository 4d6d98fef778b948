//! `admitted.json`: where each admitted skill came from.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use skillspec_harness::changes::Manifest;
use skillspec_parser::Source;
use skillspec_parser::files::{self, ReadError};

use super::{Admission, Judged};

const FILE: &str = "admitted.json";
const FORMAT: &str = "skillspec.admitted/v1";
const MAX_BYTES: u64 = 64 << 20;

/// Why the register could not be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RegisterError {
    /// The file exists, but could not be read.
    #[error(transparent)]
    Read(#[from] ReadError),
    /// The file is not valid JSON of the expected shape.
    #[error("{}:{}:{}: {}", path.display(), cause.line(), cause.column(), without_place(cause))]
    Invalid {
        /// The register's file.
        path: PathBuf,
        /// The parser's error, with its line and column.
        cause: serde_json::Error,
    },
    /// The file has a format that this version does not know.
    #[error("{} has the format `{found}`, and this version reads `{FORMAT}`", path.display())]
    Format {
        /// The register's file.
        path: PathBuf,
        /// The value of its `schema` key.
        found: String,
    },
    /// The file or its lock could not be written.
    #[error("cannot write {}: {cause}", path.display())]
    Write {
        /// The register's file.
        path: PathBuf,
        /// The system's error.
        cause: io::Error,
    },
}

fn without_place(error: &serde_json::Error) -> String {
    let text = error.to_string();
    text.rsplit_once(" at line ").map_or(&*text, |(what, _)| what).to_owned()
}

/// The source, commit and hash of each skill that `admit` has installed.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Register {
    schema: String,
    /// By the folder that each is installed in.
    skills: BTreeMap<String, Provenance>,
    /// What `library compile` has changed in installed skills.
    #[serde(skip)]
    pub(super) compiles: Manifest,
}

/// Where one installed skill came from.
#[doc(hidden)]
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Provenance {
    pub name: String,
    /// The target, as it was written.
    pub source: String,
    /// From the target.
    pub path: String,
    /// The repository, or the skill's own folder if it was not cloned.
    pub origin: String,
    pub commit: Option<String>,
    pub(super) hash: String,
    licence: Option<String>,
    admitted_at_ms: u64,
}

impl Register {
    /// Reads the register in the user's state folder. A missing one is empty.
    pub fn open(state: &Path) -> Result<Self, RegisterError> {
        #[derive(Deserialize)]
        struct Head {
            schema: String,
        }
        let path = state.join(FILE);
        let source = match Source::read(&path, MAX_BYTES) {
            Err(error) if error.is_not_found() => return Ok(Self::default()),
            read => read?,
        };
        let invalid = |cause| RegisterError::Invalid { path: path.clone(), cause };
        let Head { schema } = serde_json::from_str(source.text()).map_err(invalid)?;
        if schema != FORMAT {
            return Err(RegisterError::Format { path, found: schema });
        }
        serde_json::from_str(source.text()).map_err(invalid)
    }

    /// Adds the skills of `admission` that were installed, and drops those whose folder is gone.
    pub fn record(state: &Path, admission: &Admission, now_ms: u64) -> Result<(), RegisterError> {
        let path = state.join(FILE);
        let unwritable = |cause| RegisterError::Write { path: path.clone(), cause };
        fs::create_dir_all(state).map_err(unwritable)?;
        let lock = File::create(state.join("admitted.lock")).map_err(unwritable)?;
        lock.lock().map_err(unwritable)?;

        let mut register = Self { schema: FORMAT.to_owned(), ..Self::open(state)? };
        register.skills.retain(|folder, _| Path::new(folder).exists());
        for skill in &admission.skills {
            let Some(folder) = &skill.installed else { continue };
            let is_known = |old: &Provenance| old.hash == skill.hash && old.origin == skill.origin;
            if !register.of(folder).is_some_and(is_known) {
                let new = Provenance::of(skill, admission, now_ms);
                register.skills.insert(files::slashed(folder), new);
            }
        }
        let json = serde_json::to_string_pretty(&register).map_err(|e| unwritable(e.into()))?;
        files::write_atomic(&path, (json + "\n").as_bytes()).map_err(unwritable)
    }

    /// A register that knows only that the skills in `folders` are about to be updated.
    #[doc(hidden)]
    pub fn of_folders<'a>(folders: impl Iterator<Item = &'a Path>) -> Self {
        let skills = folders.map(|folder| (files::slashed(folder), Provenance::default()));
        Self { skills: skills.collect(), ..Self::default() }
    }

    /// Lets the register tell the changes of `library compile` from the user's own.
    #[doc(hidden)]
    pub fn with_compiles(self, compiles: Manifest) -> Self {
        Self { compiles, ..self }
    }

    /// Each installed skill's folder, with where it came from.
    #[doc(hidden)]
    pub fn entries(&self) -> impl Iterator<Item = (&Path, &Provenance)> {
        self.skills.iter().map(|(folder, provenance)| (Path::new(folder), provenance))
    }

    pub(super) fn of(&self, folder: &Path) -> Option<&Provenance> {
        self.skills.get(&files::slashed(folder))
    }
}

impl Provenance {
    fn of(skill: &Judged, admission: &Admission, admitted_at_ms: u64) -> Self {
        Self {
            name: skill.name.clone(),
            source: admission.source.clone(),
            path: skill.path.clone(),
            origin: skill.origin.clone(),
            commit: admission.commit.clone(),
            hash: skill.hash.clone(),
            licence: skill.licence.map(str::to_owned),
            admitted_at_ms,
        }
    }
}

#[test]
fn the_stored_sample_opens() {
    let register = Register::open(&xtask::repo().join("fixtures/stored/admitted-v1")).unwrap();
    let known = register.of("/home/user/.claude/skills/release-notes".as_ref()).unwrap();
    assert_eq!(
        (known.licence.as_deref(), &*known.origin),
        (Some("MIT"), "example.com/team/skills")
    );
}
