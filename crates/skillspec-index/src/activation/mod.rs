//! Prepares a skill's text for `skillspec load`, doing what a client would do when it activates the
//! skill.

mod restriction;
mod substitute;

use skillspec_parser::Skill;

pub use restriction::{denying_rule, loads_in};

/// A skill's instructions and settings, ready to give to an agent.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Activation {
    /// The body, with arguments and variables filled in.
    pub body: String,
    /// The tools that the skill approves in advance.
    pub allowed_tools: Vec<String>,
    /// The tools that the agent must not use while the skill is active.
    pub disallowed_tools: Vec<String>,
    /// The model that the skill asks for.
    pub model: Option<String>,
    /// The `context` field: `fork` asks for a subagent.
    pub context: Option<String>,
    /// Whether the body holds `` !`command` ``, which a client would have run. It is left as
    /// written.
    pub has_commands: bool,
}

impl Activation {
    /// Activates `skill` with `arguments`. `variables` gives the value of each `${NAME}` to fill
    /// in.
    pub fn new(skill: &Skill, arguments: &[String], variables: &[(&str, String)]) -> Self {
        let frontmatter = skill.frontmatter();
        let body = skill.body().trim_start_matches('\n').trim_end();
        let text = |key| frontmatter.text(key).map(str::to_owned);
        let opens_command =
            |(at, _)| body[..at].chars().next_back().is_none_or(char::is_whitespace);
        Self {
            body: substitute::fill(body, arguments, &frontmatter.list("arguments"), variables),
            allowed_tools: frontmatter.list("allowed-tools"),
            disallowed_tools: frontmatter.list("disallowed-tools"),
            model: text("model"),
            context: text("context"),
            has_commands: body.match_indices("!`").any(opens_command) || body.contains("```!"),
        }
    }
}
