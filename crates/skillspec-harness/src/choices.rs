//! Which skills may be suggested, according to their authors' and users' own settings.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use skillspec_parser::{Skill, Source};

use crate::changes::{Manifest, Selection, restore_file};
use crate::clients::CODEX_SIDECAR;
use crate::disk::resolve;
use crate::loading::MANUAL;
use crate::visibility::VisibilityRules;
use crate::{Harness, Machine, Root, View, Visibility, is_facade};

/// The visibility settings of every client on this machine, as they would be without the changes of
/// `library compile`. A skill that was hidden only to save room can thus still be suggested.
pub struct Choices {
    machine: Machine,
    clients: Vec<(Harness, Vec<Root>, VisibilityRules)>,
    /// The changes to the clients' settings, and to the skills that the manifest names.
    known: Originals,
    /// Those and the changes that only a search of the roots finds, which is seldom needed.
    all: OnceLock<Originals>,
}

/// What `library compile` changed, and the descriptions that it replaced.
struct Originals {
    manifest: Manifest,
    descriptions: HashMap<PathBuf, String>,
}

impl Originals {
    fn new(machine: &Machine, manifest: Manifest) -> Self {
        let view = View::without(machine, &manifest, &Selection::All);
        let original = |path: &Path| {
            let skill = Skill::parse(path.to_owned(), Source::decode(view.bytes(path)?));
            let parts = [skill.description(), skill.frontmatter().text("when_to_use")];
            Some((path.to_owned(), parts.into_iter().flatten().collect::<Vec<_>>().join(" ")))
        };
        let descriptions = manifest.files_setting("description").filter_map(original).collect();
        Self { manifest, descriptions }
    }
}

impl Choices {
    /// Reads the settings. A file that cannot be read counts as empty.
    pub fn read(machine: &Machine) -> Self {
        let mut manifest = Manifest::stored(machine).unwrap_or_default();
        manifest.recover_known(machine);
        Self::without(machine, manifest)
    }

    /// As [`Self::read`], for a caller that has read the manifest.
    #[doc(hidden)]
    pub fn without(machine: &Machine, manifest: Manifest) -> Self {
        let view = View::without(machine, &manifest, &Selection::All);
        let read = |&harness: &Harness| {
            (harness, harness.client().roots(&view), harness.client().rules(&view))
        };
        let clients = Harness::ALL.iter().map(read).collect();
        let (known, all) = (Originals::new(machine, manifest), OnceLock::new());
        Self { machine: machine.clone(), clients, known, all }
    }

    /// The changes that cover the skill whose entry file, with links resolved, is `real`.
    fn originals(&self, real: &Path) -> &Originals {
        let is_unknown = |file: &Path| {
            !self.known.manifest.files.contains_key(file) && restore_file(file).exists()
        };
        if !is_unknown(real) && !is_unknown(&real.with_file_name(CODEX_SIDECAR)) {
            return &self.known;
        }
        self.all.get_or_init(|| {
            let mut manifest = self.known.manifest.clone();
            manifest.recover_unknown(&self.machine);
            Originals::new(&self.machine, manifest)
        })
    }

    /// The files that [`Self::read`] depends on. A cached result is stale once one of them changes.
    pub fn files(machine: &Machine) -> Vec<PathBuf> {
        let settings = Harness::ALL.iter().flat_map(|harness| harness.settings_files(machine));
        settings.chain(Manifest::path(machine)).collect()
    }

    /// Whether the skill at `path` may be suggested for a prompt. A facade may not, and nor may a
    /// skill that its author or user made manual-only or turned off.
    pub fn routable(&self, path: &Path, skill: &Skill) -> bool {
        let real = resolve(path);
        let view = View::without(&self.machine, &self.originals(&real).manifest, &Selection::All);
        let bytes = view.undone(path).flatten();
        let original = bytes.map(|bytes| Skill::parse(path.to_owned(), Source::decode(bytes)));
        let skill = original.as_ref().unwrap_or(skill);
        let allowed = |(harness, roots, rules): &(Harness, Vec<Root>, VisibilityRules)| {
            let client = harness.client();
            let root = roots.iter().find(|root| path.starts_with(&root.path));
            let plugin = root.and_then(|root| root.plugin.as_deref());
            let id = client.id(client.name(skill), plugin);
            // A client's wildcard rules apply only to its own roots, not to shared ones.
            let own = root.is_some_and(|root| self.is_own(*harness, root));
            let chosen = match root {
                _ if own => Some(rules.visibility(&id, &real, plugin.is_some())),
                None if self.is_installed(path) => None,
                _ => rules.named(&id, &real, plugin.is_some()),
            };
            client.authored(&view, skill).max(chosen.unwrap_or(Visibility::Listed))
                < Visibility::Manual
                && !(own && rules.refuses(&id))
        };
        !is_facade(skill)
            && skill.frontmatter().flag(MANUAL) != Some(true)
            && self.clients.iter().all(allowed)
    }

    /// The author's original description, if `library compile` has shortened this skill's.
    pub fn description(&self, path: &Path) -> Option<&str> {
        let real = resolve(path);
        self.originals(&real).descriptions.get(&real).map(String::as_str)
    }

    fn is_installed(&self, path: &Path) -> bool {
        self.clients.iter().flat_map(|(_, roots, _)| roots).any(|root| path.starts_with(&root.path))
    }

    /// Whether `root` belongs to this client, rather than being a folder that several clients read.
    fn is_own(&self, harness: Harness, root: &Root) -> bool {
        let marker = harness.client().facts().project_marker;
        root.plugin.is_some()
            || root.path.parent().is_some_and(|folder| folder.ends_with(marker))
            || harness.config_dir(&self.machine).is_some_and(|folder| root.path.starts_with(folder))
    }
}
