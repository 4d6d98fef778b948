//! The release archives: the binary with its licences and manuals, and the source.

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

pub(crate) fn run() {
    let binary = crate::release_binary();
    let bytes = fs::metadata(&binary).expect("the binary was built").len();
    assert!(
        bytes < MAX_BINARY_BYTES,
        "the binary has {bytes} bytes, over the limit of {MAX_BINARY_BYTES}"
    );
    println!("binary: {:.1} MB", bytes as f64 / 1e6);

    let out = crate::target_dir().join("dist");
    let version = env!("CARGO_PKG_VERSION");
    let name = format!("skillspec-{version}-{}-{}", std::env::consts::ARCH, std::env::consts::OS);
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

    let source = format!("skillspec-{version}-source.tar.gz");
    let prefix = format!("--prefix=skillspec-{version}/");
    let mut git = Command::new("git");
    git.current_dir(xtask::repo()).args(["archive", &prefix, "HEAD", "--output"]);
    must_run(git.arg(out.join(&source)));
    write_checksum(&out, &source);
}

/// Puts the binary and everything that is shipped with it into `folder`.
fn stage_files(folder: &Path, binary: &Path) {
    for (shell, file) in COMPLETIONS {
        let script = xtask::run(Command::new(binary).args(["completions", shell])).ok().stdout;
        xtask::write(&folder.join("completions").join(file), script);
    }
    must_run(Command::new(binary).args(["man", "--out"]).arg(folder.join("man")));
    xtask::copy_tree(&xtask::repo().join("docs"), &folder.join("docs"));
    xtask::write(&folder.join("THIRD-PARTY-LICENSES.txt"), crate::notices::collect());
    let documents =
        ["README.md", "LICENSE-MIT", "LICENSE-APACHE"].map(|file| xtask::repo().join(file));
    for file in documents.iter().map(|file| file.as_path()).chain([binary]) {
        fs::copy(file, folder.join(file.file_name().expect("a file")))
            .expect("copy into the archive");
    }
}

/// Writes `NAME.sha256` in the form that `sha256sum --check` reads.
fn write_checksum(folder: &Path, name: &str) {
    let hex = sha256(&fs::read(folder.join(name)).expect("read the archive"));
    xtask::write(&folder.join(format!("{name}.sha256")), format!("{hex}  {name}\n"));
    println!("{}", folder.join(name).display());
}
