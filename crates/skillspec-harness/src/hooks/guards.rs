//! Where guard contracts are kept.

use std::path::{Path, PathBuf};

use skillspec_parser::files;

/// The file at a project's root whose contract holds in every session.
#[doc(hidden)]
pub const PROJECT_GUARD: &str = skillspec_contract::PROJECT_FILE_NAME;

/// The folder, inside the user folder, that holds a folder for each installed skill's guard.
#[doc(hidden)]
pub const INSTALLED_GUARDS: &str = "guards";

/// The contract that `guard --installed` keeps in the user folder for the skill in `skill_folder`.
/// Every link to that folder gives the same path.
#[doc(hidden)]
pub fn installed_guard_path(user_dir: &Path, skill_folder: &Path) -> PathBuf {
    let real = files::real_path(skill_folder);
    let hash = files::sha256(real.as_os_str().as_encoded_bytes());
    user_dir.join(INSTALLED_GUARDS).join(&hash[..16]).join("skill.spec.yml")
}
