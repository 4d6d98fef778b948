//! Ids that keep apart different skills of one name.

use std::collections::HashMap;
use std::path::Path;

use super::SkillRow;
use skillspec_parser::text::fold;

/// Gives each skill its listed name or, if that is shared, `folder/name` with the nearest folder
/// that only its path has. Where there is none, the id is the skill's whole path.
pub(super) fn assign_ids(rows: &mut [SkillRow]) {
    let mut by_name = HashMap::<String, Vec<usize>>::new();
    for (n, row) in rows.iter_mut().enumerate() {
        row.entry.id = row.entry.listed_name();
        by_name.entry(fold(&row.entry.id)).or_default().push(n);
    }
    for group in by_name.into_values().filter(|group| group.len() > 1) {
        let mut holders = HashMap::<String, usize>::new();
        for part in group.iter().flat_map(|n| parts(rows[*n].entry.folder())) {
            *holders.entry(fold(&part)).or_default() += 1;
        }
        for n in group {
            let entry = &mut rows[n].entry;
            let own = parts(entry.folder()).find(|part| holders[&fold(part)] == 1);
            entry.id = match own {
                Some(part) => format!("{part}/{}", entry.id),
                None => entry.folder().to_string_lossy().into_owned(),
            };
        }
    }
}

fn parts(folder: &Path) -> impl Iterator<Item = String> {
    folder.iter().rev().map(|part| part.to_string_lossy().into_owned())
}
