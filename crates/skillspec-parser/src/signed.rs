//! Signed skills. Changing any file of one breaks its signature, so no command rewrites them.

use std::path::Path;

/// The OpenSSF Model Signing bundle that lists the digest of each file in the skill's folder.
pub const SIGNATURE_FILE: &str = "skill.oms.sig";

/// Whether the skill in `folder` carries a signature.
pub fn is_signed(folder: &Path) -> bool {
    folder.join(SIGNATURE_FILE).is_file()
}
