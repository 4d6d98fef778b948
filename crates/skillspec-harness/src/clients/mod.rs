//! What differs between the clients. Each implements [`Client`], whose default methods describe a
//! client that follows the Agent Skills specification and has no listing budget.

mod claude;
mod codex;
mod copilot;
mod documented;
mod gemini;
mod opencode;

use std::path::{Path, PathBuf};

use skillspec_parser::Skill;

pub use self::codex::SIDECAR as CODEX_SIDECAR;
use crate::changes::{Change, Edit, block};
use crate::loading::{MANUAL, Quirk};
use crate::startup::{Agent, HookTable};
use crate::visibility::VisibilityRules;
use crate::{
    Concealment, Entry, Fate, Harness, Installed, Limits, Line, Listing, Machine, Outcome,
    Retention, Root, Unit, View, Visibility,
};

/// The element around a listing in XML.
const XML_FRAME: &str = "<available_skills>\n</available_skills>";

/// What is true of a client whatever its settings.
pub(crate) struct ClientFacts {
    /// The version of the client whose behaviour was measured. `None` if only its documentation was
    /// read.
    pub(crate) measured: Option<&'static str>,
    /// The client's own folder in a project.
    pub(crate) project_marker: &'static str,
    /// Where skills are installed in a project.
    pub(crate) project_root: &'static str,
    /// How many levels below a root the client looks for skills.
    pub(crate) depth: usize,
    /// Whether it goes on looking inside a skill's folder, as far as `depth` allows.
    pub(crate) searches_skill_folders: bool,
    /// Whether it also reads a project's files in the folders above its working directory.
    pub(crate) reads_parent_folders: bool,
    pub(crate) reads_dot_folders: bool,
    pub(crate) follows_file_links: bool,
    /// Two skills of one name are both listed.
    pub(crate) lists_namesakes: bool,
    /// The frontmatter keys that it acts on.
    pub(crate) fields: &'static [&'static str],
    /// Whether `fields` is known to be complete.
    pub(crate) fields_are_known: bool,
    /// A field that is listed after the description.
    pub(crate) description_addition: Option<&'static str>,
    pub(crate) unit: Unit,
    pub(crate) sends_frontmatter: bool,
    pub(crate) retention: Option<Retention>,
    /// A sentence about what the user loses when a skill is turned off. `None` if the client cannot
    /// hide skills.
    pub(crate) cost_of_turning_off: Option<&'static str>,
}

impl ClientFacts {
    /// The depth for a client that has no limit.
    const ANY_DEPTH: usize = 32;

    const SPECIFICATION: Self = Self {
        measured: None,
        project_marker: ".agents",
        project_root: ".agents/skills",
        depth: 1,
        searches_skill_folders: true,
        reads_parent_folders: true,
        reads_dot_folders: false,
        follows_file_links: true,
        lists_namesakes: false,
        fields: &["name", "description"],
        fields_are_known: false,
        description_addition: None,
        unit: Unit::Characters,
        sends_frontmatter: false,
        retention: None,
        cost_of_turning_off: None,
    };
}

/// The behaviour of one client. The public methods of [`Harness`] and `Inventory` call these.
pub(crate) trait Client: Sync {
    fn facts(&self) -> &ClientFacts;

    fn config_dir(&self, machine: &Machine) -> Option<PathBuf>;

    fn user_root(&self, machine: &Machine) -> Option<PathBuf> {
        Some(self.config_dir(machine)?.join("skills"))
    }

    /// The folders of skills that it reads, in order of precedence.
    fn roots(&self, view: &View) -> Vec<Root>;

    fn has_plugin(&self, name: &str, view: &View) -> bool {
        self.roots(view).iter().any(|root| root.plugin.as_deref() == Some(name))
    }

    /// Folders of one-file commands that are listed with the skills.
    fn command_roots(&self, _view: &View) -> Vec<Root> {
        Vec::new()
    }

    /// The name of a command whose path gives it the name `from_path`; `None` if it is not read.
    fn command_name(&self, from_path: &str, _skill: &Skill) -> Option<String> {
        Some(from_path.to_owned())
    }

    /// The subagents that it describes to its model, besides its own.
    fn agents(&self, _view: &View) -> Vec<Agent> {
        Vec::new()
    }

    /// Its hooks, if they are not just those of the files that `hook install` knows.
    fn hook_tables(&self, _view: &View) -> Option<Vec<HookTable>> {
        None
    }

