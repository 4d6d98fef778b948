//! `--fix` and `--diff`.

use xtask::sandbox;

use crate::doctor;
#[cfg(unix)]
use crate::{faults, git, project, skill};

#[cfg(unix)]
#[test]
fn the_diff_is_the_patch_that_fix_applies() {
    let (fixed, patched) = (project(), project());
    for sandbox in [&fixed, &patched] {
        sandbox.write(
            "skills/win/SKILL.md",
            "---\r\nname: win\r\ndescription: Sorts: seeds\r\n---\r\nEnd",
        );
        git(sandbox, "init -q");
        git(sandbox, "add .");
    }
    let preview = doctor(&patched, "skills --diff --fix").ok();
    assert_eq!(git(&patched, "diff"), "");
    insta::assert_snapshot!("diff", preview);
    patched.write("../fix.patch", preview.stdout);
    git(&patched, "apply ../fix.patch");

    let report = doctor(&fixed, "skills --fix --json").ok().json();
    assert_eq!(report["summary"]["fixable"], 0);
    assert_eq!(git(&fixed, "diff"), git(&patched, "diff"));
    assert_eq!(doctor(&fixed, "skills --fix").ok().stderr, "");
}

#[test]
fn a_fix_changes_no_other_byte() {
    let sandbox = sandbox!();
    let text = |value| {
        format!("---\r\nname:   a \ndescription: {value}\r\n# note\n---\r\n\tBody  \n\nEnd")
    };
    sandbox.write("a/SKILL.md", format!("\u{feff}{}", text("Sorts: seeds")));
    doctor(&sandbox, "--fix").ok();
    assert_eq!(sandbox.read("a/SKILL.md"), text("\"Sorts: seeds\""));
}

#[cfg(unix)]
#[test]
fn a_file_behind_a_link_out_of_the_target_is_left_alone() {
    let sandbox = sandbox!();
    let marked = format!("\u{feff}{}", skill("a", ""));
    sandbox.write("elsewhere.md", &marked).write("a/LICENSE", "Terms.");
    std::os::unix::fs::symlink("../elsewhere.md", sandbox.path("a/SKILL.md")).unwrap();
    assert!(faults(&sandbox, "a --fix").contains(&"SKILL.md byte-order-mark".to_owned()));
    assert_eq!(sandbox.read("elsewhere.md"), marked);
}
