//! The fields of a `plugin.json`, which a marketplace's entry may have too.

use std::path::{Path, PathBuf};

use jsonc_parser::ast::{Object, StringLit, Value};
use skillspec_parser::{Encoding, files};

use super::Manifest;
use crate::Severity;
use crate::text::quote;

/// The fields that name the files of a plugin's parts.
pub(super) const COMPONENTS: [&str; 7] =
    ["skills", "commands", "agents", "hooks", "mcpServers", "outputStyles", "lspServers"];

pub(super) fn check_claude(manifest: &mut Manifest, object: &Object, plugin: &Path) {
    check_details(manifest, object);
    check_components(manifest, object, plugin);
}

/// Codex installs a plugin whatever its paths are, and then finds no skill behind a wrong one.
pub(super) fn check_codex(manifest: &mut Manifest, object: &Object, plugin: &Path) {
    if manifest.source.encoding() != Encoding::Utf8 {
        let message = "Codex cannot read a manifest with a byte order mark, or one not in UTF-8";
        manifest.add(object, message, "save it as plain UTF-8");
    }
    manifest.expect(object, "version", false, "\"1.0.0\"");
    manifest.expect(object, "keywords", false, "[\"…\"]");
    let severity = if plugin.join("skills").is_dir() { Severity::Error } else { Severity::Info };
    for written in
        paths(object, "skills").into_iter().filter(|it| !plugin.join(&*it.value).is_dir())
    {
        let message = format!("{} is not a folder", quote(&written.value));
        manifest.as_only(severity, |it| it.add(written, message, "correct or remove the entry"));
    }
}

pub(super) fn check_details(manifest: &mut Manifest, object: &Object) {
    manifest.expect_name(object);
    manifest.expect(object, "version", false, "\"1.0.0\"");
    manifest.as_only(Severity::Warning, |manifest| {
        manifest.expect(object, "author", false, "{\"name\": \"…\"}");
        manifest.expect(object, "repository", false, "\"https://…\"");
        manifest.expect(object, "keywords", false, "[\"…\"]");
    });
}

pub(super) fn check_components(manifest: &mut Manifest, object: &Object, plugin: &Path) {
    for key in COMPONENTS {
        for written in paths(object, key) {
            let Some(path) = resolve(manifest, written, plugin) else { continue };
            let (severity, fault, help) = match key {
                "skills" if path.is_file() => {
                    (Severity::Error, "is a file", "name the skill's folder")
                }
                "agents" if path.is_dir() => {
                    (Severity::Error, "is a folder", "list each agent's `.md` file")
                }
                "hooks" if path == plugin.join("hooks/hooks.json") => (
                    Severity::Warning,
                    "is loaded anyway, and older versions of Claude Code refuse to load it twice",
                    "remove the entry",
                ),
                _ => continue,
            };
            let message = format!("{} {fault}", quote(&written.value));
            manifest.as_only(severity, |manifest| manifest.add(written, message, help));
        }
    }
}

/// The paths in a field that holds one or a list. Inline definitions and URLs are left out.
fn paths<'o, 'a>(object: &'o Object<'a>, key: &str) -> Vec<&'o StringLit<'a>> {
    let values = match object.get(key).map(|field| &field.value) {
        Some(Value::Array(list)) => &list.elements[..],
        Some(one) => std::slice::from_ref(one),
        None => &[],
    };
    values.iter().filter_map(Value::as_string_lit).filter(|it| !it.value.contains("://")).collect()
}

/// Where `written` leads from `top`. If it is not a sound path, that is reported instead.
pub(super) fn resolve(manifest: &mut Manifest, written: &StringLit, top: &Path) -> Option<PathBuf> {
    let text = &*written.value;
    let path = files::normalize(&top.join(text));
    let (fault, help) = match () {
        () if !path.starts_with(top) => (
            "leaves the plugin",
            "move the files into it, as only its own folder is installed".into(),
        ),
        () if !text.starts_with("./") && text != "." => {
            ("does not start with `./`", format!("write {}", quote(&format!("./{text}"))))
        }
        () if !path.exists() => ("does not exist", "add it, or correct or remove the entry".into()),
        () => return Some(path),
    };
    manifest.add(written, format!("{} {fault}", quote(text)), help);
    None
}
