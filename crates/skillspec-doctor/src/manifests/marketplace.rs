//! Claude Code's `marketplace.json`.

use std::path::Path;

use jsonc_parser::ast::{Object, Value};
use rustc_hash::FxHashSet;

use super::{CLAUDE, Manifest, PLUGIN, plugin};
use crate::text::quote;

pub(super) fn check(manifest: &mut Manifest, market: &Object, top: &Path) {
    manifest.expect_name(market);
    manifest.expect(market, "owner", true, "{\"name\": \"…\"}");
    manifest.expect(market, "plugins", true, "[{\"name\": \"…\", \"source\": \"./…\"}]");
    let has_root = market.get_object("metadata").is_some_and(|it| it.get("pluginRoot").is_some());
    let mut names = FxHashSet::default();
    for entry in market.get_array("plugins").into_iter().flat_map(|list| &list.elements) {
        let Value::Object(entry) = entry else {
            manifest.add(entry, "a plugin must be an object", "give its `name` and `source`");
            continue;
        };
        plugin::check_details(manifest, entry);
        if let Some(name) = entry.get_string("name").filter(|name| !names.insert(&name.value)) {
            let message = format!("an earlier plugin is named {} too", quote(&name.value));
            manifest.add(name, message, "give each plugin a name of its own");
        }
        match entry.get("source").map(|field| &field.value) {
            // An object names a repository or a package.
            Some(Value::Object(_)) => {}
            Some(Value::StringLit(_)) if has_root => {}
            Some(Value::StringLit(source)) => {
                if let Some(folder) = plugin::resolve(manifest, source, top) {
                    check_local(manifest, entry, &folder);
                }
            }
            _ => manifest.expect(entry, "source", true, "\"./plugins/my-tools\""),
        }
    }
}

fn check_local(manifest: &mut Manifest, entry: &Object, folder: &Path) {
    plugin::check_components(manifest, entry, folder);
    let has_components = plugin::COMPONENTS.iter().any(|key| entry.get(key).is_some());
    let conflicts = has_components && folder.join(CLAUDE).join(PLUGIN).is_file();
    if let Some(strict) = entry.get_boolean("strict").filter(|it| !it.value && conflicts) {
        manifest.add(
            strict,
            "this entry and the plugin's `plugin.json` both define the plugin, so it does not load",
            "set `strict` to `true`, or list the plugin's parts in `plugin.json` only",
        );
    }
}
