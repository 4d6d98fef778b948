//! The contract pages show the fixtures and their commands' output as they are.

use std::fs;

fn read(path: &str) -> String {
    fs::read_to_string(xtask::repo().join(path)).unwrap()
}

/// `page` with what each `$ ` line prints now.
#[cfg(unix)]
fn with_fresh_output(page: &str) -> String {
    let sandbox = crate::project();
    let (mut fresh, mut in_console) = (String::new(), false);
    for line in page.lines() {
        if line.starts_with("```") {
            in_console = line == "```console";
        } else if in_console && !line.starts_with("$ ") {
            continue;
        }
        fresh += &format!("{line}\n");
        // The sandbox starts in the folder that the pages change to.
        if let Some(command) = line.strip_prefix("$ ").filter(|c| *c != "cd fixtures/contracts") {
            fresh += &sandbox.shell(&format!("exec 2>&1; {command}")).ok().stdout;
        }
    }
    fresh
}

#[test]
#[cfg(unix)]
fn generated_contract_pages() {
    for page in ["docs/reference/contract-example.md", "docs/reference/contracts.md"] {
        xtask::assert_generated(page, &with_fresh_output(&read(page)));
    }
}

#[test]
fn the_pages_quote_the_fixtures() {
    for (page, fixture) in [("contract-example", "deploy"), ("contracts", "deploy-hotfix")] {
        let contract = read(&format!("fixtures/contracts/{fixture}/skill.spec.yml"));
        assert!(read(&format!("docs/reference/{page}.md")).contains(&contract), "{page}");
    }
}
