//! Builds a new snapshot from an old one and the disk, reading only the skills that have changed.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use skillspec_harness::{Choices, Machine, is_facade};
use skillspec_parser::Skill;

use super::Snapshot;
use super::catalogue::{Catalogue, FileRow, Header, SkillRow};
use super::document::{Document, SkillText};
use super::ids::assign_ids;
use super::postings::{Postings, Segment, SegmentWriter};
use super::scan::{Found, Scan};
use super::sketch::Sketch;
use super::watch::{Stamp, Tier};
use crate::entry::listed_name;
use crate::{Entry, Error, Root};
use skillspec_parser::text::Analyzer;

/// The most segments in an index. Each one adds to the cost of a query.
const MAX_PARTS: usize = 4;
/// Skills are analysed this many at a time, which bounds memory.
const BATCH: usize = 1024;

/// What an update found.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Changes {
    /// Distinct skills.
    pub skills: usize,
    /// Those that are manual-only or off.
    pub unroutable: usize,
    /// Files that repeat one of them.
    pub copies: usize,
    /// Skills whose entry file was not in the old index.
    pub added: usize,
    /// Skills whose indexed text has changed.
    pub updated: usize,
    /// Skills of the old index that are gone.
    pub removed: usize,
    /// Messages about files and folders that were skipped or moved.
    pub warnings: Vec<String>,
}

/// What the postings and the catalogue hold for one identity.
#[derive(Clone)]
struct IndexedSkill {
    doc: u32,
    name: String,
    description: String,
    sketch: Sketch,
}

/// The parts of an old snapshot that an update can use.
#[derive(Default)]
struct Reusable<'a> {
    parts: &'a [Segment],
    skills: Vec<SkillRow>,
    files: HashMap<PathBuf, FileRow>,
}

pub(super) fn settings_stamp(machine: &Machine) -> Stamp {
    let stamps = Choices::files(machine).into_iter().map(|file| Stamp::of(&file));
    Stamp::mix(&stamps.filter(|stamp| *stamp != Stamp::default()).collect::<Vec<_>>())
}

pub(crate) fn update(
    roots: Vec<Root>,
    machine: &Machine,
    old: Option<&Snapshot>,
) -> Result<(Snapshot, Changes), Error> {
    let settings = settings_stamp(machine);
    let choices = Choices::read(machine);
    let previous = old.and_then(|old| Reusable::of(old, settings).ok()).unwrap_or_default();
    let Scan { skills, watched, mut warnings, .. } = Scan::of(&roots);
    let copies = identify(&skills, &previous, &choices, &mut warnings);

    let wanted = copies.iter().map(|(_, file)| &*file.identity).collect();
    let (mut parts, mut indexed) = previous.keep(&wanted);
    let mut seen: HashSet<&str> = HashSet::new();
    let is_new = |file: &&(_, FileRow)| !indexed.contains_key(&file.1.identity);
    let new: Vec<_> =
        copies.iter().filter(is_new).filter(|(_, f)| seen.insert(&f.identity)).collect();
    let first = parts.iter().map(Segment::documents).sum();
    parts.extend(index(&new, first, &choices, &mut indexed)?);

    let rows = rows(&copies, &indexed);
    let mut live = vec![0; parts.iter().map(|part| part.documents() as usize).sum()];
    rows.iter().for_each(|row| live[row.doc as usize] = u8::from(row.entry.routable));
    let mut chunks = [0; 3];
    let catalogue = Catalogue::create(|catalogue| {
        for tier in Tier::ALL {
            chunks[tier as usize] = catalogue.add_watched(tier, &watched[tier as usize])?;
        }
        fill(catalogue, &rows, &copies, &indexed)
    })?;
    let changes = Changes { warnings, ..compare(&previous.skills, &rows, copies.len()) };
    let header =
        Header { roots, settings, parts: parts.iter().map(|p| p.file.clone()).collect(), chunks };
    Ok((Snapshot { header, catalogue, postings: Postings::new(parts, live)? }, changes))
}

impl<'a> Reusable<'a> {
    fn of(old: &'a Snapshot, settings: Stamp) -> Result<Self, Error> {
        // Under other settings any file may have become routable, or ceased to be.
        let files =
            if old.header.settings == settings { old.catalogue.files()? } else { HashMap::new() };
        Ok(Self { parts: &old.postings.parts, skills: old.catalogue.skills()?, files })
    }

    /// The segments to keep, and the skills in them under their new document numbers. A segment is
    /// dropped once half of its skills are gone. If there are too many segments, only the largest
    /// is kept.
    fn keep(&self, wanted: &HashSet<&str>) -> (Vec<Segment>, HashMap<String, IndexedSkill>) {
        let (mut parts, mut indexed) = (Vec::new(), HashMap::new());
        let (mut old_first, mut new_first) = (0, 0);
        let largest = self.parts.iter().map(Segment::documents).max().unwrap_or(0);
        for part in self.parts {
            let range = old_first..old_first + part.documents();
            old_first = range.end;
            let alive =
                |row: &&SkillRow| range.contains(&row.doc) && wanted.contains(&*row.identity);
            let rows: Vec<&SkillRow> = self.skills.iter().filter(alive).collect();
            let crowded =
                self.parts.len() >= MAX_PARTS && (part.documents() < largest || !parts.is_empty());
            if crowded || rows.len() * 2 <= range.len() {
                continue;
            }
            for SkillRow { doc, identity, sketch, entry, .. } in rows {
                let (name, description) = (entry.name.clone(), entry.description.clone());
                let doc = doc - range.start + new_first;
                indexed.insert(
                    identity.clone(),
                    IndexedSkill { doc, name, description, sketch: *sketch },
                );
            }
            new_first += part.documents();
            parts.push(part.clone());
        }
        (parts, indexed)
    }
}

