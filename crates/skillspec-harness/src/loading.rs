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

/// The longest description that the specification allows.
pub(crate) const MAX_DESCRIPTION_CHARS: usize = 1024;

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
        UnquotedColon = "a value with `: ` in it needs quotes",
        UnquotedSymbol = "a value that starts with a symbol needs quotes",
        LongDescription = "its description is longer than 1,024 characters",
        NameNotText = "its name is not text",
        SymbolInName = "its name has a character other than ASCII letters, digits, spaces and `-_.:`, or starts with a symbol",
        FlagNotBoolean = "`user-invocable` or `disable-model-invocation` is not a plain `true` or `false`",
        HintNotText = "its `argument-hint` is not text",
        ToolsAsMap = "its `allowed-tools` is a map",
    }

    const fn reason;
}

impl Quirk {
    /// Whether most clients load a file with this quirk as its author meant.
    pub(crate) fn is_minor(self) -> bool {
        use Quirk::*;
        let of_values = matches!(self, LongDescription | FlagNotBoolean | HintNotText | ToolsAsMap);
        of_values || matches!(self, UnquotedColon | UnquotedSymbol | NameNotText | SymbolInName)
    }

    /// What follows from the specification, for a client that was not measured.
    pub(crate) fn by_specification(self) -> Outcome {
        match self {
            Self::ByteOrderMark | Self::LegacyEncoding | Self::RepeatedKey | Self::LongName => {
                Outcome::Loaded
            }
            Self::DashesInDescription => Outcome::Loaded,
            Self::CutByComment => Outcome::Misread,
            _ if self.is_minor() => Outcome::Loaded,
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
        ProblemKind::PaddedFence => None,
        ProblemKind::UnquotedValue { continuation: false } => {
            let value = skill.source().slice(problem.span);
            let is_plain = value.contains(':') && !value.starts_with(['"', '\'', '[', '{']);
            Some(if is_plain { Quirk::UnquotedColon } else { Quirk::UnquotedSymbol })
        }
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
    found.extend(value_quirks(skill));
    found
}

/// The values that a strict client refuses, though they are valid YAML.
fn value_quirks(skill: &Skill) -> impl Iterator<Item = Quirk> {
    let kind = |key| {
        skill
            .frontmatter()
            .get(key)
            .map(|field| field.value.kind())
            .filter(|kind| *kind != Kind::Null)
    };
    let is_not_text = |key| kind(key).is_some_and(|kind| kind != Kind::Text);
    let is_not_flag = |key| kind(key).is_some_and(|kind| !matches!(kind, Kind::Bool(_)));
    let has_symbol = |name: &str| {
        !name.starts_with(|c: char| c.is_ascii_alphanumeric())
            || name.contains(|c: char| !c.is_ascii_alphanumeric() && !"-_.: ".contains(c))
    };
    let is_long = |text: &str| {
        text.len() > MAX_DESCRIPTION_CHARS && text.encode_utf16().count() > MAX_DESCRIPTION_CHARS
    };
    let all = [
        (skill.description().is_some_and(is_long), Quirk::LongDescription),
        (is_not_text("name"), Quirk::NameNotText),
        (skill.declared_name().is_some_and(has_symbol), Quirk::SymbolInName),
        (is_not_flag("user-invocable") || is_not_flag(MANUAL), Quirk::FlagNotBoolean),
        (is_not_text("argument-hint"), Quirk::HintNotText),
        (kind("allowed-tools") == Some(Kind::Map), Quirk::ToolsAsMap),
    ];
    all.into_iter().filter_map(|(applies, quirk)| applies.then_some(quirk))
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
    fn copilot_and_opencode_are_stricter_about_values() {
        let long = format!("name: a\ndescription: {}", "d".repeat(1025));
        for (yaml, expected) in [
            ("name: kit:a b\ndescription: d\nuser-invocable: false\nargument-hint:", [true, true]),
            ("description: d", [true, false]),
            ("name: a", [true, false]),
            ("name: a\ndescription: Use when: asked", [false, true]),
            ("name: a\ndescription: d\nargument-hint: [a, b]", [false, true]),
            ("name: a\ndescription: d\nargument-hint: [file] [opt]", [false, false]),
            ("name: a\ndescription: d\nuser-invocable: \"yes\"", [false, true]),
            ("name: a\ndescription: `a` does it", [false, false]),
            ("name: a/b\ndescription: d", [false, true]),
            ("name: 123\ndescription: d", [false, false]),
            (&long, [false, true]),
        ] {
            let text = format!("---\n{yaml}\n---\nBody\n");
            let skill = Skill::parse("a/SKILL.md".into(), Source::decode(text.into()));
            let loads = [Harness::Copilot, Harness::OpenCode].map(|one| one.load(&skill).loads());
            assert_eq!(loads, expected, "{yaml:?}");
            assert!(Harness::Claude.load(&skill).loads());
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
