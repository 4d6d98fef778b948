//! A skill as an agent gets it from `load`, where no client does the activating.

mod restriction;
mod substitute;

use skillspec_parser::Skill;

pub use restriction::{denying_rule, loads_in};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Activation {
    /// With arguments and variables filled in.
    pub body: String,
    pub allowed_tools: Vec<String>,
    pub disallowed_tools: Vec<String>,
    pub model: Option<String>,
    pub context: Option<String>,
    /// The body holds `` !`command` ``, which a client would have run. It stands as written.
    pub has_commands: bool,
}

impl Activation {
    /// `variables` gives the value of each `${NAME}` to fill in.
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
