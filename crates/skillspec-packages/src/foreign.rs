//! The lock files of other installers: `skills-lock.json` in a project, and the one for the user that
//! `skills` and `gh skill` share.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use skillspec_harness::Machine;
use skillspec_harness::loader::is_folder_name;
use skillspec_parser::{SKILL_FILE, files};

use crate::Error;
use crate::lock::Lock;

pub const PROJECT_FILE: &str = "skills-lock.json";

/// What another lock says of one skill.
#[derive(Debug, Clone)]
pub struct Foreign {
    pub name: String,
    /// The file that says so.
    pub file: PathBuf,
    /// The source as [`crate::fetch`] takes it, or `None` if it is neither a repository nor a folder.
    pub source: Option<String>,
    /// The skill's folder in the source.
    pub path: Option<String>,
    pub commit: Option<String>,
}

impl Foreign {
    /// The source without any credentials.
    pub fn shown_source(&self) -> String {
        crate::address::redact(self.source.as_deref().unwrap_or_default())
    }
}

#[derive(Deserialize)]
struct File {
    #[serde(default)]
    skills: BTreeMap<String, Entry>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Entry {
    source: String,
    source_type: String,
    source_url: Option<String>,
    #[serde(rename = "ref")]
    reference: Option<String>,
    pinned_ref: Option<String>,
    skill_path: Option<String>,
}

/// The user's lock, wherever the two tools keep it on this machine.
pub fn user_file(machine: &Machine) -> Option<PathBuf> {
    let state = machine.var("XDG_STATE_HOME").map(|it| Path::new(it).join("skills"));
    let folders = state.into_iter().chain(machine.home.as_ref().map(|home| home.join(".agents")));
    folders.map(|folder| folder.join(".skill-lock.json")).find(|file| file.exists())
}

/// The skills in `file`, or none if it does not exist.
pub fn read(file: &Path) -> Result<Vec<Foreign>, Error> {
    let Some(text) = Lock::read_text(file)? else { return Ok(Vec::new()) };
    parse(text.text(), file)
}

pub fn parse(text: &str, file: &Path) -> Result<Vec<Foreign>, Error> {
    let parsed: File = serde_json::from_str(text).map_err(|error| Error::InvalidLock {
        place: format!("{}:{}:{}", file.display(), error.line(), error.column()),
        message: error.to_string().split(" at line ").next().unwrap_or_default().to_owned(),
    })?;
    let skills = parsed.skills.into_iter().filter(|(name, _)| is_folder_name(name));
    Ok(skills.map(|(name, entry)| entry.into_foreign(name, file)).collect())
}

impl Entry {
    fn into_foreign(self, name: String, file: &Path) -> Foreign {
        let reference = self.pinned_ref.or(self.reference).filter(|it| !it.is_empty());
        let at_ref = |url: String| reference.map_or(url.clone(), |it| format!("{url}#{it}"));
        let source = match (&*self.source_type, self.source_url.filter(|it| !it.is_empty())) {
            ("local", _) => {
                Some(files::slashed(&files::normalize(&file.with_file_name("").join(self.source))))
            }
            ("github" | "gitlab" | "git", Some(url)) => Some(at_ref(url)),
            ("github" | "gitlab" | "git", None) if self.source.contains(':') => {
                Some(at_ref(self.source))
            }
            (forge @ ("github" | "gitlab"), None) => {
                Some(at_ref(format!("https://{forge}.com/{}", self.source)))
            }
            _ => None,
        };
        let folder = |path: String| {
            files::slashed(path.trim_end_matches(SKILL_FILE).trim_matches('/').as_ref())
        };
        Foreign {
            name,
            file: file.to_owned(),
            source,
            path: self.skill_path.map(folder),
            commit: None,
        }
    }
}

#[test]
fn each_kind_of_source_becomes_one_that_can_be_fetched() {
    let text = r#"{"version": 3, "skills": {
        "a": {"source": "o/r", "sourceType": "github", "ref": "v2", "skillPath": "skills/a/SKILL.md"},
        "b": {"source": "o/r", "sourceType": "github", "sourceUrl": "git@example.com:o/r.git",
              "ref": "main", "pinnedRef": "v1", "skillPath": "SKILL.md", "installedAt": "2026"},
        "c": {"source": "../c", "sourceType": "local"},
        "d": {"source": "example.com", "sourceType": "well-known"},
        "../e": {"source": "o/r", "sourceType": "github"}}}"#;
    let read = parse(text, "/work/p/skills-lock.json".as_ref()).unwrap();
    let read: Vec<_> = read.iter().map(|it| (it.source.as_deref(), it.path.as_deref())).collect();
    let expected = [
        (Some("https://github.com/o/r#v2"), Some("skills/a")),
        (Some("git@example.com:o/r.git#v1"), Some(".")),
        (Some("/work/c"), None),
        (None, None),
    ];
    assert_eq!(read, expected);
}
