// The doctests include this file too, so it has no inner doc comment.

use skillspec_engine::{Machine, Workspace};

/// A project in a temporary home. It holds the sample skills as `library`, and a contract that
/// forbids pushing in its first phase as `ship`.
pub(crate) fn workspace() -> (Workspace, tempfile::TempDir) {
    let home = tempfile::tempdir().unwrap();
    let real = home.path().canonicalize().unwrap();
    let cwd = real.join("project");
    xtask::copy_tree(&xtask::repo().join("fixtures/library"), &cwd.join("library"));
    xtask::copy_tree(&xtask::repo().join("fixtures/hooks/ship"), &cwd.join("ship"));
    (Workspace::new(Machine { home: Some(real), cwd, ..Machine::default() }), home)
}
