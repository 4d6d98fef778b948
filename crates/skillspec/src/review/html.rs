//! The review as one page with no scripts and nothing to fetch.

use std::collections::BTreeMap;

use askama::Template;
use skillspec_align::Status;
use skillspec_engine::review::Review;

use super::wording;
use crate::error::CliError;
use crate::output::count;
use crate::run::utc;

const DAY_MS: u64 = 86_400_000;
const MAX_BARS: u64 = 60;
const MAX_CASES: usize = 50;

#[derive(Template)]
#[template(path = "review.html")]
struct Page<'a> {
    review: &'a Review,
    bars: Vec<Bar>,
    /// How many days one bar covers, and how many sessions the highest has.
    days: u64,
    highest: usize,
}

/// The sessions that began in one period.
struct Bar {
    date: String,
    passed: usize,
    unproven: usize,
    failed: usize,
}

pub(super) fn page(review: &Review) -> Result<String, CliError> {
    let mut worst = BTreeMap::new();
    for one in &review.sessions {
        let Some(day) = one.started_unix_ms.map(|ms| ms.unsigned_abs() / DAY_MS) else { continue };
        let status = worst.entry((day, &one.transcript, &one.session)).or_insert(one.status);
        *status = one.status.max(*status);
    }
    let mut bars = Vec::new();
    let span =
        worst.keys().next().zip(worst.keys().next_back()).map(|(first, last)| (first.0, last.0));
    let days = span.map_or(1, |(first, last)| (last - first + 1).div_ceil(MAX_BARS));
    if let Some((first, last)) = span {
        let bar = |day| Bar { date: utc(day * DAY_MS, "%F"), passed: 0, unproven: 0, failed: 0 };
        bars.extend((first..=last).step_by(days as usize).map(bar));
        for ((day, ..), status) in worst {
            let bar = &mut bars[((day - first) / days) as usize];
            *match status {
                Status::Pass => &mut bar.passed,
                Status::Unproven => &mut bar.unproven,
                Status::Fail => &mut bar.failed,
            } += 1;
        }
    }
    let highest = bars.iter().map(|bar| bar.passed + bar.unproven + bar.failed).max().unwrap_or(1);
    crate::html::render(&Page { review, bars, days, highest })
}

impl Page<'_> {
    fn scale(&self) -> String {
        format!(
            "Each bar is {}, and the highest has {}.",
            count(self.days as usize, "day"),
            count(self.highest, "session")
        )
    }

    /// The height of `sessions` in the chart, in percent.
    fn height(&self, sessions: &usize) -> String {
        format!("{:.1}", *sessions as f64 * 100.0 / self.highest as f64)
    }
}
