use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "blanket-tools",
    group: Group::Trust,
    severity: Severity::Warning,
    summary: "`allowed-tools` approves any shell command in advance.",
    explanation: "The field does not restrict the agent: it removes the permission prompt. A \
        bare `Bash`, a `*`, or a shell or interpreter with any arguments removes it for \
        everything that the user can do.",
    help: "list the commands that the skill needs, as in `Bash(git status *)`",
    basis: Basis::CLIENTS,
    penalty: Some(10),
    ceiling: 10,
    fixable: false,
    check: Check::Skill(check),
};

static RUN_ANYTHING: WordSet =
    WordSet::new("sh bash zsh sudo eval env python python3 node perl ruby");

fn check(subject: &Subject, hits: &mut Hits) {
    let frontmatter = subject.skill.frontmatter();
    let Some(field) = frontmatter.get("allowed-tools") else { return };
    if let Some(tool) = frontmatter.list("allowed-tools").iter().find(|tool| is_blanket(tool)) {
        let message = format!("{} lets any command run without a prompt", quote(tool));
        hits.at(subject.span_within(field.value.span, tool), message);
    }
}

fn is_blanket(tool: &str) -> bool {
    let (name, pattern) = tool.trim_end_matches(')').split_once('(').unwrap_or((tool, "*"));
    let program =
        pattern.strip_suffix('*').map(|program| program.trim_end_matches([':', ' ', '*']));
    matches!(name, "*" | "Bash" | "PowerShell")
        && program.is_some_and(|program| program.is_empty() || RUN_ANYTHING.has(program))
}
