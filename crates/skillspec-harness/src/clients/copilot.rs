//! GitHub Copilot, from its documentation.

use std::path::PathBuf;

use super::{Client, Facts};
use crate::{Harness, Machine, Root, View};

pub(super) struct Copilot;

impl Client for Copilot {
    fn harness(&self) -> Harness {
        Harness::Copilot
    }

    fn facts(&self) -> &'static Facts {
        &Facts {
            project_marker: ".github/skills",
            project_root: ".github/skills",
            fields: &[
                "name",
                "description",
                "argument-hint",
                "user-invocable",
                "disable-model-invocation",
            ],
            ..Facts::SPECIFICATION
        }
    }

    fn config_dir(&self, machine: &Machine) -> Option<PathBuf> {
        machine.folder("COPILOT_HOME", ".copilot")
    }

    fn roots(&self, view: &View) -> Vec<Root> {
        let mut roots =
            Root::in_project(view.machine, &[".github/skills", ".agents/skills", ".claude/skills"]);
        roots.extend(self.user_root(view.machine).map(Root::user));
        roots.extend(Root::in_home(view.machine, &[".agents/skills", ".claude/skills"]));
        roots
    }
}
