//! The review in the terminal.

use std::path::Path;

use skillspec_engine::review::{Review, Rule};

use super::wording::{self, COLUMNS};
use crate::env::Env;
use crate::output::count;
use crate::output::style::{BOLD, DIM};
use crate::{escape, table};

const MAX_RULES: usize = 20;
const MAX_CASES: usize = 3;

pub(super) fn print(review: &Review, all: bool, env: &Env) {
    wording::headline(review).iter().for_each(|line| outln!("{}", escape::line(line)));
    if review.rules.is_empty() {
        return;
    }
    let (most_rules, most_cases) =
        if all { (usize::MAX, usize::MAX) } else { (MAX_RULES, MAX_CASES) };
    let row = |rule: &Rule| {
        let [broken, skipped, unknown, kept, stopped] = wording::counts(rule);
        [
            broken,
            skipped,
            unknown,
            kept,
            stopped,
            escape::short(wording::source(rule), 24),
            escape::short(&rule.text, 70),
        ]
    };
    outln!();
    table::print_titled(">>>>><<", DIM, COLUMNS, review.rules.iter().take(most_rules).map(row));
    if review.rules.len() > most_rules {
        outln!("and {}, which --all lists", count(review.rules.len() - most_rules, "more rule"));
    }
    outln!("{DIM}{}{DIM:#}", wording::KEY);
    for rule in review.rules.iter().take(most_rules).filter(|rule| rule.broken + rule.skipped > 0) {
        let source = escape::short(wording::source(rule), 24);
        outln!("\n{BOLD}{}{BOLD:#} {DIM}({source}){DIM:#}", escape::short(&rule.text, 200));
        let mut cases = wording::cases(review, rule);
        for case in cases.by_ref().take(most_cases) {
            outln!("  {}  {}  {}", case.when, case.session.harness, escape::line(&case.what));
            let file = env.show(&env.absolute(Path::new(case.file)));
            outln!("    {DIM}{file}{}{DIM:#}", escape::line(&case.place));
        }
        match cases.count() {
            0 => {}
            more => outln!("  and {more} more, which --all lists"),
        }
    }
    wording::advice(review).inspect(|advice| outln!("\n{advice}"));
}
