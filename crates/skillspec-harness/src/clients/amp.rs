//! Amp, from its documentation.

use std::path::PathBuf;

use super::{Client, Facts};
use crate::{Harness, Machine, Root, View};

pub(super) struct Amp;

impl Client for Amp {
    fn harness(&self) -> Harness {
        Harness::Amp
    }

    fn facts(&self) -> &'static Facts {
        &Facts { project_marker: ".amp", ..Facts::SPECIFICATION }
    }

    fn config_dir(&self, machine: &Machine) -> Option<PathBuf> {
        machine.in_home(".config/amp")
    }

    fn roots(&self, view: &View) -> Vec<Root> {
        let user = [".config/agents/skills", ".config/amp/skills", ".claude/skills"];
        [
            Root::in_project(view.machine, &[".agents/skills", ".claude/skills"]),
            Root::in_home(view.machine, &user),
        ]
        .concat()
    }
}
