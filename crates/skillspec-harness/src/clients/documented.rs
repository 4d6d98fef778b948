//! The clients that are known only from their documentation: Cursor, Windsurf and Amp.
//! They differ in their folders and frontmatter fields, and otherwise follow the specification.

use std::path::PathBuf;

use super::{Client, ClientFacts};
use crate::{Machine, Root, View};

pub(super) struct Documented {
    facts: ClientFacts,
    config_dir: fn(&Machine) -> Option<PathBuf>,
    /// The folders of skills that it reads in a project, in order of precedence.
    project_roots: &'static [&'static str],
    /// The same under the home folder. Its own folder of skills comes first unless it is listed.
    home_roots: &'static [&'static str],
    /// Whether the user's skill wins over a project's of the same name.
    prefers_home: bool,
}

pub(super) static CURSOR: Documented = Documented {
    facts: ClientFacts {
        project_marker: ".cursor",
        project_root: ".cursor/skills",
        depth: 6,
        fields: &["name", "description", "paths", "disable-model-invocation"],
        fields_are_known: true,
        ..ClientFacts::SPECIFICATION
    },
    config_dir: |machine| machine.in_home(".cursor"),
    project_roots: &[".cursor/skills", ".agents/skills", ".claude/skills", ".codex/skills"],
    home_roots: &[".cursor/skills", ".agents/skills", ".claude/skills", ".codex/skills"],
    prefers_home: false,
};

pub(super) static WINDSURF: Documented = Documented {
    facts: ClientFacts {
        project_marker: ".windsurf",
        project_root: ".windsurf/skills",
        ..ClientFacts::SPECIFICATION
    },
    config_dir: |machine| machine.in_home(".codeium/windsurf"),
    project_roots: &[".windsurf/skills", ".agents/skills"],
    home_roots: &[".agents/skills"],
    prefers_home: false,
};

pub(super) static AMP: Documented = Documented {
    facts: ClientFacts { project_marker: ".amp", ..ClientFacts::SPECIFICATION },
    config_dir: |machine| machine.in_home(".config/amp"),
    project_roots: &[".agents/skills", ".claude/skills"],
    home_roots: &[
        ".config/agents/skills",
        ".agents/skills",
        ".config/amp/skills",
        ".claude/skills",
    ],
    prefers_home: true,
};

impl Client for Documented {
    fn facts(&self) -> &ClientFacts {
        &self.facts
    }

    fn config_dir(&self, machine: &Machine) -> Option<PathBuf> {
        (self.config_dir)(machine)
    }

    fn roots(&self, view: &View) -> Vec<Root> {
        let in_home = Root::in_home(view.machine, self.home_roots);
        let own = self.user_root(view.machine).map(Root::user).filter(|own| !in_home.contains(own));
        let in_project = Root::in_project(view, self.project_roots);
        let users = own.into_iter().chain(in_home).collect();
        if self.prefers_home { [users, in_project] } else { [in_project, users] }.concat()
    }
}

#[test]
fn a_clients_own_folder_keeps_its_place_among_the_users_roots() {
    let machine = Machine { home: Some("/home/u".into()), ..Machine::default() };
    let roots = |client: &Documented| {
        let paths = client.roots(&View::new(&machine)).into_iter().map(|root| root.path);
        let inside = paths.map(|path| path.strip_prefix("/home/u").unwrap().to_owned());
        inside.map(|path| skillspec_parser::files::slashed(&path)).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(roots(&CURSOR), ".cursor/skills .agents/skills .claude/skills .codex/skills");
    assert_eq!(roots(&WINDSURF), ".codeium/windsurf/skills .agents/skills");
    assert_eq!(
        roots(&AMP),
        ".config/agents/skills .agents/skills .config/amp/skills .claude/skills"
    );
}
