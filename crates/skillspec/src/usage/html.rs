//! The usage report as one page with no scripts and nothing to fetch.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use askama::Template;
use skillspec_engine::usage::{Group, SkillRow, UsageReport};

use super::treemap::{Rect, layout};
use super::wording::{self, percent};
use crate::error::CliError;
use crate::output::{count, number};

/// The width that the page gives the map, in about its pixels.
const WIDTH: f64 = 1120.0;
/// The mean area of a tile, which has room for most names. The map grows to give each that much.
const TILE_AREA: f64 = 8500.0;
const TITLE_HEIGHT: f64 = 18.0;

#[derive(Template)]
#[template(path = "usage.html")]
struct Page<'a> {
    report: &'a UsageReport,
    blocks: Vec<Block<'a>>,
    height: f64,
    tables: [(&'static str, &'a [Group]); 2],
}

/// A plugin or, for the skills of none, a domain.
struct Block<'a> {
    name: &'a str,
    style: String,
    tiles: Vec<Tile>,
}

struct Tile {
    label: String,
    title: String,
    class: &'static str,
    style: String,
}

pub(super) fn page(report: &UsageReport) -> Result<String, CliError> {
    let tables = [("Plugin", &report.plugins[..]), ("Domain", &report.domains[..])];
    let height = (report.skills.len() as f64 * TILE_AREA / WIDTH).max(320.0).round();
    let blocks = blocks(&report.skills, Rect { x: 0.0, y: 0.0, width: WIDTH, height });
    let page = Page { report, blocks, height, tables };
    crate::html::render(&page)
}

fn blocks(skills: &[SkillRow], map: Rect) -> Vec<Block<'_>> {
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
    for ((name, mut rows), place) in groups.into_iter().zip(layout(&sizes, map)) {
        rows.sort_by_key(|row| Reverse(row.entry_tokens));
        let inner =
            Rect { x: 0.0, y: 0.0, height: (place.height - TITLE_HEIGHT).max(1.0), ..place };
        let sizes: Vec<f64> = rows.iter().map(|row| row.entry_tokens as f64).collect();
        let tiles = rows.into_iter().zip(layout(&sizes, inner));
        let tiles = tiles.map(|(row, rect)| tile(row, rect, inner, busiest)).collect();
        blocks.push(Block { name, style: position(place, map), tiles });
    }
    blocks
}

fn tile(row: &SkillRow, rect: Rect, within: Rect, busiest: usize) -> Tile {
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
        label: name.to_owned(),
        title: format!("{}: {uses}, {} missed, {tokens}", row.name, row.misses),
        class,
        style: position(rect, within),
    }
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
