//! What a release has: an archive with the binary and its manuals, the source, a Python wheel and
//! npm packages.

mod npm;
mod wheel;

use std::fs;
use std::path::Path;
use std::process::Command;

use skillspec_parser::files::sha256;

use crate::must_run;

const MAX_BINARY_BYTES: u64 = 40_000_000;
const COMPLETIONS: [(&str, &str); 4] = [
    ("bash", "skillspec.bash"),
    ("zsh", "_skillspec"),
    ("fish", "skillspec.fish"),
    ("powershell", "_skillspec.ps1"),
];

/// The name on PyPI and npm. `skillspec` is that of another program.
const PACKAGE: &str = "skillspec-cli";
const VERSION: &str = env!("CARGO_PKG_VERSION");
const NOTICES: &str = "THIRD-PARTY-LICENSES.txt";
/// The documents that every package has.
const DOCUMENTS: [&str; 4] = ["README.md", "LICENSE-MIT", "LICENSE-APACHE", NOTICES];

pub(crate) fn run() {
    for (program, remedy) in [("maturin", "`pipx install maturin`"), ("npm", "Node.js")] {
        assert!(
            which::which(program).is_ok(),
            "`{program}` is not on PATH; it comes with {remedy}"
        );
    }
    let binary = crate::release_binary();
    let bytes = fs::metadata(&binary).expect("the binary was built").len();
    assert!(
        bytes < MAX_BINARY_BYTES,
        "the binary has {bytes} bytes, over the limit of {MAX_BINARY_BYTES}"
    );
    println!("binary: {:.1} MB", bytes as f64 / 1e6);

    let out = crate::target_dir().join("dist");
    let name = format!("skillspec-{VERSION}-{}-{}", std::env::consts::ARCH, std::env::consts::OS);
    let stage = tempfile::tempdir().expect("make a temporary folder");
    stage_files(&stage.path().join(&name), &binary);
    fs::create_dir_all(&out).expect("make the output folder");

    let archive = format!("{name}.tar.gz");
    must_run(
        Command::new("tar")
            .current_dir(&out)
            .args(["-czf", &archive, "-C"])
            .arg(stage.path())
            .arg(&name),
    );
    write_checksum(&out, &archive);

    let source = format!("skillspec-{VERSION}-source.tar.gz");
    let prefix = format!("--prefix=skillspec-{VERSION}/");
    let mut git = Command::new("git");
    git.current_dir(xtask::repo()).args(["archive", &prefix, "HEAD", "--output"]);
    must_run(git.arg(out.join(&source)));
    write_checksum(&out, &source);

    let files = stage.path().join(&name);
    npm::build(&files, &stage.path().join("npm"), &out);
    wheel::build(&files, &stage.path().join("wheel"), &out);
}

/// Puts the binary and everything that is shipped with it into `folder`.
fn stage_files(folder: &Path, binary: &Path) {
    for (shell, file) in COMPLETIONS {
        let script = xtask::run(Command::new(binary).args(["completions", shell])).ok().stdout;
        xtask::write(&folder.join("completions").join(file), script);
    }
    must_run(Command::new(binary).args(["man", "--out"]).arg(folder.join("man")));
    xtask::copy_tree(&xtask::repo().join("docs"), &folder.join("docs"));
    xtask::copy_tree(&xtask::repo().join("crates/skillspec/plugin"), &folder.join("plugin"));
    xtask::write(&folder.join(NOTICES), crate::notices::collect());
    let documents =
        ["README.md", "LICENSE-MIT", "LICENSE-APACHE"].map(|file| xtask::repo().join(file));
    for file in documents.iter().map(|file| file.as_path()).chain([binary]) {
        fs::copy(file, folder.join(file.file_name().expect("a file")))
            .expect("copy into the archive");
    }
}

fn copy_documents(from: &Path, to: &Path) {
    for name in DOCUMENTS {
        xtask::write(&to.join(name), fs::read(from.join(name)).expect("read a staged document"));
    }
}

/// The one-line description of the program.
fn description() -> String {
    let manifest = include_str!("../../../skillspec/Cargo.toml");
    let line = manifest.lines().find_map(|line| line.strip_prefix("description = "));
    line.expect("the binary has a description").trim_matches('"').to_owned()
}

/// Writes `NAME.sha256` in the form that `sha256sum --check` reads.
fn write_checksum(folder: &Path, name: &str) {
    let hex = sha256(&fs::read(folder.join(name)).expect("read the archive"));
    xtask::write(&folder.join(format!("{name}.sha256")), format!("{hex}  {name}\n"));
    println!("{}", folder.join(name).display());
}
