use std::path::Path;

use serde_json::json;

use super::assertion::Test;
use super::*;

fn skill(folder: &Path, name: &str) {
    xtask::write(
        &folder.join(SKILL_FILE),
        format!("---\nname: {name}\ndescription: Tidies.\n---\n"),
    );
}

/// The cases of a skill `tidy` with this `evals.json`, and its problems as `LINE: MESSAGE`.
fn read(content: impl AsRef<[u8]>) -> (Vec<Case>, Vec<String>) {
    let folder = tempfile::tempdir().unwrap();
    skill(folder.path(), "tidy");
    xtask::write(&folder.path().join("evals/evals.json"), content);
    let evals = Evals::find(&[folder.path().to_owned()]).unwrap();
    let problems =
        evals.problems.iter().map(|it| format!("{}: {}", it.line.unwrap_or(0), it.message));
    (evals.sets.iter().flat_map(|set| set.cases.clone()).collect(), problems.collect())
}

#[test]
fn each_shape_gives_the_same_case() {
    let new = json!({ "id": 7, "prompt": "tidy", "expected_output": "neat", "assertions": ["a"] });
    let old = json!({ "id": "7", "question": "tidy", "ground_truth": "neat", "expected_behavior": ["a"] });
    let other = json!({ "id": 7, "task": "tidy", "expected_output": "neat", "expectations": [{ "text": "a" }] });
    let shapes = [
        json!({ "skill_name": "tidy", "evals": [new] }),
        json!([old]),
        json!({ "skill": "tidy", "cases": [other] }),
        new,
    ];
    for shape in shapes {
        let (cases, problems) = read(shape.to_string());
        let [case] = &cases[..] else { panic!("{shape}: {problems:?}") };
        assert_eq!(
            (&*case.id, &*case.prompt, case.expected.as_deref()),
            ("7", "tidy", Some("neat"))
        );
        assert!(
            matches!(&case.assertions[..], [Assertion { test: Test::Prose, text, .. }] if text == "a")
        );
    }
    assert!(matches!(read("[]"), (cases, problems) if cases.is_empty() && problems.is_empty()));
}

#[test]
fn labels_say_whom_a_prompt_is_for() {
    let (cases, _) = read(
        r#"[{"prompt": "a"}, {"prompt": "a", "expected_skill": "tidy"},
        {"prompt": "a", "expected_skill": null}, {"prompt": "a", "expected_skill": "mail"},
        {"query": "a", "should_trigger": true}, {"prompt": "a", "expected_skill": "tidy", "should_trigger": false}]"#,
    );
    let labels: Vec<_> = cases.iter().map(|case| case.label.clone()).collect();
    let other = Label::Other("mail".to_owned());
    assert_eq!(
        labels,
        [Label::Unstated, Label::Own, Label::NotOwn, other, Label::Own, Label::NotOwn]
    );
    assert_eq!(cases.iter().filter(|case| case.is_only_trigger).count(), 1);
}

#[test]
fn files_read_alike_however_they_were_saved() {
    let text = "[\r\n{\"prompt\": \"räum auf\"},\r\n{}]";
    let utf16: Vec<_> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.into(), format!("\u{feff}{text}").into_bytes(), utf16] {
        let (cases, problems) = read(bytes);
        assert_eq!(cases[0].prompt, "räum auf");
        assert_eq!(problems, ["3: this case has no `prompt` with text in it"]);
    }
}

