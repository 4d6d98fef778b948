//! Giving a skill to an agent whose client does not list it.

mod pages;

use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_harness::Choices;
use skillspec_index::activation::Activation;
use skillspec_index::session::Session;
use skillspec_index::usage::{Event, Kind, Source};
use skillspec_index::{Entry, Index};
use skillspec_parser::files::slashed;
use skillspec_parser::{SKILL_FILE, Skill, nearest};

use crate::index::Skills;
use crate::session::AgentSession;
use crate::{Error, Workspace, usage};

/// The room that a page leaves for the fixed wording around it.
const FRAME_BYTES: usize = 600;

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
    /// Split the body into pages, so that each can be shown with its settings in this many bytes.
    pub page_bytes: Option<usize>,
    /// Which page to give, from 1. The default is the first.
    pub page: Option<usize>,
}

/// What a server has given to the agent on one connection. See [`Workspace::load_for`].
#[derive(Debug, Default)]
pub struct Connection(Session);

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
    /// The kind of subagent that it asks to run in.
    pub agent: Option<String>,
    /// The reasoning effort that it asks for. Loading does not switch to it.
    pub effort: Option<String>,
    /// Which page `body` is, from 1.
    pub page: usize,
    /// How many pages there are.
    pub pages: usize,
    /// The body holds commands for a client to run on activation. None was run.
    pub has_commands: bool,
    /// Its instructions, with arguments and variables filled in.
    pub body: Option<String>,
}

impl LoadedSkill {
    /// Cuts the body down to one page.
    fn keep_page(&mut self, page: usize, page_bytes: Option<usize>) -> Result<(), Error> {
        let body = self.body.take().unwrap_or_default();
        // The other fields are shown with the page, and take no more room than they do as JSON.
        let frame = FRAME_BYTES + serde_json::to_string(self).map_or(0, |json| json.len());
        let pages = match page_bytes {
            Some(bytes) => pages::split(&body, bytes.saturating_sub(frame)),
            None => vec![&*body],
        };
        let text = page.checked_sub(1).and_then(|at| pages.get(at));
        let missing = || Error::NoSuchPage { id: self.id.clone(), page, pages: pages.len() };
        self.body = Some((*text.ok_or_else(missing)?).to_owned());
        (self.page, self.pages) = (page, pages.len());
        Ok(())
    }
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
        self.load_for(&mut Connection::default(), &entry, options)
    }

    /// Like [`Workspace::load`], for a server that has found `entry` in an open index. If its client
    /// did not name the agent session, `connection` remembers what the agent has.
    pub fn load_for(
        &self,
        connection: &mut Connection,
        entry: &Entry,
        options: &LoadOptions,
    ) -> Result<LoadedSkill, Error> {
        let skill = Skill::read(&entry.path)?;
        let mut loaded = self.activate(entry, &skill, &options.arguments);
        loaded.keep_page(options.page.unwrap_or(1), options.page_bytes)?;
        if loaded.page == 1 {
            let event = self.usage_event(&entry.listed_name(), Kind::Loaded, Source::Load);
            self.record(&Event { domain: usage::domain(&entry.name, &entry.description), ..event });
        }
        let had_it = match AgentSession::of_shell(self) {
            Some(mut session) => session.print(&loaded, &skill),
            None => AgentSession::unnamed(self, &mut connection.0, |s| s.print(&loaded, &skill)),
        };
        if had_it && !options.force {
            (loaded.already_loaded, loaded.body) = (true, None);
        }
        Ok(loaded)
    }

    /// Loads a skill of an open index, always whole.
    pub fn load_entry(&self, entry: &Entry, arguments: &[String]) -> Result<LoadedSkill, Error> {
        let options =
            LoadOptions { arguments: arguments.to_vec(), force: true, ..LoadOptions::default() };
        self.load_for(&mut Connection::default(), entry, &options)
    }

    fn activate(&self, entry: &Entry, skill: &Skill, arguments: &[String]) -> LoadedSkill {
        let field = |key| skill.frontmatter().text(key).map(str::to_owned);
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
            agent: field("agent"),
            effort: field("effort"),
            page: 1,
            pages: 1,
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
