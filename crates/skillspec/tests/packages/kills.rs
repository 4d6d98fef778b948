//! Kills that land inside the writes of `add` and `update`.

use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use super::*;

const STAGE: &str = ".claude/skills/.skillspec-tmp-packages";
const SKILLS: usize = 6;

#[test]
fn a_few_kills_lose_nothing() {
    kill_during_writes(4);
}

#[test]
#[ignore = "takes a minute"]
fn a_hundred_kills_lose_nothing() {
    kill_during_writes(50);
}

/// Kills each of the two commands `times` times.
fn kill_during_writes(times: usize) {
    let sandbox = project();
    let write_version = |last: &str| {
        for n in 0..SKILLS {
            skill(&sandbox, &format!("~/up/skills/s{n}"), &BODY.replace("Last line.", last));
            sandbox.write(&format!("~/up/skills/s{n}/notes/more.md"), last);
        }
    };
    write_version("Old.");
    let add = ["add", "../up", "--harness", "claude,codex"];
    kill_repeatedly(&sandbox, &add, times, |_| ());
    sandbox.shell("for f in .*/skills/s0/SKILL.md; do sed -i.bak s/First/Ours/ $f; done").ok();
    write_version("New.");
    kill_repeatedly(&sandbox, &["update"], times, |root| {
        assert!(sandbox.read(&format!("{root}/skills/s0/SKILL.md")).contains("Ours"));
    });
}

/// After each kill every skill is whole, `check` holds, and running the command again gives what an
/// undisturbed run does.
fn kill_repeatedly(sandbox: &Sandbox, args: &[&str], times: usize, check: impl Fn(&str)) {
    sandbox.shell("rm -rf ../before && cp -a . ../before").ok();
    let (mut child, began) = start_writing(sandbox, args);
    assert!(child.wait().unwrap().success());
    let (window, expected) = (began.elapsed(), outcome(sandbox));
    let (mut random, mut landed) = (fastrand::Rng::with_seed(7), 0);
    for _ in 0..times * 50 {
        sandbox
            .shell("rm -rf .claude .agents .skillspec skillspec.lock && cp -a ../before/. .")
            .ok();
        let (mut child, _) = start_writing(sandbox, args);
        std::thread::sleep(window.mul_f64(random.f64()));
        child.kill().and_then(|()| child.wait()).unwrap();
        landed += usize::from(sandbox.path(STAGE).exists());
        for root in [".claude", ".agents"] {
            check(root);
            let folders = (0..SKILLS).map(|n| format!("{root}/skills/s{n}"));
            for folder in folders.filter(|folder| sandbox.path(folder).exists()) {
                let version = sandbox.read(&format!("{folder}/notes/more.md"));
                assert!(sandbox.read(&format!("{folder}/SKILL.md")).contains(&version));
            }
        }
        sandbox.run(args).ok();
        assert_eq!(outcome(sandbox), expected);
        if landed == times {
            return;
        }
    }
    panic!("only {landed} kills landed inside the writes");
}

/// The project's files. The record is left out, as a second run takes the empty folders that the first
/// one made for the user's own.
fn outcome(sandbox: &Sandbox) -> Vec<String> {
    let files = listing(sandbox, ".");
    files.lines().filter(|line| !line.ends_with("installed.lock")).map(str::to_owned).collect()
}

/// Starts the command, and returns once it has begun to write or has ended.
fn start_writing(sandbox: &Sandbox, args: &[&str]) -> (Child, Instant) {
    let mut child =
        sandbox.command(args).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    while !sandbox.path(STAGE).exists() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_micros(100));
    }
    (child, Instant::now())
}

#[test]
fn what_a_kill_leaves_before_the_commit_is_cleared_by_the_next_command() {
    let sandbox = project();
    sandbox.run(["add", "../up", "--harness", "claude"]).ok();
    let expected = outcome(&sandbox);
    sandbox.write(".skillspec/.skillspec-tmp-pending-packages/.skillspec-tmp-abc", "");
    sandbox.run(["sync"]).ok();
    assert_eq!(outcome(&sandbox), expected);
}
