//! How a client reads a `SKILL.md`: whether it loads, and which fields it acts on.

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_parser::yaml::Kind;
use skillspec_parser::{Encoding, ProblemKind, Skill, Syntax, fields};

use crate::Harness;

/// The key under `metadata` that marks a facade, which is a generated skill that stands in the
/// listing for a whole domain of hidden skills. Its value is the domain's name.
pub const FACADE_KEY: &str = "skillspec-facade";

/// The frontmatter key that keeps the model from choosing a skill by itself.
pub(crate) const MANUAL: &str = "disable-model-invocation";

/// Whether a client loads a skill. The values are ordered from best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// It loads as its author meant.
    Loaded,
    /// It loads, with a description that is cut or not the author's.
    Misread,
    /// The client ignores it.
    Skipped,
}

/// One client's reading of one skill.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Loading {
    /// Whether the client loads the skill.
    pub outcome: Outcome,
    /// Why it is misread or skipped, as a clause: "it starts with a byte-order mark".
    pub reason: Option<&'static str>,
    /// The name that the client lists.
    pub name: String,
    /// The description that the client lists, before any cap.
    pub description: String,
}

impl Loading {
    /// Whether the skill is available in the client, even if it is misread.
    pub fn loads(&self) -> bool {
        self.outcome != Outcome::Skipped
    }
}

skillspec_parser::labelled_enum! {
    /// An irregularity in a skill's file that at least one client mishandles.
    #[derive(Debug, Clone, Copy, PartialEq, Eq)]
    pub(crate) enum Quirk {
        FileName = "the file is not named exactly `SKILL.md`",
        Utf16 = "it is saved as UTF-16",
        LegacyEncoding = "it is not saved as UTF-8",
        ByteOrderMark = "it starts with a byte-order mark",
        NoFrontmatter = "it has no frontmatter",
        Toml = "its frontmatter is TOML",
        NotAtStart = "its frontmatter does not start on the first line",
        Unclosed = "its frontmatter has no closing `---`",
        ColonOnContinuation = "a value that runs over several lines needs quotes",
        UnterminatedQuote = "a quote in its frontmatter is never closed",
        InvalidYaml = "its frontmatter is not valid YAML",
        RepeatedKey = "its frontmatter repeats a key",
        NoDescription = "it has no description",
        DescriptionNotText = "its description is not text",
        NoName = "it has no name",
        LongName = "its name is longer than 64 characters",
        CutByComment = "` #` cuts its unquoted description short",
        DashesInDescription = "`---` cuts its description short",
    }

    const fn reason;
}

impl Quirk {
    /// What follows from the specification, for a client that was not measured.
    pub(crate) fn by_specification(self) -> Outcome {
        match self {
            Self::ByteOrderMark | Self::LegacyEncoding | Self::RepeatedKey | Self::LongName => {
                Outcome::Loaded
            }
            Self::DashesInDescription => Outcome::Loaded,
            Self::CutByComment => Outcome::Misread,
            _ => Outcome::Skipped,
        }
    }
}

pub(crate) fn quirks(skill: &Skill) -> Vec<Quirk> {
    let frontmatter = skill.frontmatter();
    let description = frontmatter.get("description");
    let mut found = Vec::new();
    found.extend((!skill.path().ends_with("SKILL.md")).then_some(Quirk::FileName));
    found.extend(match skill.source().encoding() {
        Encoding::Utf8 => None,
        Encoding::Utf8Bom => Some(Quirk::ByteOrderMark),
        Encoding::Legacy { .. } => Some(Quirk::LegacyEncoding),
        _ => Some(Quirk::Utf16),
    });
    found.extend((frontmatter.syntax == Some(Syntax::Toml)).then_some(Quirk::Toml));
    found.extend(frontmatter.problems.iter().filter_map(|problem| match problem.kind {
        ProblemKind::NoFrontmatter => Some(Quirk::NoFrontmatter),
        ProblemKind::NotAtStart => Some(Quirk::NotAtStart),
        ProblemKind::Unclosed => Some(Quirk::Unclosed),
        ProblemKind::PaddedFence | ProblemKind::UnquotedValue { continuation: false } => None,
        ProblemKind::UnquotedValue { continuation: true } => Some(Quirk::ColonOnContinuation),
        ProblemKind::UnterminatedQuote => Some(Quirk::UnterminatedQuote),
        ProblemKind::RepeatedKey => Some(Quirk::RepeatedKey),
        ProblemKind::CutByComment => {
            let line = |offset| skill.source().line(offset);
            description
                .filter(|field| line(field.value.span.end) == line(problem.span.start))
                .map(|_| Quirk::CutByComment)
        }
        _ => Some(Quirk::InvalidYaml),
    }));
    found.extend(match (description.map(|field| field.value.kind()), skill.description()) {
        (Some(Kind::List | Kind::Map), _) => Some(Quirk::DescriptionNotText),
        (_, None | Some("")) => Some(Quirk::NoDescription),
        (_, Some(text)) => text.contains(" --- ").then_some(Quirk::DashesInDescription),
    });
    found.extend(match skill.declared_name() {
        None => Some(Quirk::NoName),
        Some(name) => (name.chars().count() > 64).then_some(Quirk::LongName),
    });
    found
}

