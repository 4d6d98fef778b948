//! Discovery through its public API, as a program that embeds it would use it.

mod admit;
mod compile;

use std::path::PathBuf;

use skillspec_harness::Machine;

/// A temporary home in which Claude Code has the six skills of `fixtures/routing`.
struct Home(tempfile::TempDir);

impl Home {
    fn new() -> Self {
        let home = Self(tempfile::tempdir().unwrap());
        xtask::copy_tree(&xtask::repo().join("fixtures/routing"), &home.path(".claude/skills"));
        std::fs::create_dir(home.path("project")).unwrap();
        home
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn machine(&self) -> Machine {
        let home = Some(self.0.path().to_owned());
        Machine { home, cwd: self.path("project"), ..Machine::default() }
    }

    /// Writes the skill `name` into `folder`.
    fn write_skill(&self, folder: &str, name: &str, body: &str) {
        let description = "Plans a pottery firing. Use when loading a kiln with glazed ware.";
        let text = format!("---\nname: {name}\ndescription: {description}\n---\n");
        xtask::write(&self.path(folder).join(name).join("SKILL.md"), text + body);
    }
}
