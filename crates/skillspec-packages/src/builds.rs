//! The skills of a source by name, and which build of one a client gets.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use skillspec_harness::Harness;
use skillspec_harness::loader::installed_name;
use skillspec_parser::walker::Walker;
use skillspec_parser::{Skill, files, nearest};

/// The folder that most clients read besides their own.
const SHARED_FOLDER: &str = ".agents";

/// One skill's folder in a source.
#[derive(Debug, Clone)]
pub struct Offered {
    pub name: String,
    pub description: String,
    /// From the top of the source.
    pub path: String,
    /// Its entry file is a link, which is how repositories list one skill for a second client.
    is_link: bool,
}

impl Offered {
    /// The skill whose entry file is `entry`, below `top`.
    pub fn read(entry: &Path, top: &Path) -> Self {
        let folder = entry.parent().unwrap_or(entry);
        // Admission reports a file that cannot be read.
        let skill = Skill::read(entry).unwrap_or_else(|_| {
            Skill::parse(entry.to_owned(), skillspec_parser::Source::from_text(""))
        });
        Self {
            name: installed_name(&skill).to_owned(),
            description: skill.description().unwrap_or_default().to_owned(),
            path: files::slashed(&files::relative(folder, top)),
            is_link: entry.is_symlink(),
        }
    }

    /// Lower is better: the client's own build, a general one, then another client's.
    fn rank(&self, client: Harness) -> u8 {
        let above = self.path.rsplit_once('/').map_or("", |(above, _)| above);
        let is_for = |client: Harness| above.split('/').any(|folder| client.is_meant_by(folder));
        match () {
            () if self.is_link => 4,
            () if is_for(client) => 0,
            () if above.split('/').any(|folder| folder == SHARED_FOLDER) => {
                if client.project_root(Path::new("")).starts_with(SHARED_FOLDER) { 0 } else { 2 }
            }
            () if Harness::ALL.iter().copied().any(is_for) => 3,
            () => 1,
        }
    }
}

/// A name that a source does not have, and a similar one that it has.
#[derive(Debug)]
pub struct UnknownName {
    pub name: String,
    pub nearest: Option<String>,
}

/// Skills by their names in lower case. Those of one name are builds of one skill.
#[derive(Debug, Default, Clone)]
pub struct Builds(pub BTreeMap<String, Vec<Offered>>);

impl Builds {
    /// The skills at or below `path`, except in the folders for which `skip` is true. With `confine`, no
    /// link out of `top` is followed.
    pub fn find(path: &Path, top: &Path, confine: bool, skip: impl Fn(&Path) -> bool) -> Self {
        let mut entries = Walker::default().confined_to(confine.then_some(top)).skills(path).skills;
        entries.retain(|entry: &PathBuf| !entry.parent().is_some_and(&skip));
        let offered: Vec<_> = entries.par_iter().map(|entry| Offered::read(entry, top)).collect();
        offered.into_iter().collect()
    }

    /// Only the skills with these names or paths, or all if there are none.
    pub fn only(&self, wanted: &[String]) -> Result<Self, UnknownName> {
        let all = || self.0.values().flatten();
        let mut chosen = BTreeMap::new();
        for name in wanted {
            let path = name.trim_start_matches("./").trim_end_matches('/');
            let found: Vec<_> = match self.0.get(&name.to_lowercase()) {
                Some(builds) => builds.iter().collect(),
                None => all().filter(|it| Path::new(&it.path).ends_with(path)).collect(),
            };
            if found.is_empty() {
                let nearest = nearest(name, all().map(|it| &*it.name)).map(str::to_owned);
                return Err(UnknownName { name: name.clone(), nearest });
            }
            chosen.extend(found.into_iter().map(|it| (&it.path, it.clone())));
        }
        Ok(if wanted.is_empty() { self.clone() } else { chosen.into_values().collect() })
    }
}

impl FromIterator<Offered> for Builds {
    fn from_iter<T: IntoIterator<Item = Offered>>(skills: T) -> Self {
        let mut all = Self::default();
        skills.into_iter().for_each(|it| all.0.entry(it.name.to_lowercase()).or_default().push(it));
        all
    }
}

/// The builds that suit `client` best. More than one means that the source does not say which.
pub fn best(builds: &[Offered], client: Harness) -> Vec<&Offered> {
    let best = builds.iter().map(|build| build.rank(client)).min();
    builds.iter().filter(|build| Some(build.rank(client)) == best).collect()
}

#[test]
fn a_client_gets_its_own_build_or_else_a_general_one() {
    let chosen = |paths: &[&str], client| {
        let build = |path: &&str| Offered {
            name: "a".into(),
            description: String::new(),
            path: (*path).to_owned(),
            is_link: path.contains("link"),
        };
        let builds: Vec<_> = paths.iter().map(build).collect();
        best(&builds, client).iter().map(|it| &*it.path).collect::<Vec<_>>().join(" ")
    };
    let all = [".agents/skills/a", ".github/skills/a", "dist/claude-code/a", "skills/a"];
    assert_eq!(chosen(&all, Harness::Claude), "dist/claude-code/a");
    assert_eq!(chosen(&all, Harness::Codex), ".agents/skills/a");
    assert_eq!(chosen(&all, Harness::Copilot), ".github/skills/a");
    assert_eq!(chosen(&all, Harness::Gemini), "skills/a");
    assert_eq!(chosen(&all[..3], Harness::Gemini), ".agents/skills/a");
    assert_eq!(chosen(&[".gemini/skills/link", "skills/a"], Harness::Gemini), "skills/a");
    assert_eq!(chosen(&["one/a", "two/a"], Harness::Claude), "one/a two/a");
}
