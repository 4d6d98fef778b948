//! The Python wheel, which holds only the binary. `pipx` and `uv tool` put it on PATH.

use std::path::Path;
use std::process::Command;

use serde_json::json;

use super::{DOCUMENTS, PACKAGE, copy_documents, description};
use crate::must_run;

/// `files` holds the staged documents, and `stage` is an empty place to work in.
pub(super) fn build(files: &Path, stage: &Path, out: &Path) {
    copy_documents(files, stage);
    // These JSON values are valid TOML too.
    let (about, licences) = (json!(description()), json!(DOCUMENTS[1..]));
    let manifest = json!(xtask::repo().join("crates/skillspec/Cargo.toml"));
    let project = format!(
        r#"[build-system]
requires = ["maturin>=1.9,<2"]
build-backend = "maturin"

[project]
name = "{PACKAGE}"
description = {about}
readme = "README.md"
license = "{}"
license-files = {licences}
dynamic = ["version"]

[tool.maturin]
bindings = "bin"
manifest-path = {manifest}
"#,
        env!("CARGO_PKG_LICENSE")
    );
    xtask::write(&stage.join("pyproject.toml"), project);
    let mut maturin = Command::new("maturin");
    must_run(maturin.current_dir(stage).args(["build", "--release", "--locked", "--out"]).arg(out));
}
