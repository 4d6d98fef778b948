//! Finding the skills below a folder.

use std::os::unix::fs::symlink;
use std::path::Path;

use skillspec_parser::{Bundle, WalkOptions, WalkProblemKind, walk};

fn found(root: &Path, confine: bool) -> (Vec<String>, Vec<WalkProblemKind>) {
    let walk = walk(root, &WalkOptions { confine });
    let inside = |path: &Path| path.strip_prefix(root).unwrap().display().to_string();
    (
        walk.skills.iter().map(|p| inside(p)).collect(),
        walk.problems.into_iter().map(|p| p.kind).collect(),
    )
}

#[test]
fn each_real_skill_is_found_once() {
    let folder = tempfile::tempdir().unwrap();
    let root = &folder.path().join("root");
    for path in [
        ".hidden/skills/a/skill.md",
        "z/b/SKILL.md",
        "z/b/assets/SKILL.md",
        "build/SKILL.md",
        "node_modules/c/SKILL.md",
        "dist/d/SKILL.md",
        "../outside/SKILL.md",
    ] {
        xtask::write(&root.join(path), "");
    }
    for (link, target) in [
        ("alias", "z/b"),
        ("gone", "nowhere"),
        ("loop", "."),
        ("other", "../outside"),
        ("z/b/self", "."),
    ] {
        symlink(target, root.join(link)).unwrap();
    }
    let (skills, problems) = found(root, false);
    assert_eq!(
        skills,
        [".hidden/skills/a/skill.md", "build/SKILL.md", "other/SKILL.md", "z/b/SKILL.md"]
    );
    assert_eq!(problems, [WalkProblemKind::DanglingLink, WalkProblemKind::LinkCycle]);

    let (skills, problems) = found(root, true);
    assert_eq!((skills.len(), problems.last()), (3, Some(&WalkProblemKind::LinkOutside)));

    let bundle = Bundle::list(&root.join("z/b"), None);
    assert!(bundle.file("assets/SKILL.md").is_some());
    assert_eq!(bundle.problems[0].kind, WalkProblemKind::LinkCycle);
}

#[test]
fn depth_is_limited() {
    let folder = tempfile::tempdir().unwrap();
    xtask::write(&folder.path().join("a/".repeat(40)).join("SKILL.md"), "");
    assert_eq!(found(folder.path(), false), (vec![], vec![WalkProblemKind::TooDeep]));
}
