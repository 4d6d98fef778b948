//! The usage report as one page with no scripts and nothing to fetch.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use askama::Template;
use skillspec_engine::usage::{Group, SkillRow, UsageReport};

use super::treemap::{Rect, layout};
use super::wording::{self, percent};
use crate::error::CliError;
use crate::output::{count, number};

/// The shape that the page gives the map, in about its pixels.
const MAP: Rect = Rect { x: 0.0, y: 0.0, width: 1120.0, height: 640.0 };
const TITLE_HEIGHT: f64 = 18.0;
const LETTER_WIDTH: f64 = 6.4;
const LINE_HEIGHT: f64 = 12.7;
const PADDING: f64 = 6.0;

#[derive(Template)]
#[template(path = "usage.html")]
struct Page<'a> {
    report: &'a UsageReport,
    blocks: Vec<Block<'a>>,
    tables: [(&'static str, &'a [Group]); 2],
}

/// A plugin or, for the skills of none, a domain.
struct Block<'a> {
    name: &'a str,
    style: String,
    tiles: Vec<Tile<'a>>,
}

struct Tile<'a> {
    /// Empty if the tile is too small to read.
    label: &'a str,
    title: String,
    class: &'static str,
    style: String,
}

pub(super) fn page(report: &UsageReport) -> Result<String, CliError> {
    let tables = [("Plugin", &report.plugins[..]), ("Domain", &report.domains[..])];
    let page = Page { report, blocks: blocks(&report.skills), tables };
    crate::html::render(&page)
}

fn blocks(skills: &[SkillRow]) -> Vec<Block<'_>> {
    let mut groups = BTreeMap::<&str, Vec<&SkillRow>>::new();
    for row in skills.iter().filter(|row| row.entry_tokens > 0) {
        let name = row.plugin.as_deref().or(row.domain.as_deref()).unwrap_or("other skills");
        groups.entry(name).or_default().push(row);
    }
    let size = |rows: &[&SkillRow]| rows.iter().map(|row| row.entry_tokens).sum::<usize>();
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_key(|(_, rows)| Reverse(size(rows)));
    let sizes: Vec<f64> = groups.iter().map(|(_, rows)| size(rows) as f64).collect();
    let busiest = skills.iter().map(|row| row.uses).max().unwrap_or(0);
    let mut blocks = Vec::new();
    for ((name, mut rows), place) in groups.into_iter().zip(layout(&sizes, MAP)) {
        rows.sort_by_key(|row| Reverse(row.entry_tokens));
        let inner =
            Rect { x: 0.0, y: 0.0, height: (place.height - TITLE_HEIGHT).max(1.0), ..place };
        let sizes: Vec<f64> = rows.iter().map(|row| row.entry_tokens as f64).collect();
        let tiles = rows.into_iter().zip(layout(&sizes, inner));
        let tiles = tiles.map(|(row, rect)| tile(row, rect, inner, busiest)).collect();
        blocks.push(Block { name, style: position(place, MAP), tiles });
    }
    blocks
}

fn tile(row: &SkillRow, rect: Rect, within: Rect, busiest: usize) -> Tile<'_> {
    let class = match (row.uses, row.misses, row.listing_tokens) {
        (0, 0, 0) => "hidden",
        (0, 0, _) => "dead",
        (uses, misses, _) if misses > uses => "missed",
        (uses, ..) if uses * 4 >= busiest => "busy",
        _ => "used",
    };
    let (uses, tokens) = (count(row.uses, "use"), count(row.listing_tokens, "listing token"));
    let name = row.name.rsplit(':').next().unwrap_or_default();
    Tile {
        label: if fits(name, rect) { name } else { "" },
        title: format!("{}: {uses}, {} missed, {tokens}", row.name, row.misses),
        class,
        style: position(rect, within),
    }
}

/// Whether `name` has room in `rect` when it is broken only at its hyphens.
fn fits(name: &str, rect: Rect) -> bool {
    let width = |text: &str| text.chars().count() as f64 * LETTER_WIDTH + PADDING;
    let lines = if width(name) <= rect.width { 1 } else { name.split('-').count() };
    name.split_inclusive('-').all(|part| width(part) <= rect.width)
        && lines as f64 * LINE_HEIGHT + PADDING <= rect.height
}

fn position(rect: Rect, within: Rect) -> String {
    let [left, width] = [rect.x, rect.width].map(|length| 100.0 * length / within.width);
    let [top, height] = [rect.y, rect.height].map(|length| 100.0 * length / within.height);
    format!("left:{left:.2}%;top:{top:.2}%;width:{width:.2}%;height:{height:.2}%")
}

impl Page<'_> {
    fn number(&self, n: &usize) -> String {
        number(*n)
    }

    fn percent(&self, part: &usize, whole: &usize) -> String {
        percent(*part, *whole)
    }
}