    fn settings_files(&self, _machine: &Machine) -> Vec<PathBuf> {
        Vec::new()
    }

    /// What it does with a file that has this quirk.
    fn outcome(&self, quirk: Quirk) -> Outcome {
        quirk.by_specification()
    }

    fn name<'a>(&self, skill: &'a Skill) -> &'a str {
        skill.name()
    }

    fn id(&self, name: &str, plugin: Option<&str>) -> String {
        plugin.map_or_else(|| name.to_owned(), |plugin| format!("{plugin}:{name}"))
    }

    fn alias(&self, _skill: &Installed) -> Option<String> {
        None
    }

    fn description(&self, skill: &Skill, _quirks: &[Quirk]) -> String {
        skill.description().unwrap_or_default().to_owned()
    }

    /// The visibility that the skill's own files ask of this client.
    fn authored(&self, _view: &View, skill: &Skill) -> Visibility {
        declared_visibility(self.facts(), skill)
    }

    fn rules(&self, _view: &View) -> VisibilityRules {
        VisibilityRules::default()
    }

    /// Reorders skills from their order of precedence to the order of the listing.
    fn sort(&self, _skills: &mut [Installed]) {}

    /// Its listing budget under the user's settings. `None` if it has none.
    fn limits(&self, _view: &View, _skills: &[Installed]) -> Option<Limits> {
        None
    }

    fn budget(&self, limits: &Limits) -> Option<usize> {
        Some((limits.context_window as f64 * limits.share?).round() as usize)
    }

    /// One skill's entry in the listing. The default is the XML element that the specification's
    /// integration guide proposes.
    fn line(&self, _limits: &Limits, entry: &Entry) -> String {
        xml_entry(entry, &entry.path)
    }

    fn list(&self, limits: &Limits, entries: &[Entry]) -> Listing {
        let whole = |entry| {
            let whole = self.line(limits, entry);
            Line { fate: Fate::Whole, sent: whole.clone(), whole }
        };
        let lines: Vec<Line> = entries.iter().map(whole).collect();
        let chars: usize = lines.iter().map(|line| line.sent.chars().count() + 1).sum();
        let frame = self.facts().measured.map_or(0, |_| XML_FRAME.len());
        limits.listing(lines, frame + limits.built_in_chars() + chars, None)
    }

    fn hide(&self, _view: &View, _skill: &Installed, _may_edit: bool) -> Option<Concealment> {
        None
    }

    fn list_by_name(&self, _view: &View, _skill: &Installed) -> Option<Change> {
        None
    }

    fn grants(&self, _view: &View, _hidden: &[&Installed]) -> Vec<Change> {
        Vec::new()
    }

    fn make_room(
        &self,
        _view: &View,
        _limits: &Limits,
        _demand: usize,
    ) -> Option<(Change, Limits)> {
        None
    }
}

fn xml_entry(entry: &Entry, location: &Path) -> String {
    format!(
        "  <skill>\n    <name>{}</name>\n    <description>{}</description>\n    <location>{}</location>\n  </skill>",
        entry.id,
        entry.description.as_deref().unwrap_or_default(),
        location.display(),
    )
}

/// The edit of a skill's frontmatter that leaves it to the user to invoke, if it can be made.
fn manual_flag(skill: &Installed, may_edit: bool) -> Option<Change> {
    let edit = Edit::Block { key: MANUAL.to_owned(), text: format!("{MANUAL}: true\n") };
    (may_edit && block::is_editable(&skill.skill))
        .then(|| Change { path: skill.real.clone(), edit })
}

fn declared_visibility(facts: &ClientFacts, skill: &Skill) -> Visibility {
    let frontmatter = skill.frontmatter();
    if facts.fields.contains(&MANUAL) && frontmatter.flag(MANUAL) == Some(true) {
        Visibility::Manual
    } else if facts.fields.contains(&"paths")
        && frontmatter.list("paths").iter().any(|glob| glob != "**")
    {
        Visibility::Conditional
    } else {
        Visibility::Listed
    }
}

impl Harness {
    pub(crate) fn client(self) -> &'static dyn Client {
        match self {
            Self::Claude => &claude::Claude,
            Self::Codex => &codex::Codex,
            Self::Gemini => &gemini::Gemini,
            Self::OpenCode => &opencode::OpenCode,
            Self::Cursor => &documented::CURSOR,
            Self::Copilot => &copilot::Copilot,
            Self::Windsurf => &documented::WINDSURF,
            Self::Amp => &documented::AMP,
        }
    }
}
