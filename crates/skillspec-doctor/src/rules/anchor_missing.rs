use std::cell::LazyCell;
use std::collections::BTreeMap;

use percent_encoding::percent_decode_str;
use rustc_hash::{FxHashMap, FxHashSet};
use skillspec_parser::{Link, nearest};

use super::prelude::*;
use crate::subject::paths::PathUse;

pub(crate) static RULE: Rule = Rule {
    id: "anchor-missing",
    group: Group::Files,
    severity: Severity::Warning,
    summary: "A link points to a section that its file does not have.",
    explanation: "The agent looks for the section, and finds another or none. Sites differ in \
        how they make anchors, so only letters and digits are compared. An anchor that has all \
        its words in one heading is only `info`, as a reader finds that section. Each file's \
        dead links into one file are one finding.",
    help: "point the link at a heading that exists",
    basis: Basis::POLICY,
    penalty: Some(2),
    ceiling: 6,
    fixable: false,
    check: Check::Skill(check),
};

/// The most dead links of one skill that are compared with the headings word by word.
const MAX_COMPARED: usize = 200;

fn check(subject: &Subject, hits: &mut Hits) {
    let (mut anchors, mut dead) = (FxHashMap::default(), Vec::new());
    let linked = LazyCell::new(|| linked_documents(subject));
    for (index, document) in subject.documents.iter().enumerate() {
        let is_read = document.depth.is_some() && !document.is_sample();
        let links = is_read.then(|| document.outline()).flatten().into_iter();
        for link in links.flat_map(|outline| &outline.links) {
            let Some((path, anchor)) = split(link) else { continue };
            let within = (index, link.span.start)..(index, link.span.end);
            let other = || linked.range(within).next_back().map(|(_, target)| *target);
            let Some(target) = path.is_empty().then_some(index).or_else(other) else { continue };
            let known = anchors.entry(target).or_insert_with(|| of(&subject.documents[target]));
            if !known.contains(&letters(&anchor)) {
                let is_near = dead.len() < MAX_COMPARED
                    && has_heading_like(&subject.documents[target], &anchor);
                dead.push(((index, target, is_near), link.span, anchor));
            }
        }
    }
    for ((index, target, is_near), same) in group_by(dead, |it| it.0) {
        let ((_, span, anchor), target) = (&same[0], &subject.documents[target]);
        let (file, more) = (quote(&target.path), text::and_more(same.len()));
        let message = format!("{file} has no section {}{more}", quote(&format!("#{anchor}")));
        let hit = hits.add(Location::Text(index, *span), message);
        let headings = target.outline().into_iter().flat_map(|outline| &outline.headings);
        if let Some(meant) = nearest(anchor, headings.take(MAX_COMPARED).map(|it| &*it.slug)) {
            hit.help(format!("did you mean {}?", quote(&format!("#{meant}"))));
        }
        if is_near {
            hit.severity(Severity::Info).penalty(0);
        }
    }
}

/// The path and anchor of a link to a section of a local file.
fn split(link: &Link) -> Option<(&str, String)> {
    let (path, anchor) = link.target.split_once('#').filter(|(path, _)| !path.contains(':'))?;
    let is_line = anchor.strip_prefix('L').is_some_and(|it| it.starts_with(char::is_numeric));
    let is_section =
        !is_line && !matches!(anchor, "" | "top") && !anchor.contains(['{', '<', '$', '/', '=']);
    is_section.then(|| (path, percent_decode_str(anchor).decode_utf8_lossy().into_owned()))
}

/// The Markdown document that each link leads to, by the document and offset of the link's path.
fn linked_documents(subject: &Subject) -> BTreeMap<(usize, usize), usize> {
    let markdown =
        subject.documents.iter().enumerate().filter(|(_, it)| it.language == Language::Markdown);
    let by_path: FxHashMap<_, _> = markdown.map(|(index, it)| (&*it.path, index)).collect();
    let links = subject.references.iter().filter(|it| it.form == PathUse::Link);
    links
        .filter_map(|it| Some(((it.document, it.span.start), *by_path.get(it.target.bundled()?)?)))
        .collect()
}

/// The anchors of a document: its headings, and those set with `id=`, `name=` or `{#…}`.
fn of(document: &Document) -> FxHashSet<String> {
    let headings = document.outline().into_iter().flat_map(|outline| &outline.headings);
    let set = ["id=", "name=", "{#"].into_iter().flat_map(|it| text::after(document.text(), it));
    let set = set.filter_map(|it| it.split(['"', '\'', '}', '>', ' ']).find(|it| !it.is_empty()));
    headings.map(|heading| &*heading.slug).chain(set).map(letters).collect()
}

fn letters(anchor: &str) -> String {
    anchor.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect()
}

fn has_heading_like(document: &Document, anchor: &str) -> bool {
    let words: Vec<_> = anchor.split('-').map(letters).collect();
    let is_word = |word: &&String| word.contains(char::is_alphabetic);
    let headings = document.outline().into_iter().flat_map(|outline| &outline.headings);
    (headings.take(MAX_COMPARED).map(|heading| letters(&heading.slug)))
        .any(|heading| words.iter().filter(is_word).all(|word| heading.contains(word)))
}
