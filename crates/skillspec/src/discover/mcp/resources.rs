//! Skills as `skill://` resources, and as manifests of the skills extension (SEP-2640).

use rmcp::ErrorData;
use rmcp::model::{
    self, ReadResourceResult, Resource, ResourceContents, SkillFrontmatter, SkillResource,
    SkillResources,
};
use skillspec_index::Entry;
use skillspec_index::resources::{self, Content};
use skillspec_parser::{SKILL_FILE, Skill};

const PAGE_SIZE: usize = 100;
/// A skill with more files than this is declared dynamic instead of being hashed.
const MAX_MANIFEST_FILES: usize = 512;

/// A page of `skills`, which are sorted by id. The cursor is the last id, so it stays valid
/// when skills come and go.
pub(super) fn page(skills: &[Entry], page: super::Page) -> (&[Entry], Option<String>) {
    let cursor = page.and_then(|page| page.cursor);
    let rest = &skills[cursor.map_or(0, |last| skills.partition_point(|skill| skill.id <= last))..];
    match rest.split_at_checked(PAGE_SIZE) {
        Some((page @ [.., last], [_, ..])) => (page, Some(last.id.clone())),
        _ => (rest, None),
    }
}

pub(super) fn entry_file(skill: &Entry) -> Resource {
    Resource::new(resources::uri(skill, SKILL_FILE), &skill.id)
        .with_description(&skill.description)
        .with_mime_type("text/markdown")
}

/// Returns the file's exact bytes, so that they match the digest in its manifest.
pub(super) fn read(skills: &[Entry], uri: &str) -> Result<ReadResourceResult, ErrorData> {
    let missing = |cause: String| ErrorData::resource_not_found(cause, None);
    let (skill, path) =
        resources::locate(skills, uri).ok_or_else(|| missing(format!("no skill has {uri}")))?;
    let bytes = resources::read(skill, &path).map_err(|error| missing(error.to_string()))?;
    let (contents, media) = match Content::from(bytes) {
        Content::Text(text) => (ResourceContents::text(text, uri), "text/plain"),
        Content::Base64(blob) => (ResourceContents::blob(blob, uri), "application/octet-stream"),
    };
    let media = if path.ends_with(".md") { "text/markdown" } else { media };
    Ok(ReadResourceResult::new(vec![contents.with_mime_type(media)]))
}

/// `None` for a skill that the extension cannot carry, such as one with a malformed name.
/// The tools still serve it.
pub(super) fn manifest(entry: &Entry) -> Option<model::Skill> {
    let skill = Skill::read(&entry.path).ok()?;
    let mut frontmatter = SkillFrontmatter::new(skill.declared_name()?, skill.description()?);
    for field in &skill.frontmatter().fields {
        let value = field.value.to_json();
        match (field.key.as_str(), value.as_str()) {
            // Verbatim, because a client compares it with the file.
            ("description", Some(text)) => frontmatter.description = text.to_owned(),
            ("name" | "description", _) => {}
            _ => frontmatter = frontmatter.with_field(&field.key, value),
        }
    }
    let bundled = resources::bundled(entry);
    let digest = |path: &str| {
        let bytes = resources::read(entry, path).ok()?;
        Some(SkillResource::from_bytes(resources::uri(entry, path), &bytes))
    };
    let files = if bundled.len() > MAX_MANIFEST_FILES {
        SkillResources::Dynamic
    } else {
        let paths = [SKILL_FILE].into_iter().chain(bundled.iter().map(String::as_str));
        SkillResources::Files(paths.filter_map(digest).collect())
    };
    let manifest = model::Skill::new(resources::uri(entry, SKILL_FILE), frontmatter, files);
    manifest.validate().is_ok().then_some(manifest)
}
