//! The order in which imports are loaded.

use std::collections::BTreeMap;

use indexmap::IndexSet;

use super::{ImportId, Spec};

impl Spec {
    /// The imports by id, except that each comes after those that it requires.
    pub fn import_order(&self) -> Vec<&ImportId> {
        self.try_import_order().unwrap_or_default()
    }

    /// The imports, each after those that it requires; or the first cycle among them.
    pub(crate) fn try_import_order(&self) -> Result<Vec<&ImportId>, Vec<&str>> {
        let mut done = IndexSet::new();
        for (root, import) in self.imports.iter().collect::<BTreeMap<_, _>>() {
            let mut path = IndexSet::from([root]);
            let mut pending = vec![import.requires.imports.iter()];
            while let Some(rest) = pending.last_mut() {
                let Some(next) = rest.find(|id| !done.contains(id)) else {
                    pending.pop();
                    done.extend(path.pop());
                    continue;
                };
                if let Some(first) = path.get_index_of(next) {
                    return Err(path[first..]
                        .iter()
                        .chain([&next])
                        .map(|id| id.as_str())
                        .collect());
                }
                if let Some(import) = self.imports.get(next) {
                    path.insert(next);
                    pending.push(import.requires.imports.iter());
                }
            }
        }
        Ok(done.into_iter().collect())
    }
}
