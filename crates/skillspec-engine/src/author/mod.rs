//! From a skill's prose to a draft contract, and from a contract to a skill that clients load.
//!
//! These jobs need no settings and no state, so they are plain functions. A relative path starts
//! from the process's working directory, and stays relative in the result.

pub(crate) mod backup;
mod compile;
mod import;

pub use self::compile::{CompileOptions, CompiledSkill, compile_skill, last_target};
pub use self::import::{Drafted, ImportOptions, import_skill};

/// Refuses to write into `folder` if it is a signed skill.
fn keep_signature(folder: &std::path::Path) -> Result<(), skillspec_harness::loader::Error> {
    match skillspec_parser::signed::is_signed(folder) {
        true => Err(skillspec_harness::loader::Error::Signed(folder.to_owned())),
        false => Ok(()),
    }
}
