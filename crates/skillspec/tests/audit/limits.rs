//! Input past a limit is refused, and the rest is still audited.

use xtask::sandbox;

use crate::{doctor, faults, skill};

#[test]
fn each_limit_is_a_finding_and_stops_nothing() {
    let sandbox = sandbox!();
    let aliases =
        (1..12).map(|n| format!("k{n}: &k{n} [{}]\n", format!("*k{}, ", n - 1).repeat(9)));
    sandbox
        .write("aliases/SKILL.md", format!("---\nk0: &k0 x\n{}---\n", aliases.collect::<String>()));
    sandbox.write("nesting/SKILL.md", format!("---\nmetadata: {}\n---\n", "[".repeat(100_000)));
    sandbox.write("size/SKILL.md", "x".repeat((2 << 20) + 1));
    sandbox.write(&format!("{}SKILL.md", "d/".repeat(40)), skill("d", ""));
    sandbox.write("sound/SKILL.md", skill("other", ""));
    let expected = [
        &format!("{}d unreadable", "d/".repeat(32)),
        "aliases/SKILL.md unreadable",
        "nesting/SKILL.md unreadable",
        "size/SKILL.md unreadable",
        "sound/SKILL.md name-mismatch",
    ];
    assert_eq!(faults(&sandbox, ""), expected);
}

#[cfg(unix)]
#[test]
fn a_pipe_is_not_opened() {
    let sandbox = sandbox!();
    sandbox.shell("mkdir a && mkfifo a/SKILL.md").ok();
    assert_eq!(faults(&sandbox, ""), ["a/SKILL.md unreadable"]);
}

#[test]
fn a_flood_of_one_fault_is_cut_short() {
    let sandbox = sandbox!();
    let links: String = (0..500).map(|n| format!("[a](n{n}.md) ")).collect();
    sandbox.write("a/SKILL.md", skill("a", &links));
    let output = doctor(&sandbox, "--rule reference-missing").ok().stdout;
    assert!(
        output.contains("450 more are not listed") && output.contains("a: 50 errors"),
        "{output}"
    );
    assert!(output.lines().all(|line| line.len() < 300));
}
