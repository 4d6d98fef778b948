//! Giving a skill to an agent whose client does not list it.

use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_harness::Choices;
use skillspec_index::activation::Activation;
use skillspec_index::usage::{Event, Kind, Source};
use skillspec_index::{Entry, Index};
use skillspec_parser::files::slashed;
use skillspec_parser::{SKILL_FILE, Skill, nearest};

use crate::index::Skills;
use crate::session::AgentSession;
use crate::{Error, Workspace, usage};

/// How to load a skill.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct LoadOptions {
    /// Where to look for it.
    pub skills: Skills,
    /// What the skill's `$ARGUMENTS`, `$0`, `$1` and so on stand for.
    pub arguments: Vec<String>,
    /// Give the body even if this agent session already has it.
    pub force: bool,
}

/// A skill, ready to follow.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct LoadedSkill {
    /// Its id in the index.
    pub id: String,
    /// The name that it declares.
    pub name: String,
    /// Its `SKILL.md`.
    pub path: String,
    /// The folder that its relative paths start from.
    pub base_directory: String,
    /// This agent session has it already, and `body` is null.
    pub already_loaded: bool,
    /// The arguments that were filled in.
    pub arguments: Vec<String>,
    /// The tools that it asks to use without a prompt. Loading does not approve them.
    pub allowed_tools: Vec<String>,
    /// The tools that a hook denies until the user's next prompt.
    pub disallowed_tools: Vec<String>,
    /// The model that it asks for. Loading does not switch to it.
    pub model: Option<String>,
    /// `fork` if it asks to run in a subagent.
    pub context: Option<String>,
    /// The body holds commands for a client to run on activation. None was run.
    pub has_commands: bool,
    /// Its instructions, with arguments and variables filled in.
    pub body: Option<String>,
}

impl Workspace {
    /// Loads the skill that `name` means: an id from [`Workspace::route`], its name, `plugin:name`
    /// or its folder. The use is recorded. In an agent's shell the session remembers the skill, so
    /// that it is not sent twice and a hook can enforce its `disallowed-tools`.
    ///
    /// ```
    /// # mod sample { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/engine/sample.rs")); }
    /// # let (workspace, _home) = sample::workspace();
    /// let skill = workspace.load("library/deploy", &Default::default())?;
    /// assert_eq!(skill.name, "deploy");
    /// assert!(skill.body.is_some());
    /// # Ok::<(), skillspec_engine::Error>(())
    /// ```
    pub fn load(&self, name: &str, options: &LoadOptions) -> Result<LoadedSkill, Error> {
        let entry = self.resolve_skill(&mut self.open_index(&options.skills)?, name)?;
        let skill = Skill::read(&entry.path)?;
        let mut loaded = self.activate(&entry, &skill, &options.arguments);
        let had_it = AgentSession::of_shell(self)
            .is_some_and(|mut session| session.print(&loaded.id, &skill, &loaded.disallowed_tools));
        if had_it && !options.force {
            (loaded.already_loaded, loaded.body) = (true, None);
        }
        Ok(loaded)
    }

    /// Loads a skill of an open index, always whole. This is for a server, which cannot see its
    /// client compact or clear the conversation.
    pub fn load_entry(&self, entry: &Entry, arguments: &[String]) -> Result<LoadedSkill, Error> {
        Ok(self.activate(entry, &Skill::read(&entry.path)?, arguments))
    }

    fn activate(&self, entry: &Entry, skill: &Skill, arguments: &[String]) -> LoadedSkill {
        let event = self.usage_event(&entry.listed_name(), Kind::Loaded, Source::Load);
        self.record(&Event { domain: usage::domain(&entry.name, &entry.description), ..event });
        let variables = self.machine.skill_variables(entry.folder(), entry.plugin.is_some());
        let Activation { body, allowed_tools, disallowed_tools, model, context, has_commands } =
            Activation::new(skill, arguments, &variables);
        LoadedSkill {
            id: entry.id.clone(),
            name: entry.name.clone(),
            path: slashed(&entry.path),
            base_directory: slashed(entry.folder()),
            already_loaded: false,
            arguments: arguments.to_vec(),
            allowed_tools,
            disallowed_tools,
            model,
            context,
            has_commands,
            body: Some(body),
        }
    }

    /// Like [`find_skill`], and `name` may also be the path of a skill that is not indexed.
    pub(crate) fn resolve_skill(&self, index: &mut Index, name: &str) -> Result<Entry, Error> {
        let found = match named(index, name)? {
            None => self.skill_at(index, &self.expand(name.as_ref(), &self.machine.cwd))?,
            found => found,
        };
        available(found, index, name)
    }

    fn skill_at(&self, index: &mut Index, path: &Path) -> Result<Option<Entry>, Error> {
        let path = if path.is_dir() { path.join(SKILL_FILE) } else { path.to_owned() };
        if let Some(entry) = index.find_file(&path)? {
            return Ok(Some(Entry { path, ..entry }));
        }
        if !path.ends_with(SKILL_FILE) || !path.is_file() {
            return Ok(None);
        }
        let skill = Skill::read(&path)?;
        Ok(Some(Entry {
            id: skill.name().to_owned(),
            name: skill.name().to_owned(),
            plugin: None,
            description: skill.description().unwrap_or_default().to_owned(),
            has_contract: false,
            routable: Choices::read(&self.machine).routable(&path, &skill),
            path,
        }))
    }
}

/// The one skill of `index` that `name` means, if an agent may have it. No path is followed.
pub fn find_skill(index: &mut Index, name: &str) -> Result<Entry, Error> {
    available(named(index, name)?, index, name)
}

/// A skill that an agent may have wins over others of its name.
fn named(index: &mut Index, name: &str) -> Result<Option<Entry>, Error> {
    let mut found = index.find(name)?;
    if found.is_empty() {
        found = index.find(name.trim_start_matches(['/', '$']))?;
    }
    if found.iter().any(|entry| entry.routable) {
        found.retain(|entry| entry.routable);
    }
    if found.len() > 1 {
        let ids = found.into_iter().map(|entry| entry.id).collect();
        return Err(Error::AmbiguousSkill { name: name.to_owned(), ids });
    }
    Ok(found.pop())
}

fn available(found: Option<Entry>, index: &mut Index, name: &str) -> Result<Entry, Error> {
    match found {
        Some(entry) if entry.routable => Ok(entry),
        Some(entry) => Err(Error::ManualOnly(entry.id)),
        None => {
            let entries = index.entries().unwrap_or_default();
            let ids = entries.iter().filter(|entry| entry.routable).map(|entry| entry.id.as_str());
            let nearest = nearest(name, ids).map(str::to_owned);
            Err(Error::UnknownSkill { name: name.to_owned(), nearest })
        }
    }
}
