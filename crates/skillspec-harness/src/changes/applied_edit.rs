//! One edit that has been applied, with the data to reverse it in a file that has changed since.

use std::collections::HashSet;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::block::Block;
use super::{ChangeError, Content, Edit, Owner};
use crate::settings::{Settings, SettingsError};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct AppliedEdit {
    pub(super) owner: Owner,
    pub(super) edit: Edit,
    /// The entries that were overwritten, the items that were there already, or the old lines.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    replaced: Value,
    /// How many leading keys of the edit's path already existed. Reversing removes only the others.
    #[serde(default)]
    existing: usize,
    /// The string that was at the last existing key, and was moved under `*`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    shorthand: Option<Value>,
}

impl AppliedEdit {
    pub(super) fn make(
        owner: Owner,
        edit: Edit,
        path: &Path,
        content: Content,
    ) -> Result<(Self, Vec<u8>), ChangeError> {
        let mut step =
            Self { owner, edit: edit.clone(), replaced: Value::Null, existing: 0, shorthand: None };
        let bytes = match edit {
            Edit::Create { text }
                if content.as_ref().is_none_or(|bytes| bytes == text.as_bytes()) =>
            {
                text.into_bytes()
            }
            Edit::Create { .. } => return Err(ChangeError::Exists(path.to_owned())),
            Edit::Block { key, text } => {
                let block = Block::locate(path, content.unwrap_or_default(), &key);
                let block = block.ok_or_else(|| ChangeError::NoFrontmatter(path.to_owned()))?;
                step.replaced = block.text().into();
                block.replaced(&text)
            }
            Edit::Entries { keys, entries, wildcard } => {
                let (mut settings, keys) =
                    (Settings::parse(path, &content.unwrap_or_default())?, borrowed(&keys));
                step.set_entries(&mut settings, &keys, entries, wildcard)?;
                settings.bytes()
            }
            Edit::Items { keys, items } => {
                let (mut settings, keys) =
                    (Settings::parse(path, &content.unwrap_or_default())?, borrowed(&keys));
                step.add_items(&mut settings, &keys, items)?;
                settings.bytes()
            }
        };
        Ok((step, bytes))
    }

    fn set_entries(
        &mut self,
        settings: &mut Settings,
        keys: &[&str],
        entries: Map<String, Value>,
        wildcard: bool,
    ) -> Result<(), SettingsError> {
        self.existing = existing(settings, keys);
        self.shorthand =
            settings.get(&keys[..self.existing]).filter(|found| wildcard && found.is_string());
        if let Some(text) = &self.shorthand {
            settings.set(&keys[..self.existing], &json!({ "*": text }))?;
        }
        let table = settings.get(keys).unwrap_or_default();
        let (old, new): (Map<_, _>, Map<_, _>) =
            entries.into_iter().partition(|(key, _)| table.get(key).is_some());
        for (key, value) in old {
            if table[&key] != value {
                settings.set(&[keys, &[key.as_str()]].concat(), &value)?;
            }
            self.replaced[&key] = table[&key].clone();
        }
        settings.extend(keys, &new)
    }

    fn add_items(
        &mut self,
        settings: &mut Settings,
        keys: &[&str],
        items: Vec<Value>,
    ) -> Result<(), SettingsError> {
        self.existing = existing(settings, keys);
        let list = settings.get(keys).unwrap_or_default();
        let present: HashSet<&Value> = list.as_array().into_iter().flatten().collect();
        let (old, new): (Vec<_>, Vec<_>) =
            items.into_iter().partition(|item| present.contains(item));
        self.replaced = if old.is_empty() { Value::Null } else { old.into() };
        if list.is_null() { settings.set(keys, &new.into()) } else { settings.append(keys, &new) }
    }

    /// Undoes the parts of this edit that nobody has changed since.
    pub(super) fn reverse(&self, path: &Path, bytes: Vec<u8>) -> Result<Content, ChangeError> {
        Ok(Some(match &self.edit {
            Edit::Create { text } => return Ok((bytes != text.as_bytes()).then_some(bytes)),
            Edit::Block { key, text } => match Block::locate(path, bytes.clone(), key) {
                Some(block) if block.text() == text => {
                    block.replaced(self.replaced.as_str().unwrap_or_default())
                }
                _ => bytes,
            },
            Edit::Entries { keys, entries, .. } => {
                let mut settings = Settings::parse(path, &bytes)?;
                self.unset_entries(&mut settings, &borrowed(keys), entries)?;
                settings.bytes()
            }
            Edit::Items { keys, items } => {
                let (mut settings, keys) = (Settings::parse(path, &bytes)?, borrowed(keys));
                let theirs: HashSet<&Value> =
                    self.replaced.as_array().into_iter().flatten().collect();
                let ours: HashSet<&Value> =
                    items.iter().filter(|item| !theirs.contains(item)).collect();
                settings.retain(&keys, |item| !ours.contains(item));
                settings.prune_below(&keys, self.existing);
                settings.bytes()
            }
        }))
    }

    fn unset_entries(
        &self,
        settings: &mut Settings,
        keys: &[&str],
        entries: &Map<String, Value>,
    ) -> Result<(), SettingsError> {
        let table = settings.get(keys).unwrap_or_default();
        let mut added = Vec::new();
        for (key, _) in entries.iter().filter(|(key, value)| table.get(key) == Some(value)) {
            match self.replaced.get(key) {
                Some(old) => settings.set(&[keys, &[key.as_str()]].concat(), old)?,
                None => added.push(key.clone()),
            }
        }
        settings.remove_all(keys, &added);
        settings.prune_below(keys, self.existing);
        let place = &keys[..self.existing.min(keys.len())];
        match &self.shorthand {
            Some(text) if settings.get(place) == Some(json!({ "*": text })) => {
                settings.set(place, text)
            }
            _ => Ok(()),
        }
    }
}

fn existing(settings: &Settings, keys: &[&str]) -> usize {
    (1..=keys.len()).take_while(|&depth| settings.get(&keys[..depth]).is_some()).count()
}

fn borrowed(keys: &[String]) -> Vec<&str> {
    keys.iter().map(String::as_str).collect()
}
