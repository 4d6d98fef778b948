//! Reading the frontmatter, valid or not.

use skillspec_parser::ProblemKind::{self, *};
use skillspec_parser::{Skill, Syntax};

use crate::skill;

fn problems(skill: &Skill) -> Vec<(ProblemKind, usize)> {
    let problems = &skill.frontmatter().problems;
    problems.iter().map(|p| (p.kind, skill.source().line(p.offset))).collect()
}

#[test]
fn a_fault_is_placed_and_the_fields_are_still_read() {
    let one_line = UnquotedValue { continuation: false };
    for (text, description, kind, line) in [
        ("---\nname: a\ndescription: Two: parts\n---\nBody", "Two: parts", one_line, 3),
        ("---\nname: a\ndescription: \"Say \"hi\"\"\n---\nBody", "Say \"hi\"", one_line, 3),
        (
            "---\nname: a\ndescription: One\n  two: three\n---\nBody",
            "One two: three",
            UnquotedValue { continuation: true },
            4,
        ),
        ("---\ndescription: \"Open\nname: a\n---\nBody", "Open", UnterminatedQuote, 2),
        ("---\nname: a\ndescription: D\nhint: [a] [b]\n---\nBody", "D", one_line, 4),
        ("---\nname: a\ndescription: C\ndescription: D\n---\nBody", "D", RepeatedKey, 4),
        ("---\nname: a\ndescription: For #team\n---\nBody", "For", CutByComment, 3),
        ("---\nname: a\ndescription: D\nmetadata:\n  a: 1\n b: 2\n---\nBody", "D", Invalid, 6),
        ("<!-- x -->\n---\nname: a\ndescription: D\n---\nBody", "D", NotAtStart, 1),
        ("--- \nname: a\ndescription: D\n---\nBody", "D", PaddedFence, 1),
        ("---\nname: a\ndescription: D\nBody", "D", Unclosed, 1),
    ] {
        let skill = skill(text);
        assert_eq!(problems(&skill), [(kind, line)], "{text}");
        assert_eq!(
            (skill.name(), skill.description(), skill.body()),
            ("a", Some(description), "Body")
        );
    }
}

#[test]
fn toml_reads_between_either_fence() {
    for fence in ["+++", "---"] {
        let skill = skill(format!(
            "{fence}\nname = \"a\"\npaths = [\"x\"]\nuser-invocable = false\n{fence}\nBody"
        ));
        let front = skill.frontmatter();
        assert_eq!((front.syntax, skill.name(), skill.body()), (Some(Syntax::Toml), "a", "Body"));
        assert_eq!(
            (front.list("paths"), front.flag("user-invocable")),
            (vec!["x".into()], Some(false))
        );
        assert_eq!(skill.source().slice(front.get("name").unwrap().value.span), "\"a\"");
    }
}

#[test]
fn a_file_without_frontmatter_is_all_body() {
    let skill = skill("\n---\nProse\n---\n");
    assert_eq!(problems(&skill), [(NoFrontmatter, 1)]);
    assert_eq!((skill.name(), skill.body()), ("folder", "\n---\nProse\n---\n"));
}

#[test]
fn tool_lists_split_outside_brackets() {
    let skill = skill("---\nallowed-tools: Read, Bash(git add *) Grep\n---\n");
    assert_eq!(skill.frontmatter().list("allowed-tools"), ["Read", "Bash(git add *)", "Grep"]);
}

#[test]
#[ignore = "needs the data set"]
fn the_corpus_reads_as_a_second_parser_reads_it() {
    let shared = xtask::data_set();
    for folder in xtask::corpus_skills(&shared) {
        let skill = Skill::read(&folder.join("SKILL.md")).unwrap();
        let content = skill.source().slice(skill.frontmatter().content);
        let theirs: serde_json::Value = serde_yaml::from_str(content).unwrap();
        let ours = skill.frontmatter().fields.iter().map(|f| (f.key.clone(), f.value.to_json()));
        assert_eq!(ours.collect::<serde_json::Value>(), theirs, "{}", folder.display());
    }
}