impl Harness {
    /// How this client reads `skill`.
    pub fn load(self, skill: &Skill) -> Loading {
        self.load_with(skill, &quirks(skill))
    }

    pub(crate) fn load_with(self, skill: &Skill, quirks: &[Quirk]) -> Loading {
        let client = self.client();
        // The first quirk with the worst outcome is the cause; later ones often follow from it.
        let outcomes = quirks.iter().rev().map(|&quirk| (client.outcome(quirk), quirk));
        let worst = outcomes.max_by_key(|(outcome, _)| *outcome);
        let worst = worst.filter(|(outcome, _)| *outcome != Outcome::Loaded);
        Loading {
            outcome: worst.map_or(Outcome::Loaded, |(outcome, _)| outcome),
            reason: worst.map(|(_, quirk)| quirk.reason()),
            name: client.name(skill).to_owned(),
            description: client.description(skill, quirks),
        }
    }

    /// Whether it finds a skill whose `SKILL.md` is a link.
    pub fn follows_file_links(self) -> bool {
        self.client().facts().follows_file_links
    }

    /// The frontmatter keys that this client acts on.
    pub fn fields(self) -> &'static [&'static str] {
        self.client().facts().fields
    }

    /// Whether another client acts on this frontmatter key and this one is known not to.
    pub fn ignores(self, field: &str) -> bool {
        self.client().facts().fields_are_known
            && !self.fields().contains(&field)
            && Self::ALL.iter().any(|other| other.fields().contains(&field))
    }

    /// The version whose behaviour was measured; `None` if it is taken from documentation.
    pub fn measured(self) -> Option<&'static str> {
        self.client().facts().measured
    }

    /// The most characters of a description that the client lists by default.
    pub fn description_cap(self) -> Option<usize> {
        self.default_limits().description_cap
    }
}

/// Whether the specification or any client gives this frontmatter key a meaning.
pub fn is_known_field(key: &str) -> bool {
    fields::known(key).is_some()
}

/// Whether the file has none of the irregularities that some client mishandles.
pub fn loads_everywhere(skill: &Skill) -> bool {
    quirks(skill).is_empty()
}

/// Whether `library compile` generated this skill.
pub fn is_facade(skill: &Skill) -> bool {
    skill.frontmatter().get("metadata").is_some_and(|field| field.value.get(FACADE_KEY).is_some())
}

/// Whether the skill does more when its client activates it than when its file is read.
pub fn needs_activation(skill: &Skill) -> bool {
    let frontmatter = skill.frontmatter();
    let runs_command = |body: &str| {
        body.match_indices("!`").any(|(at, _)| {
            let rest = body[at + 2..].lines().next().unwrap_or_default();
            body[..at].chars().next_back().is_none_or(char::is_whitespace)
                && rest.find('`').is_some_and(|end| end > 0)
        })
    };
    frontmatter.text("context") == Some("fork")
        || frontmatter.text("model").is_some_and(|model| model != "inherit")
        || ["hooks", "disallowed-tools"].iter().any(|key| frontmatter.get(key).is_some())
        || runs_command(skill.body())
        || skill.body().contains("\n```!")
}

#[cfg(test)]
mod tests {
    use skillspec_parser::Source;

    use super::*;

    /// The first letter of the outcome in Claude Code, Codex, Gemini CLI and OpenCode.
    fn outcomes(text: &str) -> String {
        let skill = Skill::parse("a/SKILL.md".into(), Source::decode(text.into()));
        Harness::ALL[..4]
            .iter()
            .map(|harness| format!("{:?}", harness.load(&skill).outcome).remove(0))
            .collect()
    }

    #[test]
    fn outcomes_match_the_measured_clients() {
        let long_name = format!("---\nname: {}\ndescription: d\n---\n", "n".repeat(65));
        for (text, expected) in [
            ("---\r\nname: a\r\ndescription: Use when: asked\r\nextra: 1\r\n---\r\n", "LLLL"),
            ("\u{feff}---\nname: a\ndescription: d\n---\n", "LSLL"),
            ("---\nname: a\ndescription: one\n  two: three\n---\n", "MSLS"),
            ("---\nname: a\ndescription: \"open\n---\n", "MSMS"),
            ("\n---\nname: a\ndescription: d\n---\n", "MSSS"),
            ("---\nname: a\ndescription: d\n", "MSSS"),
            ("---\nname: a\n---\nBody\n", "MSSS"),
            ("Body\n", "MSSS"),
            ("---\ndescription: d\n---\n", "LLSS"),
            (&long_name, "LSLL"),
            ("---\nname: a\ndescription: d\ndescription: e\n---\n", "LSLS"),
            ("---\nname: a\ndescription: Fixes issue #1 fast\n---\n", "MMMM"),
            ("---\nname: a\ndescription: one --- two\n---\n", "MLLL"),
            ("---\nname: a\ndescription: [one, two]\n---\n", "MSMS"),
        ] {
            assert_eq!(outcomes(text), expected, "{text:?}");
        }
    }

    #[test]
    fn only_fields_that_some_client_acts_on_are_ignored() {
        assert!(Harness::Codex.ignores("model"));
        assert!(!Harness::Claude.ignores("model"));
        assert!(!Harness::Codex.ignores("license"));
        assert!(!Harness::Amp.ignores("model"));
    }
}
