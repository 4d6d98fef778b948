//! What the agent is given of a skill in each arm, and the contract that its runs are graded by.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use skillspec_contract::author::draft::{self, Prose};
use skillspec_contract::{Contract, FILE_NAME};
use skillspec_harness::loader::{self, Content, Folder, PROSE_FILE, RENDERING_FILE, Target};
use skillspec_harness::{Harness, Machine, hooks};
use skillspec_parser::files::Canonical;
use skillspec_parser::{SKILL_FILE, Skill, files};

use crate::cases::{EVALS, Subject};
use crate::error::in_words;
use crate::workspace::{copy, slug};

skillspec_parser::id_enum! {
    /// One way to equip the agent.
    #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
    #[serde(rename_all = "lowercase")]
    #[non_exhaustive]
    pub enum Arm {
        /// Without the skill.
        None = "none",
        /// With the skill's prose.
        Prose = "prose",
        /// With the skill, and a hook that enforces its contract.
        Contract = "contract",
    }
}

/// The contract that a skill's runs are graded by.
#[derive(Debug)]
pub(crate) enum Rules {
    /// The skill's own, which a hook holds while the agent reads the prose.
    Guard(PathBuf),
    /// The skill's own, which the agent follows through a compiled loader.
    Guided(PathBuf),
    /// The text of a guard that was drafted from the prose.
    Drafted(String),
    /// The prose has no rule that a hook could see.
    None,
}

/// A skill as it was when the experiment began, copied for each arm that has it.
#[derive(Debug)]
pub(crate) struct Staged {
    /// The name of its folder in a workspace.
    pub(crate) folder_name: String,
    pub(crate) name: String,
    pub(crate) rules: Rules,
    /// Changes with any of its files, and with its contract.
    pub(crate) fingerprint: String,
    stage: PathBuf,
}

impl Staged {
    /// Copies `subject` to `stage`, without its evals and without the folder `results`.
    pub(crate) fn new(
        subject: &Subject,
        (stage, results): (PathBuf, &Path),
        client: Harness,
        machine: &Machine,
    ) -> Result<Self, String> {
        let folder = &subject.folder;
        let entry = Skill::read(&folder.join(SKILL_FILE)).map_err(in_words)?;
        let installed = machine.state_dir().map(|user| hooks::installed_guard_path(&user, folder));
        let file =
            [folder.join(FILE_NAME)].into_iter().chain(installed).find(|file| file.is_file());
        let contract = file.map(|file| Contract::load(&file)).transpose().map_err(in_words)?;
        let hidden = [folder.join(EVALS), results.to_owned()];
        let hidden: Vec<_> = hidden.iter().filter_map(|it| it.strip_prefix(folder).ok()).collect();
        let real = folder.canonical().map_err(in_words)?;
        let is_evals = |path: &Path| hidden.contains(&path.strip_prefix(&real).unwrap_or(path));
        let mut prose = Folder::read(folder, &is_evals).map_err(in_words)?;
        for name in [FILE_NAME, RENDERING_FILE] {
            prose.remove(name);
        }
        let compile =
            |contract, target, out| loader::compile(contract, target, out).map_err(in_words);
        if loader::is_loader(entry.source().text()) {
            let original = match (prose.remove(PROSE_FILE), &contract) {
                (Some(original), _) => original,
                (None, Some(contract)) => {
                    Content::from(compile(contract, Target::Markdown, None)?.entry)
                }
                (None, None) => {
                    return Err("it is a compiled loader without its contract".to_owned());
                }
            };
            prose.insert(SKILL_FILE, original);
        }
        copy(&prose, &stage.join(Arm::Prose.id()))?;
        let guided = stage.join(Arm::Contract.id());
        let rules = match &contract {
            None => drafted(&entry),
            Some(contract) if contract.additions().is_guard() => {
                Rules::Guard(contract.path().to_owned())
            }
            Some(contract) => {
                let target = if client == Harness::Codex { Target::Codex } else { Target::Claude };
                copy(&compile(contract, target, Some(&guided))?.folder, &guided)?;
                for inside in hidden.iter().filter(|it| it.file_name().is_some()) {
                    let _ = std::fs::remove_dir_all(guided.join(inside));
                }
                Rules::Guided(contract.path().to_owned())
            }
        };
        let spec =
            serde_json::to_string(&contract.as_ref().map(Contract::spec)).map_err(in_words)?;
        let fingerprint =
            files::sha256(format!("{} {spec}", crate::workspace::hash(&stage)).as_bytes());
        let folder_name = slug(&folder.file_name().unwrap_or_default().to_string_lossy());
        Ok(Self { folder_name, name: subject.name.clone(), rules, fingerprint, stage })
    }

    /// Puts what `arm` has of the skill into the folder `root` of a workspace.
    pub(crate) fn install(&self, arm: Arm, root: &Path) -> Result<(), String> {
        let version = match (arm, &self.rules) {
            (Arm::None, _) => return Ok(()),
            (Arm::Contract, Rules::Guided(_)) => Arm::Contract,
            _ => Arm::Prose,
        };
        let files = Folder::read(&self.stage.join(version.id()), &|_| false).map_err(in_words)?;
        copy(&files, &root.join(&self.folder_name))
    }

    /// Whether a client means this skill by `name`.
    pub(crate) fn is_named(&self, name: &str) -> bool {
        name == self.name || name == self.folder_name
    }
}

fn drafted(skill: &Skill) -> Rules {
    let (source, folder) = (skill.source(), Some(skill.folder()));
    let draft = draft::draft(&[Prose {
        file: SKILL_FILE.to_owned(),
        source,
        folder,
        kind: draft::Kind::Skill,
    }]);
    match draft.rules.is_empty() {
        true => Rules::None,
        false => {
            Rules::Drafted(draft.guard_contract("drafted", "Drafted rules", "The skill's rules."))
        }
    }
}
