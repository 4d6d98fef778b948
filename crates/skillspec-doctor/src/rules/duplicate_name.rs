use rustc_hash::FxHashSet;

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "duplicate-name",
    group: Group::Loading,
    severity: Severity::Warning,
    summary: "Two skills declare the same `name`.",
    explanation: "Installed together, one silently replaces the other, or the name invokes \
        neither. Copies of one skill, its builds for several clients and its compiled loader do \
        not count. Skills of different plugins are only `info`, as clients put the plugin's name before theirs.",
    help: "give each skill a name of its own",
    basis: Basis::CLIENTS,
    penalty: Some(10),
    ceiling: 10,
    fixable: false,
    check: Check::Library(check),
};

fn check(library: &Library, hits: &mut Hits) {
    let members = library.members;
    let distinct = members
        .iter()
        .enumerate()
        .filter(|(_, member)| member.original.is_none() && !member.is_sample());
    let named = distinct.filter_map(|(index, member)| Some((member.name.as_ref()?, index)));
    for (name, group) in group_by(named, |((name, _), _)| name) {
        if group.len() == 1 {
            continue;
        }
        let by_plugin = group_by(&group, |(_, index)| &members[*index].plugin);
        let alone: FxHashSet<_> =
            by_plugin.iter().filter(|(_, same)| same.len() == 1).map(|(it, _)| *it).collect();
        for (place, ((_, mark), index)) in group.iter().enumerate() {
            let other = quote(&library.label(group[usize::from(place == 0)].1));
            let more = text::and_more(group.len() - 1);
            let message = format!("the name {} is also declared by {other}{more}", quote(name));
            let hit = hits.add(library.place(*index, Some(*mark)), message);
            if alone.contains(&members[*index].plugin) {
                hit.severity(Severity::Info).penalty(2);
            }
        }
    }
}
