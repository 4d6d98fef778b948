//! The discover group: how well `route` chooses, and how fast.
//!
//! With `SKILLSPEC_BLESS=1` it also fits the router's weights again and writes them to its source.

mod cases;
mod fit;
mod habits;
mod libraries;
#[path = "../../../skillspec-index/src/rank/model.rs"]
mod model;
mod prompts;
mod quality;
mod speed;

use super::Bench;

pub(super) fn run(bench: &Bench) {
    // First, while this process is small: a child's peak memory includes its parent's.
    speed::run(bench);
    quality::run(bench);
    habits::run(bench);
}