/// A file, and which skill it is a copy of.
type SkillCopy<'a> = (&'a Found, FileRow);

fn skill_text<'a>(skill: &'a Skill, found: &Found, choices: &'a Choices) -> SkillText<'a> {
    SkillText::new(skill, choices.description(&found.path), found.has_contract)
}

/// Which skill each file is. Facades are left out, and so are files that cannot be read.
fn identify<'a>(
    found: &'a [Found],
    previous: &Reusable<'_>,
    choices: &Choices,
    warnings: &mut Vec<String>,
) -> Vec<SkillCopy<'a>> {
    let files = &previous.files;
    let read = |found: &'a Found| {
        let stamp = found.whole_stamp;
        if let Some(known) = files.get(&found.path).filter(|file| file.stamp == stamp) {
            return Some(Ok((found, known.clone())));
        }
        let file = Skill::read(&found.path).map(|skill| {
            let identity = skill_text(&skill, found, choices).identity();
            let routable = choices.routable(&found.path, &skill);
            (!is_facade(&skill)).then_some((found, FileRow { stamp, identity, routable }))
        });
        file.transpose()
    };
    let results: Vec<_> = found.par_iter().filter_map(read).collect();
    let noted =
        |result: Result<_, _>| result.map_err(|error| warnings.push(format!("{error}"))).ok();
    results.into_iter().filter_map(noted).collect()
}

/// Makes a segment of `copies`, with document numbers starting at `first`.
fn index(
    copies: &[&SkillCopy<'_>],
    first: u32,
    choices: &Choices,
    indexed: &mut HashMap<String, IndexedSkill>,
) -> Result<Option<Segment>, Error> {
    if copies.is_empty() {
        return Ok(None);
    }
    let analyse = |analyzer: &mut Analyzer, found: &Found| -> Option<(String, String, Document)> {
        let skill = Skill::read(&found.path).ok()?;
        let skill_text = skill_text(&skill, found, choices);
        Some((skill_text.name(), skill_text.description(), skill_text.analyse(analyzer)))
    };
    let (mut writer, mut doc) = (SegmentWriter::new()?, first);
    for batch in copies.chunks(BATCH) {
        let share = batch.len().div_ceil(rayon::current_num_threads());
        let analysed = batch.par_iter().with_min_len(share.max(32) / 2);
        let analysed = analysed.map_init(Analyzer::default, |a, (found, _)| analyse(a, found));
        for ((_, file), analysed) in batch.iter().zip(analysed.collect::<Vec<_>>()) {
            let Some((name, description, document)) = analysed else { continue };
            writer.add(&document)?;
            let sketch = document.sketch;
            indexed.insert(file.identity.clone(), IndexedSkill { doc, name, description, sketch });
            doc += 1;
        }
    }
    (doc > first).then(|| writer.finish()).transpose()
}

/// One row for each identity, from its first copy. A skill that is off anywhere is off.
fn rows(copies: &[SkillCopy<'_>], indexed: &HashMap<String, IndexedSkill>) -> Vec<SkillRow> {
    let off: HashSet<_> = copies.iter().filter(|c| !c.1.routable).map(|c| &c.1.identity).collect();
    let mut seen = HashSet::new();
    let mut rows = Vec::new();
    for (found, FileRow { identity, .. }) in copies {
        let Some(skill) = indexed.get(identity).filter(|_| seen.insert(identity)) else { continue };
        let IndexedSkill { doc, name, description, sketch } = skill.clone();
        let entry = Entry {
            id: String::new(),
            name,
            plugin: found.plugin.clone(),
            path: found.path.clone(),
            description,
            has_contract: found.has_contract,
            routable: !off.contains(identity),
        };
        let (place, identity) = (rows.len() as u32, identity.clone());
        rows.push(SkillRow { doc, place, identity, stamp: found.stamp, sketch, entry });
    }
    assign_ids(&mut rows);
    rows
}

fn fill(
    catalogue: &Catalogue,
    rows: &[SkillRow],
    copies: &[SkillCopy<'_>],
    indexed: &HashMap<String, IndexedSkill>,
) -> Result<(), Error> {
    for row in rows {
        catalogue.add_skill(row)?;
        catalogue.add_name(&row.entry.id, row.doc)?;
    }
    for (found, file) in copies {
        let Some(IndexedSkill { doc, name, .. }) = indexed.get(&file.identity) else { continue };
        catalogue.add_file(&found.path, file, *doc)?;
        let folder = found.path.parent().and_then(Path::file_name).and_then(|name| name.to_str());
        for name in
            [Some(name.as_str()), folder.filter(|folder| folder != name)].into_iter().flatten()
        {
            catalogue.add_name(name, *doc)?;
            if found.plugin.is_some() {
                catalogue.add_name(&listed_name(found.plugin.as_deref(), name), *doc)?;
            }
        }
    }
    Ok(())
}

fn compare(before: &[SkillRow], after: &[SkillRow], files: usize) -> Changes {
    let old: HashMap<_, _> = before.iter().map(|row| (&row.entry.path, &row.identity)).collect();
    let kept = after.iter().filter_map(|row| Some(*old.get(&row.entry.path)? == &row.identity));
    Changes {
        skills: after.len(),
        unroutable: after.iter().filter(|row| !row.entry.routable).count(),
        copies: files - after.len(),
        added: after.len() - kept.clone().count(),
        updated: kept.clone().filter(|same| !same).count(),
        removed: before.len().saturating_sub(kept.count()),
        warnings: Vec::new(),
    }
}
