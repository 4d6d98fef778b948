//! Keeps a contract's quotes in step with the sentences of its prose.

use serde_json::{Value, json};
use skillspec_parser::yaml::Node;

use super::edit::Editor;
use super::parts::{Known, hash};
use super::{File, Item, Sentences, Updated, items, listed};
use crate::author::drift::ProseFile;

impl File<'_> {
    /// Follows each sentence that has moved or was reworded, and lists those that are gone.
    pub(super) fn follow_quotes(
        &self,
        draft: &Value,
        known: &Known,
        prose: &[ProseFile],
        editor: &mut Editor,
        updated: &mut Updated,
    ) {
        let texts: Vec<_> =
            prose.iter().map(|(file, source)| (*file, Sentences::new(source))).collect();
        let (in_force, ours, drafted) = (items(&self.json), listed(&self.json), listed(draft));
        let is_still_drafted = |name: &str| {
            draft["quotes"].get(name).is_some()
                && ours.iter().all(|entry| entry.1 != name || drafted.contains(entry))
        };
        for (name, node) in self.tree.get("quotes").map_or(&[][..], Node::entries) {
            let (name, quote) = (name.text().unwrap_or_default(), node.to_json());
            let (Some(text), Some(line)) = (quote["text"].as_str(), quote["line"].as_u64()) else {
                continue;
            };
            let own = &draft["quotes"][name];
            let all = draft["quotes"].as_object().into_iter().flatten().map(|(_, quote)| quote);
            let same = [own].into_iter().chain(all).find(|new| new["text"] == text);
            let found = texts.iter().filter_map(|(file, sentences)| {
                Some(json!({ "file": file, "line": sentences.line_of(text, line as usize)? }))
            });
            // A sentence that is in several files stays with the one that it was quoted from.
            let found =
                same.cloned().or_else(|| found.min_by_key(|now| now["file"] != quote["file"]));
            let now = match found {
                Some(now) => now,
                None if is_still_drafted(name) => {
                    if known.has(&hash(text)) {
                        editor.set(node, "text", &own["text"]);
                    }
                    own.clone()
                }
                None => {
                    updated.gone.extend(in_force.contains(name).then(|| Item::new(name, &quote)));
                    continue;
                }
            };
            let edits = editor.edits.len();
            ["file", "line"].iter().for_each(|field| editor.set(node, field, &now[field]));
            updated.moved += usize::from(editor.edits.len() > edits);
        }
    }
}
