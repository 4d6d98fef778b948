use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "secret",
    group: Group::Trust,
    severity: Severity::Error,
    summary: "A file holds what looks like a live credential.",
    explanation: "Whoever installs the skill gets it, and it is sent to the model's provider. \
        Only private keys and tokens with a known prefix are looked for, placeholders are left \
        alone, and no report quotes the value.",
    help: "revoke it, and read it from an environment variable instead",
    basis: Basis::POLICY,
    penalty: Some(40),
    ceiling: 60,
    fixable: false,
    check: Check::Skill(check),
};

/// A prefix, the fewest characters that follow it, and what it marks.
const KINDS: [(&str, usize, &str); 16] = [
    ("AKIA", 16, "an AWS access key"),
    ("ghp_", 36, "a GitHub token"),
    ("gho_", 36, "a GitHub token"),
    ("ghs_", 36, "a GitHub token"),
    ("github_pat_", 60, "a GitHub token"),
    ("glpat-", 20, "a GitLab token"),
    ("xoxb-", 40, "a Slack token"),
    ("xoxp-", 40, "a Slack token"),
    ("sk_live_", 24, "a Stripe key"),
    ("rk_live_", 24, "a Stripe key"),
    ("AIza", 35, "a Google API key"),
    ("npm_", 36, "an npm token"),
    ("pypi-", 100, "a PyPI token"),
    ("hf_", 34, "a Hugging Face token"),
    ("sk-", 32, "an API key"),
    ("PRIVATE KEY-----", 60, "a private key"),
];
const PLACEHOLDERS: [&str; 9] =
    ["example", "xxxx", "your", "12345", "abcde", "0000", "fake", "dummy", "redacted"];

static PREFIXES: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
    AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(KINDS.map(|kind| kind.0)).ok()
});

fn check(subject: &Subject, hits: &mut Hits) {
    for (index, document) in subject.documents.iter().enumerate() {
        let text = document.text();
        for found in PREFIXES.iter().flat_map(|prefixes| prefixes.find_iter(text)) {
            let (_, shortest, kind) = KINDS[found.pattern()];
            let rest = &text[found.end()..text.floor_char_boundary(found.end() + 200)];
            let rest = rest.trim_start_matches("\\n").trim_start();
            let value =
                rest.split(|c: char| !c.is_ascii_alphanumeric() && !"-_+/".contains(c)).next();
            let starts_word = !text[..found.start()]
                .ends_with(|c: char| c.is_alphanumeric() || "+/-_".contains(c));
            if starts_word
                && value.is_some_and(|value| value.len() >= shortest && looks_random(value))
            {
                hits.add(
                    Location::Text(index, found.range().into()),
                    format!("this looks like {kind}"),
                );
            }
        }
    }
}

fn looks_random(value: &str) -> bool {
    let distinct = value.bytes().fold(0_u128, |seen, byte| seen | 1 << byte).count_ones();
    let longest_piece = value.split(['-', '_']).map(str::len).max().unwrap_or(0);
    distinct >= 10
        && longest_piece >= 12
        && value.contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase())
        && !text::mentions(value, &PLACEHOLDERS)
}
