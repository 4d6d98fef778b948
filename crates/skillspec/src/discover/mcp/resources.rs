//! Skills as `skill://` resources, and as manifests of the skills extension (SEP-2640).

use rmcp::ErrorData;
use rmcp::model::{
    self, ReadResourceResult, Resource, ResourceContents, SkillFrontmatter, SkillResource,
    SkillResources,
};
use skillspec_index::Entry;
use skillspec_index::resources::{self, Content, MAX_BYTES};
use skillspec_parser::{ProblemKind, SKILL_FILE, Skill, Syntax};

const PAGE_SIZE: usize = 100;
/// The extension's limit on a skill's files, its entry file included.
const MAX_FILES: usize = 512;
/// The specification's limits on fields, in characters.
const MAX_FIELD_CHARS: [(&str, usize); 2] = [("description", 1024), ("compatibility", 500)];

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
    let sniffed = infer::get(&bytes).map_or("application/octet-stream", |kind| kind.mime_type());
    let (contents, media) = match Content::from(bytes) {
        Content::Text(text) => (ResourceContents::text(text, uri), media_type_of_text(&path)),
        Content::Base64(blob) => (ResourceContents::blob(blob, uri), sniffed),
    };
    Ok(ReadResourceResult::new(vec![contents.with_mime_type(media)]))
}

/// Text has no signature to tell its type by, so its extension does.
fn media_type_of_text(path: &str) -> &'static str {
    match &*path.rsplit('.').next().unwrap_or_default().to_ascii_lowercase() {
        "md" | "markdown" => "text/markdown",
        "css" => "text/css",
        "csv" => "text/csv",
        "htm" | "html" => "text/html",
        "js" | "mjs" => "text/javascript",
        "json" => "application/json",
        "pdf" => "application/pdf",
        "svg" => "image/svg+xml",
        "xml" => "application/xml",
        "yaml" | "yml" => "application/yaml",
        _ => "text/plain",
    }
}

/// The skill's entry, or why the extension cannot carry it. The tools serve it either way.
pub(super) fn manifest(entry: &Entry) -> Result<model::Skill, String> {
    let build = || {
        let skill = Skill::read(&entry.path).map_err(|error| error.to_string())?;
        let uri = resources::uri(entry, SKILL_FILE);
        let manifest = model::Skill::new(uri, frontmatter(&skill)?, digests(entry)?);
        manifest.validate().map_err(|error| error.to_string())?;
        Ok(manifest)
    };
    build().map_err(|why: String| format!("the skills extension cannot serve {}: {why}", entry.id))
}

/// A client parses the file strictly and compares it with this, so nothing may be repaired.
fn frontmatter(skill: &Skill) -> Result<SkillFrontmatter, String> {
    let written = skill.frontmatter();
    if written.syntax != Some(Syntax::Yaml) {
        return Err("it has no YAML frontmatter".into());
    }
    if let Some(problem) = written.problems.iter().find(|p| p.kind != ProblemKind::CutByComment) {
        return Err(problem.message.clone());
    }
    for (key, most) in MAX_FIELD_CHARS {
        if written.text(key).is_some_and(|text| text.chars().count() > most) {
            return Err(format!("its {key} has more than {most} characters"));
        }
    }
    let required = |key| match written.text(key).and(written.get(key)).map(|f| f.value.to_json()) {
        Some(serde_json::Value::String(text)) => Ok(text),
        _ => Err(format!("its {key} is missing or is not text")),
    };
    let known = SkillFrontmatter::new(required("name")?, required("description")?);
    let others = written.fields.iter().filter(|f| !["name", "description"].contains(&&*f.key));
    Ok(others.fold(known, |all, field| all.with_field(&field.key, field.value.to_json())))
}

/// Every file of the skill, because a client refuses to read one that is not listed.
fn digests(entry: &Entry) -> Result<SkillResources, String> {
    let (mut files, mut total) = (Vec::new(), 0);
    for path in [Ok(SKILL_FILE.to_owned())].into_iter().chain(resources::others(entry)) {
        let path = path.map_err(|error| error.to_string())?;
        let bytes = resources::read(entry, &path).map_err(|error| error.to_string())?;
        total += bytes.len() as u64;
        if files.len() == MAX_FILES || total > MAX_BYTES {
            return Err(format!("it has more than {MAX_FILES} files or {} MiB", MAX_BYTES >> 20));
        }
        files.push(SkillResource::from_bytes(resources::uri(entry, &path), &bytes));
    }
    Ok(SkillResources::Files(files))
}
