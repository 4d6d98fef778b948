use super::prelude::*;
use crate::overlap::{self, ALIKE};

pub(crate) static RULE: Rule = Rule {
    id: "description-overlap",
    group: Group::Discovery,
    severity: Severity::Warning,
    summary: "Two descriptions are so alike that a model cannot tell the skills apart.",
    explanation: "Likeness is the cosine of the descriptions' TF-IDF vectors: `info` from 0.6 \
        and a warning from 0.85. Each skill is reported with its closest match. A description \
        that names the other skill has already told them apart. One that has the word by which \
        the two names differ, such as `aws` beside `azure`, is only `info`.",
    help: "say in each description what sets it apart, or merge the skills",
    basis: Basis::POLICY,
    penalty: None,
    ceiling: 8,
    fixable: false,
    check: Check::Library(check),
};

const NEARLY_SAME: f32 = 0.85;

fn check(library: &Library, hits: &mut Hits) {
    let listed = library.members.iter().enumerate().filter(|(_, member)| member.takes_room());
    let described: Vec<_> =
        listed.filter_map(|(n, m)| Some((n, m.description.as_ref()?))).collect();
    let texts: Vec<_> = described.iter().map(|(_, (text, _))| text.as_str()).collect();
    let name = |n: usize| library.members[described[n].0].name.as_ref().map(|(name, _)| name);
    // Skills that share a name are reported by `duplicate-name` instead.
    let nearest = overlap::nearest(&texts, |a, b| name(a).is_none() || name(a) != name(b));
    for (own, found) in nearest.into_iter().enumerate() {
        let Some((other, cosine)) = found.filter(|(_, cosine)| *cosine >= ALIKE) else { continue };
        let refers = |a: usize, b| name(b).is_some_and(|n| n.contains('-') && texts[a].contains(n));
        if cosine < NEARLY_SAME && (refers(own, other) || refers(other, own)) {
            continue;
        }
        let (index, (_, mark)) = described[own];
        let names = name(own).zip(name(other));
        let is_clear = cosine < NEARLY_SAME
            || names.is_some_and(|(a, b)| sets_apart([a, b], [texts[own], texts[other]]));
        let other = quote(&library.label(described[other].0));
        let message = format!("the description is {:.0}% like that of {other}", cosine * 100.0);
        let hit = hits.add(library.place(index, Some(*mark)), message).penalty(8);
        if is_clear {
            hit.severity(Severity::Info).penalty(3);
        }
    }
}

/// Whether the first description stresses a word that is in its own skill's name only.
fn sets_apart([name, other_name]: [&str; 2], descriptions: [&str; 2]) -> bool {
    let [own, other] = descriptions.map(str::to_lowercase);
    let count = |text: &str, word: &str| text::words(text).filter(|it| *it == word).count();
    let is_telling =
        |word: &&str| word.len() > 2 && name.contains(word) && !other_name.contains(word);
    text::words(&own).filter(is_telling).take(8).any(|it| count(&own, it) > count(&other, it))
}
