//! Cursor, from its documentation.

use std::path::PathBuf;

use super::{Client, Facts};
use crate::{Harness, Machine, Root, View};

pub(super) struct Cursor;

impl Client for Cursor {
    fn harness(&self) -> Harness {
        Harness::Cursor
    }

    fn facts(&self) -> &'static Facts {
        &Facts {
            project_marker: ".cursor",
            project_root: ".cursor/skills",
            depth: 6,
            fields: &["name", "description", "paths", "disable-model-invocation"],
            fields_are_known: true,
            ..Facts::SPECIFICATION
        }
    }

    fn config_dir(&self, machine: &Machine) -> Option<PathBuf> {
        machine.in_home(".cursor")
    }

    fn roots(&self, view: &View) -> Vec<Root> {
        let paths = [".cursor/skills", ".agents/skills", ".claude/skills", ".codex/skills"];
        [Root::in_project(view.machine, &paths), Root::in_home(view.machine, &paths)].concat()
    }
}
