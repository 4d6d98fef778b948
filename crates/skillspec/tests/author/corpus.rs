//! Importing and compiling a sample of the data set's skills, and its contracts. The benchmark
//! covers the whole corpus.

use std::fs;

use serde_json::Value;
use xtask::{corpus_skills, sandbox};

#[test]
#[ignore = "needs the data set"]
fn real_skills_import_and_compile_and_lose_no_line() {
    let shared = xtask::data_set();
    let sandbox = sandbox!();
    let skills: Vec<_> = corpus_skills(&shared).into_iter().step_by(15).collect();
    for (n, skill) in skills.iter().enumerate() {
        sandbox.copy(skill, &format!("library/{n}"));
    }
    sandbox.run(["import-skill", "library"]).ok();
    for target in ["claude", "codex", "markdown"] {
        sandbox.run(["compile", "library", "--target", target, "--out", target]).ok();
        sandbox.run(["compile", target, "--check"]).ok();
    }
    sandbox.run(["test", "claude"]).ok();
    for (n, skill) in skills.iter().enumerate() {
        let original = fs::read_to_string(skill.join("SKILL.md")).unwrap();
        assert_eq!(sandbox.read(&format!("codex/{n}/SKILL.prose.md")), original);
        let page =
            sandbox.run(["compile", &format!("library/{n}"), "--target", "markdown"]).ok().stdout;
        let body = original.lines().skip(1).skip_while(|line| *line != "---").skip(1);
        body.for_each(|line| assert!(page.contains(line.trim()), "{}: {line}", skill.display()));
    }
}

fn strings<'a>(value: &'a Value, found: &mut Vec<&'a str>) {
    match value {
        Value::String(text) => found.push(text),
        Value::Array(items) => items.iter().for_each(|item| strings(item, found)),
        Value::Object(fields) => {
            // The page paraphrases these fields, so their values do not appear in it.
            let spelled = fields.iter().filter(|(key, _)| {
                !["schema", "mode", "boundary", "default"].contains(&key.as_str())
            });
            spelled.for_each(|(_, value)| strings(value, found));
        }
        _ => {}
    }
}

#[test]
#[ignore = "needs the data set"]
fn markdown_holds_all_the_text_of_real_contracts() {
    let shared = xtask::data_set();
    let sandbox = sandbox!();
    let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<String>();
    let folders = fs::read_dir(shared.join("v0/specs")).unwrap().map(|entry| entry.unwrap().path());
    let folders: Vec<_> =
        folders.filter(|path| path.is_dir()).chain([shared.join("example")]).collect();
    assert_eq!(folders.len(), 12);
    for folder in folders {
        let spec = folder.to_str().unwrap();
        let page = letters(&sandbox.run(["compile", spec, "--target", "markdown"]).ok().stdout);
        let (contract, mut texts) =
            (skillspec_contract::Contract::load(&folder).unwrap().to_json(), Vec::new());
        strings(&contract, &mut texts);
        texts.iter().for_each(|text| assert!(page.contains(&letters(text)), "{spec}: {text}"));
        let out = folder.file_name().unwrap().to_str().unwrap();
        sandbox.run(["compile", spec, "--target", "codex-skill", "--out", out]).ok();
    }
    sandbox.run(["compile", ".", "--check"]).ok();
    let entries = walkdir::WalkDir::new(sandbox.project()).min_depth(3).into_iter();
    assert!(entries.flatten().all(|entry| entry.file_name() != "SKILL.md"));
}
