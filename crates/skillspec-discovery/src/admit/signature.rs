//! Holds a skill's files against the digests in its `skill.oms.sig`, an OpenSSF Model Signing bundle.

use std::collections::BTreeSet;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use skillspec_harness::loader::{Digest, Digests};
use skillspec_parser::signed::SIGNATURE_FILE;
use skillspec_parser::text::list_and_more;

use super::offer::SkillFiles;

/// Signers leave these out by default. No agent is led to read them.
const NEVER_SIGNED: [&str; 4] = [SIGNATURE_FILE, ".gitignore", ".gitattributes", ".github"];

/// What a skill's signature shows.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Signature {
    /// How many files it lists.
    pub files: usize,
    /// Whether the skill has exactly those files, with those digests.
    pub digests_match: bool,
    /// Always false: no certificate is checked, so anyone could have made the signature.
    pub signer_verified: bool,
}

#[derive(Deserialize)]
struct Predicate {
    resources: Vec<Resource>,
    #[serde(default)]
    serialization: Serialization,
}

#[derive(Default, Deserialize)]
struct Serialization {
    #[serde(default)]
    ignore_paths: Vec<String>,
}

#[derive(Deserialize)]
struct Resource {
    name: String,
    algorithm: String,
    digest: String,
}

/// The skill's signature, if it has one, and what is wrong with it.
pub(super) fn check(files: &SkillFiles, digests: &Digests) -> Option<(Signature, Vec<String>)> {
    files.folder.get(SIGNATURE_FILE)?;
    let predicate = files.text(SIGNATURE_FILE).and_then(|bundle| predicate(bundle.text()));
    let faults = match &predicate {
        Some(predicate) => faults(predicate, digests),
        None => vec![format!("{SIGNATURE_FILE} is not a signature that lists SHA-256 digests")],
    };
    let files = predicate.map_or(0, |predicate| predicate.resources.len());
    Some((Signature { files, digests_match: faults.is_empty(), signer_verified: false }, faults))
}

fn predicate(bundle: &str) -> Option<Predicate> {
    let bundle: Value = serde_json::from_str(bundle).ok()?;
    let payload = STANDARD.decode(bundle["dsseEnvelope"]["payload"].as_str()?).ok()?;
    let statement: Value = serde_json::from_slice(&payload).ok()?;
    let predicate = Predicate::deserialize(&statement["predicate"]).ok()?;
    predicate.resources.iter().all(|it| it.algorithm == "sha256").then_some(predicate)
}

fn faults(predicate: &Predicate, digests: &Digests) -> Vec<String> {
    let (mut changed, mut missing, mut signed) = (Vec::new(), Vec::new(), BTreeSet::new());
    for Resource { name, digest, .. } in &predicate.resources {
        let name = name.trim_start_matches("./");
        signed.insert(name);
        match digests.0.get(name) {
            Some(Digest::File { sha256, .. }) if !sha256.eq_ignore_ascii_case(digest) => {
                changed.push(name)
            }
            // A link leads to another file of the skill, which is checked.
            Some(_) => {}
            // Caches and the like are not installed, even if they were signed.
            None if name.split('/').any(|part| part.starts_with('.') || part == "__pycache__") => {}
            None => missing.push(name),
        }
    }
    let ignored =
        predicate.serialization.ignore_paths.iter().map(String::as_str).chain(NEVER_SIGNED);
    let is_ignored =
        |path: &str| ignored.clone().any(|it| std::path::Path::new(path).starts_with(it));
    let paths = digests.0.keys().map(String::as_str);
    let unsigned = paths.filter(|path| !signed.contains(path) && !is_ignored(path)).collect();
    let kinds = [
        ("has other digests for", changed),
        ("lists the missing", missing),
        ("does not cover", unsigned),
    ];
    let kinds = kinds.into_iter().filter(|(_, names)| !names.is_empty());
    kinds.map(|(what, names)| format!("its signature {what} {}", list_and_more(names, 6))).collect()
}
