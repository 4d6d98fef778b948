//! Whether new skills fit beside the installed ones.

use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;
use skillspec_harness::{Entry, Fate, Inventory};
use skillspec_parser::Skill;

use super::line_tokens;

/// What installing some skills for the user would do to a client's listing.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Fit {
    /// Every new entry is whole, and no other is worse off.
    pub fits: bool,
    /// The estimated o200k tokens of the new entries, less those of the ones they replace.
    pub added_tokens: usize,
    /// The new skills that would be shortened, lose their description or be dropped.
    pub unlisted: Vec<String>,
    /// The installed skills that would be listed less fully than they are now.
    pub pushed_out: Vec<String>,
}

/// Works out how the listing would change if `new` were installed. A new skill replaces an
/// installed one of the same name.
pub fn fit(inventory: &Inventory, new: &[Skill]) -> Fit {
    let before = inventory.listing();
    let mut added: Vec<Entry> = new.iter().filter_map(|skill| inventory.newcomer(skill)).collect();
    added.sort_by_cached_key(|entry| entry.id.to_lowercase());
    let ids: FxHashSet<_> = added.iter().map(|entry| entry.id.clone()).collect();
    let (mut added, mut entries, mut freed) = (added.into_iter().peekable(), Vec::new(), 0);
    for (skill, line) in inventory.listed().zip(&before.lines) {
        if ids.contains(&skill.id) {
            freed += line_tokens(&line.whole);
            continue;
        }
        let precedes = |entry: &Entry| {
            skill.root != entry.root || skill.id.to_lowercase() > entry.id.to_lowercase()
        };
        entries.extend(std::iter::from_fn(|| added.next_if(precedes)).map(|entry| (entry, None)));
        entries.push((inventory.entry(skill), Some(line.fate)));
    }
    entries.extend(added.map(|entry| (entry, None)));
    let (entries, fates): (Vec<Entry>, Vec<Option<Fate>>) = entries.into_iter().unzip();
    let mut fit = Fit::default();
    for ((entry, was), line) in entries.iter().zip(fates).zip(inventory.limits.list(&entries).lines)
    {
        match was {
            Some(was) => fit.pushed_out.extend((line.fate > was).then(|| entry.id.clone())),
            None => {
                fit.added_tokens += line_tokens(&line.whole);
                fit.unlisted.extend((line.fate != Fate::Whole).then(|| entry.id.clone()));
            }
        }
    }
    Fit {
        fits: fit.unlisted.is_empty() && fit.pushed_out.is_empty(),
        added_tokens: fit.added_tokens.saturating_sub(freed),
        ..fit
    }
}

#[cfg(test)]
mod tests {
    use skillspec_harness::{Harness, Machine};
    use skillspec_parser::Source;

    use super::*;

    fn text(name: &str, chars: usize) -> String {
        format!("---\nname: {name}\ndescription: {}\n---\n", "d".repeat(chars))
    }

    #[test]
    fn a_newcomer_pushes_out_the_last_in_line() {
        let home = tempfile::tempdir().unwrap();
        for name in ["b", "c"] {
            xtask::write(
                &home.path().join(format!(".claude/skills/{name}/SKILL.md")),
                text(name, 700),
            );
        }
        let machine = Machine {
            home: Some(home.path().into()),
            cwd: home.path().into(),
            ..Machine::default()
        };
        let mut inventory = Harness::Claude.inventory(&machine);
        inventory.limits.context_window = 200_000;
        let with = |name: &str, chars| {
            fit(
                &inventory,
                &[Skill::parse(
                    format!("{name}/SKILL.md").into(),
                    Source::from_text(text(name, chars)),
                )],
            )
        };
        assert_eq!(with("a", 700).pushed_out, ["c"]);
        assert_eq!(with("z", 700).unlisted, ["z"]);
        assert!(with("a", 50).fits);
        assert_eq!(with("b", 700), Fit { fits: true, ..Fit::default() });
    }
}
