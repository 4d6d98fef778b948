//! Everything that one client finds on this machine, in the order in which it lists it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use skillspec_parser::{Skill, Source};

use crate::changes::{Change, Edit, block};
use crate::clients::ClientFacts;
use crate::disk::{children, file_name, resolve};
use crate::loading::{Quirk, quirks};
use crate::visibility::VisibilityRules;
use crate::{
    Concealment, Entry, Harness, Installed, Limits, Listing, Machine, Problem, Root, Scope, View,
    Visibility,
};

/// The skills that one client finds on this machine, and its budget for listing them.
#[derive(Debug)]
pub struct Inventory {
    /// The client that this describes.
    pub harness: Harness,
    /// All of them, including those that are hidden, shadowed or fail to load.
    pub skills: Vec<Installed>,
    /// The listing budget under the user's settings.
    pub limits: Limits,
    /// The files that could not be read.
    pub problems: Vec<Problem>,
    user_root: PathBuf,
}

/// A file to read, and the name that it has if it is a command.
struct Candidate<'a> {
    path: PathBuf,
    root: &'a Root,
    command: Option<String>,
}

impl Harness {
    /// Reads the client's settings and skills. Files that cannot be read become `problems`.
    pub fn inventory(self, machine: &Machine) -> Inventory {
        self.inventory_in(&View::new(machine))
    }

    /// As [`inventory`](Self::inventory), for the files as `view` shows them.
    pub fn inventory_in(self, view: &View) -> Inventory {
        let client = self.client();
        let (roots, command_roots, rules) =
            (client.roots(view), client.command_roots(view), client.rules(view));
        let mut found = Vec::new();
        for root in &roots {
            let mut paths = Vec::new();
            find_skills(&root.path, 0, client.facts(), &mut HashSet::new(), &mut paths);
            if root.plugin.is_some() && root.path.join("SKILL.md").is_file() {
                paths = vec![root.path.join("SKILL.md")];
            }
            paths.extend(view.added_in(&root.path));
            found.extend(paths.into_iter().map(|path| Candidate { path, root, command: None }));
        }
        command_roots.iter().for_each(|root| find_commands(&root.path, "", root, &mut found));
        let mut skills: Vec<Installed> =
            found.into_par_iter().filter_map(|found| self.read(view, &rules, found)).collect();
        let mut files = HashSet::new();
        skills.retain(|skill| files.insert(skill.real.clone()));
        let mut ids = HashSet::new();
        for skill in skills.iter_mut().filter(|skill| skill.loading.loads()) {
            skill.shadowed = !client.facts().lists_namesakes && !ids.insert(skill.id.clone());
        }
        client.sort(&mut skills);
        let limits = client.limits(view, &skills).unwrap_or(Limits::none(self));
        let user_root = client.user_root(view.machine).unwrap_or_default();
        Inventory { harness: self, skills, limits, problems: view.problems(), user_root }
    }

    fn read(self, view: &View, rules: &VisibilityRules, found: Candidate) -> Option<Installed> {
        let real = resolve(&found.path);
        if found.path.to_str().and(real.to_str()).is_none() {
            let shown = found.path.to_string_lossy();
            view.report(Path::new(&*shown), &format!("{shown} is left out: its path is not UTF-8"));
            return None;
        }
        let skill = match view.undone(&found.path) {
            Some(bytes) => Skill::parse(found.path.clone(), Source::decode(bytes?)),
            None => {
                Skill::read(&found.path).map_err(|error| view.report(&found.path, &error)).ok()?
            }
        };
        let Candidate { path, root, command } = found;
        let command = match command {
            Some(from_path) => Some(self.client().command_name(&from_path, &skill)?),
            None => None,
        };
        let mut quirks = quirks(&skill);
        quirks.retain(|quirk| {
            command.is_none() || !matches!(quirk, Quirk::FileName | Quirk::NoFrontmatter)
        });
        let loading = self.load_with(&skill, &quirks);
        let in_plugin = root.plugin.is_some();
        let id =
            self.client().id(command.as_ref().unwrap_or(&loading.name), root.plugin.as_deref());
        let authored = match self.client().authored(view, &skill) {
            // `paths` has no effect on a plugin's skill.
            Visibility::Conditional if in_plugin => Visibility::Listed,
            authored => authored,
        };
        let mut visibility = authored.max(rules.visibility(&id, &real, in_plugin));
        if command.is_some() && in_plugin && quirks.contains(&Quirk::NoDescription) {
            visibility = visibility.max(Visibility::Manual);
        }
        Some(Installed {
            pinned: rules.named(&id, &real, in_plugin) == Some(Visibility::Listed),
            refused: rules.refuses(&id),
            root: root.path.clone(),
            scope: root.scope,
            plugin: root.plugin.clone(),
            command: command.is_some(),
            shadowed: false,
            skill,
            path,
            real,
            id,
            loading,
            visibility,
        })
    }
}

