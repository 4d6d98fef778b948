//! The discover group: how well `route` chooses a skill, and how well a compile follows use.
//!
//! With `SKILLSPEC_BLESS=1` it also fits the router's weights again and writes them to its source.

mod cases;
mod daily_use;
mod fit;
mod libraries;
#[path = "../../../skillspec-index/src/rank/model.rs"]
mod model;
mod quality;

use super::Bench;

pub(super) fn run(bench: &Bench) {
    quality::run(bench);
    daily_use::run(bench);
}