#[test]
fn a_fault_is_placed_and_the_cases_before_it_are_kept() {
    let deep = format!("{{\"prompt\": {}{}}}]}}", "[".repeat(5000), "]".repeat(5000));
    for (rest, expected) in [
        ("{\"prompt\": \"b", "2: the file is cut off here"),
        ("{“prompt”: 1}]}", "2: JSON needs straight double quotes"),
        ("// more\n]}", "2: JSON has no comments"),
        ("]}", "2: this is not JSON: trailing comma"),
        ("<<<<<<< HEAD\n", "2: a merge conflict was left here"),
        ("7]}", "2: this case has no `prompt`"),
        (&deep, "2: this case is nested too deeply"),
        (r#"{"prompt": "b", "should_trigger": "no"}]}"#, "2: `should_trigger` is true or false"),
        (r#"{"prompt": "b", "files": [1]}]}"#, "2: each of `files` is a path"),
    ] {
        let (cases, problems) = read(format!("{{\"evals\": [{{\"prompt\": \"a\"}},\n{rest}"));
        assert_eq!(cases.len(), 1, "{expected}");
        assert!(matches!(&problems[..], [one] if one.starts_with(expected)), "{problems:?}");
    }
    assert_eq!(read("").1, ["1: the file is empty"]);
    assert_eq!(read(vec![b' '; 17 << 20]).1, ["0: it is over the limit of 16 MiB"]);
    assert!(read(r#"{"evals": 3}"#).1[0].ends_with("expected a list of cases"));
}

#[test]
fn every_prefix_of_a_file_is_read_without_a_panic() {
    let text = r#"{"evals": [{"id": 1, "prompt": "é", "assertions": [{"type": "file_exists", "path": "a"}]}]}"#;
    for end in 0..text.len() {
        assert_eq!(read(&text.as_bytes()[..end]).1.len(), 1, "{end}");
    }
}

#[test]
fn an_unusable_assertion_leaves_its_case() {
    let assertions = json!([
        { "type": "contains_pattern", "pattern": "(" }, { "type": "file_exists", "path": "../a" },
        { "type": "file_exists" }, { "type": "new_kind" }, { "type": "new_kind", "text": "prose" },
    ]);
    let (cases, problems) = read(
        json!([{ "id": 1, "prompt": "a", "assertions": assertions }, { "id": 1, "prompt": "b" }])
            .to_string(),
    );
    let unusable = cases[0].assertions.iter().filter(|it| matches!(it.test, Test::Unusable(_)));
    assert_eq!((unusable.count(), problems.len(), &*cases[1].id), (4, 4, "1-2"));
}

#[test]
fn a_plugins_cases_are_about_the_skill_that_they_look_for() {
    let folder = tempfile::tempdir().unwrap();
    let write = |path, text: &str| xtask::write(&folder.path().join("kit/evals").join(path), text);
    for name in ["mail", "tidy"] {
        skill(&folder.path().join("kit/skills").join(name), name);
    }
    write("a/prompt.md", "---\nruns: 2\nmax_turns: 5\n---\nTidy up.\n");
    write(
        "a/graders/fired.md",
        "---\ntype: tool_used\ntool: Skill\ninput_match: '\"kit:tidy\"'\n---\n",
    );
    write("a/graders/tone.md", "---\ntype: llm\n---\nIt is polite.\n");
    write(
        "b/case.yaml",
        "execution: { prompt: Hello, timeout_seconds: 9 }\ncontext: { scaffold_script: s.sh }\ngraders:\n  - { type: tool_used, tool: Skill, input_match: mail, max: 0 }\n  - { type: regex }\n",
    );
    write("c/case.yaml", "name: c\nexecution: [\n");
    let evals = Evals::find(&[folder.path().to_owned()]).unwrap();
    let (set, [a, b]) = (&evals.sets[0], &evals.sets[0].cases[..]) else { panic!("{evals:?}") };
    assert_eq!(
        (&*a.prompt, &*set.name_for(a), &a.label, a.runs, a.max_turns),
        ("Tidy up.", "tidy", &Label::Own, Some(2), Some(5))
    );
    assert_eq!(
        a.assertions.iter().map(|it| (&*it.text, it.needs_skill)).collect::<Vec<_>>(),
        [("fired", true), ("It is polite.", false)]
    );
    assert_eq!(
        (&*set.name_for(b), &b.label, b.timeout_seconds, b.setup.is_some()),
        ("mail", &Label::NotOwn, Some(9), true)
    );
    assert!(
        evals.problems[0]
            .to_string()
            .ends_with("case.yaml:5: the grader `regex` cannot be used: it has no `pattern`")
    );
    assert!(evals.problems[1].file.ends_with("c/case.yaml") && evals.problems[1].line.is_some());
}
