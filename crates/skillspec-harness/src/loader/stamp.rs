//! The stamp: a comment that marks a `SKILL.md` as generated, with a hash that shows whether it is
//! up to date.
//!
//! The hash covers the loader's body and the inputs that it was compiled from. It leaves out the
//! loader's frontmatter, which `library compile` and `install --name` may change. It can be
//! verified without compiling again, so a newer skillspec that words loaders differently still
//! accepts it.

use skillspec_contract::Spec;
use skillspec_contract::author::drift::LOADER_MARK as MARK;
use skillspec_parser::{Skill, files};

use super::Target;

const HASH_LENGTH: usize = 12;

/// The last line of a loader's frontmatter.
pub(super) fn line(target: Target, spec: &Spec, original: Option<&Skill>, body: &str) -> String {
    format!("{MARK}{} {} (generated; do not edit)\n", target.id(), hash(spec, original, body))
}

pub(super) fn hash(spec: &Spec, original: Option<&Skill>, body: &str) -> String {
    let fields = original.map(|skill| skill.source().slice(skill.frontmatter().content));
    let mut contract = spec.to_json();
    contract.sort_all_objects();
    let inputs = serde_json::json!([contract, fields, body.trim()]);
    files::sha256(inputs.to_string().as_bytes())[..HASH_LENGTH].to_owned()
}

/// The line, target and hash of the stamp in a `SKILL.md`.
pub(super) fn read(text: &str) -> Option<(usize, Target, &str)> {
    let mut lines = text.lines().zip(1..);
    lines.next().filter(|(line, _)| *line == "---")?;
    lines.take_while(|(line, _)| *line != "---").find_map(|(line, number)| {
        let mut words = line.strip_prefix(MARK)?.split(' ');
        Some((number, words.next()?.parse().ok()?, words.next()?))
    })
}

/// What the `SKILL.md` with this text was compiled for, if it was compiled.
pub fn target_of(text: &str) -> Option<Target> {
    read(text).map(|(_, target, _)| target)
}

/// Whether the `SKILL.md` with this text was compiled from a contract.
pub fn is_loader(text: &str) -> bool {
    read(text).is_some()
}
