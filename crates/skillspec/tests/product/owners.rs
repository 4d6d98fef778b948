//! Each shared idea has one owner, so that commands cannot disagree about it.

use std::fs;

use xtask::sandbox;

/// The source files whose code, comments and tests aside, holds one of `needles`.
fn files_with(needles: &[&str]) -> Vec<String> {
    let crates = xtask::repo().join("crates");
    let mut found = Vec::new();
    for entry in walkdir::WalkDir::new(&crates).sort_by_file_name() {
        let path = entry.unwrap().into_path();
        let name = skillspec_parser::files::slashed(path.strip_prefix(&crates).unwrap());
        let is_source = name.starts_with("skillspec") && name.contains("/src/");
        if is_source && name.ends_with(".rs") && !name.ends_with("tests.rs") {
            let text = fs::read_to_string(&path).unwrap();
            let code = text.lines().take_while(|line| !["mod tests {", "#[test]"].contains(line));
            let mut code = code.filter(|line| !line.trim_start().starts_with("//"));
            found.extend(code.any(|line| needles.iter().any(|n| line.contains(n))).then_some(name));
        }
    }
    found
}

fn within(files: Vec<String>, crates: &[&str]) -> Vec<String> {
    assert!(!files.is_empty(), "the search finds nothing anywhere");
    let is_within = |file: &String| crates.iter().any(|name| file.starts_with(&format!("{name}/")));
    files.into_iter().filter(is_within).collect()
}

#[test]
fn one_module_launches_git() {
    assert_eq!(files_with(&[r#"Command::new("git")"#]), ["skillspec-parser/src/git.rs"]);
}

#[test]
fn one_module_reaches_the_state_of_an_agent_session() {
    let ways = ["Session::read(", "hook.answer_with(", "enforce::watch(", "enforce::last_event("];
    assert_eq!(files_with(&ways), ["skillspec-engine/src/session.rs"]);
}

#[test]
fn neither_the_binary_nor_the_engine_names_a_client() {
    let names = skillspec_harness::Harness::ALL.iter().map(|client| format!("::{client:?}"));
    let names: Vec<_> = names.collect();
    let naming = files_with(&names.iter().map(String::as_str).collect::<Vec<_>>());
    assert_eq!(within(naming, &["skillspec", "skillspec-engine"]), [""; 0]);
}

#[test]
fn runtime_and_contract_spell_out_no_command_line() {
    let lines = skillspec_parser::commands::ALL.iter().map(ToString::to_string).collect::<Vec<_>>();
    let spelling = files_with(&lines.iter().map(String::as_str).collect::<Vec<_>>());
    assert_eq!(within(spelling, &["skillspec-runtime", "skillspec-contract"]), [""; 0]);
}

#[test]
fn outside_git_a_skill_is_loaded_from_where_it_was_installed() {
    let sandbox = sandbox!();
    sandbox.write(".skillspec/.gitignore", "*\n");
    sandbox.write("sub/b/SKILL.md", "---\nname: b\ndescription: Sorts the mail.\n---\nSort it.\n");
    sandbox.shell("cd sub && skillspec install skill b --harness claude && rm -r b").ok();
    assert!(sandbox.path(".claude/skills/b/SKILL.md").exists());
    assert!(sandbox.shell("cd sub && skillspec load b").ok().stdout.contains("Sort it."));
    let budget = sandbox.shell("cd sub && skillspec budget --json").ok().json();
    assert_eq!(budget["clients"][0]["skills"][0]["name"], "b");
}
