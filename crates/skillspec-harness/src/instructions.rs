//! The files from which clients read a project's instructions.

use std::path::{Path, PathBuf};

use crate::Harness;

/// Each file by its path from the project's root, with the one client that it is meant for.
const FILES: [(&str, Option<Harness>); 4] = [
    ("AGENTS.md", None),
    ("CLAUDE.md", Some(Harness::Claude)),
    ("GEMINI.md", Some(Harness::Gemini)),
    (".github/copilot-instructions.md", Some(Harness::Copilot)),
];

/// The names of the files, for messages.
pub fn names() -> impl Iterator<Item = &'static str> {
    FILES.iter().map(|(name, _)| *name)
}

/// The files that the project at `root` has.
pub fn files(root: &Path) -> Vec<PathBuf> {
    names().map(|name| root.join(name)).filter(|file| file.is_file()).collect()
}

/// Whether the project at `root` has a file that is meant for `client` alone.
pub fn addresses(root: &Path, client: Harness) -> bool {
    FILES.iter().any(|(name, reader)| *reader == Some(client) && root.join(name).is_file())
}
