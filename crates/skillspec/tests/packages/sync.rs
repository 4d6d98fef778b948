use super::*;

/// Runs a shell line in a colleague's clone, with a home that was empty.
fn colleague(sandbox: &Sandbox, line: &str) -> xtask::Output {
    let clone = "test -d ../clone || git clone -q . ../clone";
    sandbox.shell(&format!(
        "{clone}; mkdir -p ../other; export HOME=$PWD/../other; cd ../clone && {line}"
    ))
}

fn commit(sandbox: &Sandbox) {
    sandbox.shell("git add -A && git commit -qm c").ok();
}

#[test]
fn a_colleague_gets_the_same_bytes_however_the_source_has_moved_on() {
    let sandbox = project();
    sandbox
        .write("~/up/skills/sums/go.sh", "echo 1\r\n")
        .shell("chmod +x ~/up/skills/sums/go.sh")
        .ok();
    sandbox.write("~/up/.gitattributes", "* text eol=crlf\n");
    publish(&sandbox);
    run(&sandbox, "add URL --harness claude --harness codex", 0);
    commit(sandbox.write(".gitignore", ".claude\n.agents\n"));
    sandbox.write("~/up/skills/sums/rates.md", "Later.\n");
    publish(&sandbox);
    colleague(&sandbox, "skillspec list --check").exits(1);
    colleague(
        &sandbox,
        "skillspec sync --frozen && skillspec list --check && git diff --exit-code",
    )
    .ok();
    for root in [".claude", ".agents"] {
        assert_eq!(listing(&sandbox, &format!("../clone/{root}")), listing(&sandbox, root));
    }
    // With nothing to do, the source is not needed.
    colleague(&sandbox, "mv ../up ../away && skillspec sync --frozen").ok();
}

#[test]
fn a_pulled_lock_updates_and_removes_the_colleagues_copies() {
    let sandbox = project();
    ["old", "dear"].iter().for_each(|name| skill(&sandbox, &format!("~/up/skills/{name}"), BODY));
    publish(&sandbox);
    run(&sandbox, "add URL", 0);
    commit(sandbox.write(".gitignore", ".claude\n"));
    colleague(&sandbox, "skillspec sync && echo Mine. | tee -a .claude/skills/[sd]*/SKILL.md").ok();
    replace(&sandbox, "~/up/skills/sums/SKILL.md", "First line.", "Newer.");
    publish(&sandbox);
    run(&sandbox, "update", 0);
    run(&sandbox, "remove old dear", 0);
    commit(&sandbox);
    let listed = colleague(&sandbox, "git pull -q && skillspec list --json").ok().json();
    assert_eq!(each(&listed, "state"), "dear unmanaged, old unmanaged, sums missing");
    let synced = colleague(&sandbox, "skillspec sync --json").ok().json();
    assert_eq!(each(&synced, "status"), "dear edited, old removed, sums updated");
    let text = sandbox.read(&format!("../clone/{SUMS}"));
    assert!(text.contains("Newer.") && text.contains("Mine."), "{text}");
}

#[test]
fn committed_copies_are_left_to_git() {
    let sandbox = project();
    run(&sandbox, "add URL", 0);
    commit(&sandbox);
    colleague(&sandbox, "skillspec sync --frozen").ok();
    replace(&sandbox, "~/up/skills/sums/SKILL.md", "First line.", "Theirs.");
    publish(&sandbox);
    run(&sandbox, "update", 0);
    replace(&sandbox, SUMS, "Theirs.", "The team's.");
    commit(&sandbox);
    colleague(&sandbox, "git pull -q && skillspec sync && git diff --exit-code").ok();
}

#[test]
fn a_lost_file_comes_back_and_an_edit_stays_unless_forced() {
    let sandbox = project();
    sandbox.run(["sync", "--frozen"]).exits(2);
    run(&sandbox, "add URL", 0);
    sandbox.shell("rm .claude/skills/sums/rates.md").ok();
    assert_eq!(states(&sandbox), "sums edited");
    assert_eq!(statuses(&sandbox, "sync --frozen", 0), "sums installed");
    replace(&sandbox, ".claude/skills/sums/rates.md", "\n", "\r\n");
    sandbox.write(".claude/skills/sums/node_modules/x/index.js", "");
    assert_eq!(states(&sandbox), "sums clean");
    replace(&sandbox, SUMS, "First", "Our first");
    assert_eq!(statuses(&sandbox, "sync", 0), "sums edited");
    assert_eq!(statuses(&sandbox, "sync --frozen", 1), "sums edited");
    let backup = &run(&sandbox, "sync --frozen --force", 0)["skills"][0]["backups"][0];
    assert!(sandbox.read(&format!("{}/SKILL.md", backup.as_str().unwrap())).contains("Our first"));
    assert_eq!(states(&sandbox), "sums clean");
}

#[test]
fn other_bytes_than_the_pinned_ones_are_not_installed() {
    let sandbox = project();
    run(&sandbox, "add ../up", 0);
    sandbox.write("~/up/skills/sums/rates.md", "Other.\n").shell("rm -r .claude").ok();
    assert_eq!(statuses(&sandbox, "sync --frozen", 2), "sums failed");
    assert!(!sandbox.path(".claude").exists());
}

#[test]
fn the_users_own_limits_hold_for_a_lock_that_was_cloned() {
    let sandbox = project();
    sandbox.write("~/up/skills/sums/rates.md", "See https://bad.example.net/a.\n");
    publish(&sandbox);
    run(&sandbox, "add URL", 0);
    replace(&sandbox, "skillspec.lock", "\ncommit", "\naccepted = ['reach']\ncommit");
    sandbox.write("~/.skillspec/skillspec.toml", "[admit]\ndeny.hosts = ['*.example.net']\n");
    sandbox.shell("rm -r .claude").ok();
    assert_eq!(statuses(&sandbox, "sync", 1), "sums refused");
}
