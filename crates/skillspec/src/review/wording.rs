//! The words and selections that all forms of the review share.

use skillspec_align::Status;
use skillspec_engine::review::{Review, Rule, SessionReview};
use skillspec_parser::text::{list_and_more, one_line};

use crate::output::{count, number};
use crate::run::utc;

pub(super) const COLUMNS: [&str; 7] =
    ["broken", "skipped", "unknown", "kept", "stopped", "from", "rule"];
pub(super) const KEY: &str = "The first four columns count sessions. Skipped: owed, and not seen done. \
    Unknown: the transcript cannot show it. Stopped: calls that were refused before they ran.";

/// One session's breach of a rule.
pub(super) struct Case<'a> {
    pub(super) session: &'a SessionReview,
    pub(super) when: String,
    /// The call, or else what is missing.
    pub(super) what: String,
    pub(super) is_call: bool,
    pub(super) file: &'a str,
    /// `:LINE`, or the session's id if the file has no lines.
    pub(super) place: String,
}

pub(super) fn headline(review: &Review) -> Vec<String> {
    let summary = &review.summary;
    let sessions = count(summary.transcripts, "session");
    let mut lines = vec![match summary.transcripts {
        0 => "No session of this project was found in Claude Code, Codex, Gemini CLI, Copilot CLI or OpenCode.".to_owned(),
        all if all == summary.without_rules => {
            format!("{sessions}, and no rule that a transcript could be held to. `skillspec guard --dry-run` says why.")
        }
        _ => {
            let without = (summary.without_rules > 0).then(|| format!(", {} without rules", number(summary.without_rules)));
            let [failed, unproven, passed] = [summary.failed, summary.unproven, summary.passed].map(number);
            format!("{sessions}: {failed} broke a rule, {unproven} unproven, {passed} kept all{}.", without.unwrap_or_default())
        }
    }];
    lines.extend(review.discovery.iter().filter(|it| it.requests > 0).map(|it| {
        let skills: Vec<_> = it.missed_by_skill.keys().cloned().collect();
        let which = if skills.is_empty() {
            String::new()
        } else {
            format!(" ({})", list_and_more(&skills, 3))
        };
        format!(
            "A hidden skill fitted {}, and no skill was loaded for {}{which}.",
            count(it.requests, "request"),
            number(it.missed)
        )
    }));
    lines
}

pub(super) fn source(rule: &Rule) -> &str {
    rule.skill.as_deref().unwrap_or("project")
}

/// The counts of a rule, in the order of [`COLUMNS`].
pub(super) fn counts(rule: &Rule) -> [String; 5] {
    [rule.broken, rule.skipped, rule.unknown, rule.kept, rule.stopped_calls]
        .map(|n| if n == 0 { "-".to_owned() } else { number(n) })
}

/// The sessions that broke or skipped `rule`, newest first. A session has a case for each call.
pub(super) fn cases<'a>(review: &'a Review, rule: &'a Rule) -> impl Iterator<Item = Case<'a>> {
    let sessions = review.sessions.iter().rev().filter(|session| session.skill == rule.skill);
    sessions.flat_map(move |session| {
        let own = session
            .obligations
            .iter()
            .filter(move |one| one.id == rule.id && (one.status == Status::Fail || one.skipped));
        own.flat_map(move |one| {
            let case = |at: Option<i64>, what: &str, file: &'a str, line: Option<usize>| Case {
                session,
                when: at.map_or_else(String::new, |at| utc(at.unsigned_abs(), "%F %R")),
                what: one_line(what),
                is_call: !one.calls.is_empty(),
                file,
                place: line
                    .map_or_else(|| format!(" ({})", session.session), |line| format!(":{line}")),
            };
            let mut cases: Vec<_> = one
                .calls
                .iter()
                .map(|it| case(Some(it.at_unix_ms), &it.call, &it.transcript, it.line))
                .collect();
            if cases.is_empty() {
                cases.push(case(
                    session.started_unix_ms,
                    one.message.as_deref().unwrap_or_default(),
                    &session.transcript,
                    None,
                ));
            }
            cases
        })
    })
}

/// What to do next, if drafted rules were broken.
pub(super) fn advice(review: &Review) -> Option<&'static str> {
    let is_unenforced = |rule: &Rule| rule.drafted && rule.broken + rule.skipped > 0;
    let advice = "Rules without a contract were drafted from their prose. `skillspec guard --install` enforces them.";
    review.rules.iter().any(is_unenforced).then_some(advice)
}
