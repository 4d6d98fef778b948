//! Windsurf, from its documentation.

use std::path::PathBuf;

use super::{Client, Facts};
use crate::{Harness, Machine, Root, View};

pub(super) struct Windsurf;

impl Client for Windsurf {
    fn harness(&self) -> Harness {
        Harness::Windsurf
    }

    fn facts(&self) -> &'static Facts {
        &Facts {
            project_marker: ".windsurf",
            project_root: ".windsurf/skills",
            ..Facts::SPECIFICATION
        }
    }

    fn config_dir(&self, machine: &Machine) -> Option<PathBuf> {
        machine.in_home(".codeium/windsurf")
    }

    fn roots(&self, view: &View) -> Vec<Root> {
        let mut roots = Root::in_project(view.machine, &[".windsurf/skills"]);
        roots.extend(self.user_root(view.machine).map(Root::user));
        roots
    }
}
