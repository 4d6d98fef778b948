//! The npm packages: one with the binary for this system, and one with a launcher that depends on
//! those of all systems. npm installs only the one that suits the machine.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::{PACKAGE, VERSION, copy_documents, description};
use crate::must_run;

/// The systems that the release workflow builds for, as Node.js names them.
const SYSTEMS: [&str; 5] = ["darwin-arm64", "darwin-x64", "linux-arm64", "linux-x64", "win32-x64"];

/// `files` holds the staged binary and documents, and `stage` is an empty place to work in.
pub(super) fn build(files: &Path, stage: &Path, out: &Path) {
    let os = OS.replace("macos", "darwin").replace("windows", "win32");
    let cpu = ARCH.replace("x86_64", "x64").replace("aarch64", "arm64");
    let (folder, binary) = (stage.join("binary"), format!("skillspec{EXE_SUFFIX}"));
    copy_documents(files, &folder);
    fs::copy(files.join(&binary), folder.join(&binary)).expect("copy the binary");
    let mut fields = json!({ "os": [os], "cpu": [cpu], "preferUnplugged": true });
    if cfg!(target_env = "gnu") && os == "linux" {
        fields["libc"] = json!(["glibc"]);
    }
    pack(&folder, &format!("{PACKAGE}-{os}-{cpu}"), fields, out);

    let folder = stage.join("launcher");
    copy_documents(files, &folder);
    xtask::write(&folder.join("skillspec.js"), include_str!("skillspec.js"));
    let binaries: Value = SYSTEMS.iter().map(|it| (format!("{PACKAGE}-{it}"), VERSION)).collect();
    let fields = json!({
        "bin": { "skillspec": "skillspec.js" },
        "engines": { "node": ">=18" },
        "optionalDependencies": binaries,
    });
    pack(&folder, PACKAGE, fields, out);
}

fn pack(folder: &Path, name: &str, mut fields: Value, out: &Path) {
    (fields["name"], fields["version"]) = (name.into(), VERSION.into());
    (fields["description"], fields["license"]) =
        (description().into(), env!("CARGO_PKG_LICENSE").into());
    xtask::write(&folder.join("package.json"), format!("{fields:#}\n"));
    // On Windows the program is `npm.cmd`, which only a search of PATH finds.
    let mut npm = Command::new(which::which("npm").expect("npm is on PATH"));
    must_run(npm.current_dir(folder).args(["pack", "--silent", "--pack-destination"]).arg(out));
}
