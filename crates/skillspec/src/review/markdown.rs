//! The review as Markdown.

use skillspec_engine::review::Review;

use super::wording::{self, COLUMNS};
use crate::escape::{markdown as text, markdown_with_code as prose};

const MAX_CASES: usize = 10;

pub(super) fn page(review: &Review, all: bool) -> String {
    let mut lines = vec!["## Rules in past sessions\n".to_owned()];
    lines.extend(wording::headline(review).iter().map(|line| format!("{}\n", prose(line))));
    if !review.rules.is_empty() {
        lines.push(format!("| {} |\n|--:|--:|--:|--:|--:|---|---|", COLUMNS.join(" | ")));
        for rule in &review.rules {
            let counts = wording::counts(rule).join(" | ");
            lines.push(format!(
                "| {counts} | {} | {} |",
                text(wording::source(rule)),
                prose(&rule.text)
            ));
        }
        lines.push(format!("\n{}", wording::KEY));
    }
    for rule in review.rules.iter().filter(|rule| rule.broken + rule.skipped > 0) {
        lines.push(format!("\n### {}\n", prose(&rule.text)));
        let mut cases = wording::cases(review, rule);
        for case in cases.by_ref().take(if all { usize::MAX } else { MAX_CASES }) {
            let what =
                if case.is_call { prose(&format!("`{}`", case.what)) } else { prose(&case.what) };
            lines.push(format!(
                "- {} {}: {what}, in {}{}",
                case.when,
                case.session.harness,
                text(case.file),
                text(&case.place)
            ));
        }
        lines.extend(
            Some(cases.count()).filter(|more| *more > 0).map(|more| format!("- and {more} more")),
        );
    }
    lines.extend(wording::advice(review).map(|advice| format!("\n{advice}")));
    lines.join("\n") + "\n"
}
