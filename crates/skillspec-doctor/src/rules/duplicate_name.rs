use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "duplicate-name",
    group: Group::Loading,
    severity: Severity::Warning,
    summary: "Two skills declare the same `name`.",
    explanation: "Installed together, one silently replaces the other, or the name invokes \
        neither. Copies of one skill, as kept for several clients, are only `info`.",
    help: "give each skill a name of its own",
    basis: Basis::CLIENTS,
    penalty: Some(10),
    ceiling: 10,
    fixable: false,
    check: Check::Library(check),
};

fn check(library: &Library, hits: &mut Hits) {
    let members = library.members;
    let mut named: Vec<_> =
        members.iter().enumerate().filter_map(|(n, m)| Some((m.name.as_ref()?, n))).collect();
    named.sort_unstable_by_key(|((name, _), index)| (name, *index));
    for group in named.chunk_by(|a, b| a.0.0 == b.0.0).filter(|group| group.len() > 1) {
        let looks = |index: usize| (members[index].bytes, &members[index].description);
        let are_copies = group.iter().all(|(_, index)| looks(*index) == looks(group[0].1));
        for (place, ((name, mark), index)) in group.iter().enumerate() {
            let other = quote(&library.label(group[usize::from(place == 0)].1));
            let more = text::and_more(group.len() - 1);
            let message = format!("the name {} is also declared by {other}{more}", quote(name));
            let hit = hits.add(library.place(*index, Some(*mark)), message);
            if are_copies {
                hit.severity(Severity::Info)
                    .penalty(2)
                    .help("keep one copy, and link to its folder");
            }
        }
    }
}
