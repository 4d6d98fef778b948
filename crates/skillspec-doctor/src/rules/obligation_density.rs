use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "obligation-density",
    group: Group::FollowThrough,
    severity: Severity::Info,
    summary: "The body makes many separate demands.",
    explanation: "The more instructions a prompt has, the smaller the share that a model keeps. \
        If each is kept with probability p, all m are kept with probability p^m; the message \
        shows that for an illustrative p of 98%. Reported from 10 sentences that demand or \
        forbid, with a point for every three.",
    help: "drop the rules that matter least, and move the hard ones to a contract",
    basis: Basis::measurement("instruction density, arXiv:2507.11538"),
    penalty: None,
    ceiling: 16,
    fixable: false,
    check: Check::Skill(check),
};

const MANY: usize = 10;

fn check(subject: &Subject, hits: &mut Hits) {
    let obligations = subject.skill.obligations();
    let count = obligations.len();
    if count >= MANY {
        let all_kept = 100.0 * 0.98_f64.powf(count as f64);
        let message = format!(
            "the body has {}; at 98% each, {all_kept:.0}% of runs keep them all",
            text::count(count, "obligation")
        );
        hits.at(obligations[0].span, message).penalty(count / 3);
    }
}