impl Inventory {
    /// The skills that the client offers to the model when a session starts.
    pub fn listed(&self) -> impl Iterator<Item = &Installed> {
        self.skills.iter().filter(|skill| skill.is_listed())
    }

    /// The listing entry of one skill.
    pub fn entry(&self, skill: &Installed) -> Entry {
        let described = skill.visibility != Visibility::NameOnly;
        let client = self.harness.client();
        Entry {
            alias: client.alias(skill).filter(|_| described),
            description: described.then(|| skill.loading.description.clone()),
            ..Entry::new(&skill.id, "", skill.scope, &skill.root, &skill.path)
        }
    }

    /// The entry that `skill` would have if it were installed for the user; `None` if it would
    /// not be listed.
    pub fn newcomer(&self, skill: &Skill) -> Option<Entry> {
        let loading = self.harness.load(skill);
        let visibility = self.harness.client().authored(&View::new(&Machine::default()), skill);
        let id = self.harness.client().id(&loading.name, None);
        (loading.loads() && visibility.is_listed())
            .then(|| Entry::at(&self.user_root, Scope::User, &id, &loading.description))
    }

    /// The listing that the client sends. Its lines match [`listed`](Self::listed).
    pub fn listing(&self) -> Listing {
        self.limits.list(&self.listed().map(|skill| self.entry(skill)).collect::<Vec<_>>())
    }

    /// The change that takes `skill` out of the listing, if the client has a control for it.
    /// A file of the skill is changed only if `may_edit`.
    pub fn hide(&self, view: &View, skill: &Installed, may_edit: bool) -> Option<Concealment> {
        self.harness.client().hide(view, skill, may_edit)
    }

    /// The change of settings that lists `skill` by name alone, if the client has one.
    pub fn list_by_name(&self, view: &View, skill: &Installed) -> Option<Change> {
        self.harness.client().list_by_name(view, skill)
    }

    /// The changes that make `description` all that the client lists for `skill`.
    /// `None` if its frontmatter is too irregular to edit safely.
    pub fn describe(&self, skill: &Installed, description: &str) -> Option<Vec<Change>> {
        let edit = |key: &str, text| Change {
            path: skill.real.clone(),
            edit: Edit::Block { key: key.to_owned(), text },
        };
        let addition = self.harness.client().facts().description_addition;
        let addition = addition.filter(|key| skill.skill.frontmatter().get(key).is_some());
        let line = format!("description: {}\n", serde_json::Value::from(description));
        let mut changes = vec![edit("description", line)];
        changes.extend(addition.map(|key| edit(key, String::new())));
        block::is_editable(&skill.skill).then_some(changes)
    }

    /// The permissions that the model needs to find, load and read the `hidden` skills.
    pub fn grants(&self, view: &View, hidden: &[&Installed]) -> Vec<Change> {
        self.harness.client().grants(view, hidden)
    }

    /// A change of settings that lets a listing of `demand` units fit on the client's smallest
    /// models, with the resulting limits. `None` if no change is needed or possible.
    pub fn make_room(&self, view: &View, demand: usize) -> Option<(Change, Limits)> {
        self.harness.client().make_room(view, &self.limits, demand)
    }
}

fn find_skills(
    folder: &Path,
    depth: usize,
    facts: &ClientFacts,
    seen: &mut HashSet<PathBuf>,
    out: &mut Vec<PathBuf>,
) {
    let file = folder.join("SKILL.md");
    if depth > 0 && file.is_file() && (facts.follows_file_links || !file.is_symlink()) {
        out.push(file);
        if !facts.searches_skill_folders {
            return;
        }
    }
    if depth == facts.depth
        || ((depth == 0 || folder.is_symlink()) && !seen.insert(resolve(folder)))
    {
        return;
    }
    for child in children(folder) {
        if (facts.reads_dot_folders || !file_name(&child).starts_with('.'))
            && !child.ends_with("SKILL.md")
        {
            find_skills(&child, depth + 1, facts, seen, out);
        }
    }
}

/// A command in a subfolder is named `folder:command`.
fn find_commands<'a>(path: &Path, prefix: &str, root: &'a Root, out: &mut Vec<Candidate<'a>>) {
    const MAX_DEPTH: usize = 4;
    let entries = if path.is_file() { vec![path.to_owned()] } else { children(path) };
    for path in entries {
        let name = format!("{prefix}{}", file_name(&path));
        if path.is_dir() && prefix.matches(':').count() < MAX_DEPTH {
            find_commands(&path, &format!("{name}:"), root, out);
        } else if let Some(name) = name.strip_suffix(".md") {
            out.push(Candidate { path, root, command: Some(name.to_owned()) });
        }
    }
}
