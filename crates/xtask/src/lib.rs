//! What the tests and the benchmarks share. Everything here panics on failure, as a test should.

#![warn(missing_docs)]

pub mod agent;
pub mod audit;
pub mod guard;
pub mod rig;
mod sandbox;
pub mod transcript;

use std::path::{Path, PathBuf};
use std::{env, fs};

pub use sandbox::{Output, Sandbox, run, run_with_input};

/// The root of this repository.
pub fn repo() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("xtask lies in crates/")
}

/// The path in the environment variable `name`. A relative path starts at the repository's root.
pub fn path_from(name: &str) -> Option<PathBuf> {
    let path = env::var_os(name).filter(|value| !value.is_empty())?;
    Some(repo().join(path))
}

/// The data set's folder, if `SKILLSPEC_SHARED` is set. Tests call [`data_set`] instead.
pub fn shared() -> Option<PathBuf> {
    path_from("SKILLSPEC_SHARED")
}

/// The data set's folder, which holds the corpus, the cases, the v0 contracts and the client rig.
///
/// Panics if it is missing. Mark a test that calls this `#[ignore = "needs the data set"]`.
#[track_caller]
pub fn data_set() -> PathBuf {
    let folder = shared().filter(|folder| folder.join("corpus").is_dir());
    folder.expect("the data set is missing: set SKILLSPEC_SHARED to its folder")
}

/// Fails if the repository's file `path` differs from `fresh`. `cargo xtask generate` runs the
/// tests named `generated_…` so that they write the file instead.
pub fn assert_generated(path: &str, fresh: &str) {
    assert_generated_bytes(path, fresh.as_bytes());
}

/// [`assert_generated`] for a file that is not text.
pub fn assert_generated_bytes(path: &str, fresh: &[u8]) {
    let file = repo().join(path);
    if fs::read(&file).is_ok_and(|stored| stored == fresh) {
        return;
    }
    assert!(
        env::var_os("SKILLSPEC_BLESS").is_some(),
        "{path} is stale: run `cargo xtask generate`"
    );
    write(&file, fresh);
}

/// Writes a file, making its folders.
pub fn write(path: &Path, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().expect("a file has a folder")).expect("make folders");
    fs::write(path, content).unwrap_or_else(|error| panic!("write {}: {error}", path.display()));
}

/// Copies a folder, keeping the executable bits. The copy is writable even if the original is not.
pub fn copy_tree(from: &Path, to: &Path) {
    for entry in walkdir::WalkDir::new(from).follow_links(true) {
        let entry = entry.expect("walk the folder");
        let copy = to.join(entry.path().strip_prefix(from).expect("below the root"));
        if entry.file_type().is_dir() {
            fs::create_dir_all(copy).expect("make folder");
            continue;
        }
        write(&copy, fs::read(entry.path()).expect("read file"));
        #[cfg(unix)]
        {
            use std::os::unix::fs::PermissionsExt;
            let mode = fs::metadata(entry.path()).expect("file mode").permissions().mode();
            fs::set_permissions(copy, fs::Permissions::from_mode(mode | 0o200)).expect("set mode");
        }
    }
}

/// The corpus's skill folders, sorted. Panics if there are none.
pub fn corpus_skills(shared: &Path) -> Vec<PathBuf> {
    let walk = walkdir::WalkDir::new(shared.join("corpus/library")).sort_by_file_name();
    let files = walk.into_iter().map(|entry| entry.expect("walk the corpus").into_path());
    let entry_files = files.filter(|file| file.ends_with("SKILL.md"));
    let skills: Vec<_> = entry_files.filter_map(|file| Some(file.parent()?.to_owned())).collect();
    assert!(!skills.is_empty(), "the corpus in {} has no skills", shared.display());
    skills
}

/// Writes `count` skills as `to/<name>/SKILL.md` by cycling through the corpus. Each gets a name
/// of its own, so that no two are copies of one skill.
pub fn write_library(shared: &Path, to: &Path, count: usize) {
    let originals = corpus_skills(shared);
    for (n, original) in originals.iter().cycle().take(count).enumerate() {
        let base = original.file_name().expect("folder name").to_string_lossy().into_owned();
        let name = if to.join(&base).exists() { format!("{base}-{n}") } else { base };
        let text = fs::read_to_string(original.join("SKILL.md")).expect("read skill");
        let named = text.lines().find(|line| line.starts_with("name:")).expect("a name");
        write(&to.join(&name).join("SKILL.md"), text.replacen(named, &format!("name: {name}"), 1));
    }
}

/// Settings for property tests: a fixed seed, and no files left behind.
#[macro_export]
macro_rules! seeded {
    ($cases:expr) => {
        proptest::test_runner::Config {
            cases: $cases,
            rng_seed: proptest::test_runner::RngSeed::Fixed(7),
            failure_persistence: None,
            ..Default::default()
        }
    };
}
