//! Admitting a skill that is installed already.

use super::*;

const INSTALLED: &str = "~/.claude/skills/notes";

#[test]
fn installing_again_repairs_a_lost_file_and_tells_of_edits() {
    let sandbox = sandbox!();
    skill(&sandbox, "notes", NOTES, "1. Read the log.");
    sandbox.write("notes/style.md", "Short.").write("notes/LICENSE", APACHE);
    let install = || admit(&sandbox, &["notes", "--install"], 0);
    install();
    std::fs::remove_file(sandbox.path(&format!("{INSTALLED}/style.md"))).unwrap();
    assert_eq!(install()["update"]["added"], json!(["style.md"]));

    sandbox.write(&format!("{INSTALLED}/style.md"), "Ours.");
    assert_eq!(concerns(&install()), ["edited"]);
    assert_eq!(sandbox.read(&format!("{INSTALLED}/style.md")), "Ours.");
    skill(&sandbox, "notes", NOTES, "1. Read the whole log.");
    let replaced = install();
    assert_eq!(concerns(&replaced), ["edited"]);
    assert_eq!(
        sandbox.read(&format!("{}/style.md", replaced["backup"].as_str().unwrap())),
        "Ours."
    );
}
