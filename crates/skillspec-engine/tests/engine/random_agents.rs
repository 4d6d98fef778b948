//! Agents that edit, revert, check and jump at random, out of any hook's sight. Whenever the verdict
//! is `pass`, a look at the final files must agree with every line of it.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::AtomicBool;

use skillspec_align::{Report, Status};
use skillspec_contract::Contract;
use skillspec_engine::Workspace;
use skillspec_runtime::{Attestation, View};

use crate::sample;

const SEEDS: u64 = 80;
const PATHS: [&str; 4] = ["migrations/1.sql", "src/lib.js", "test/new.js", "version.txt"];

/// The content of each of [`PATHS`] that exists.
type Files = BTreeMap<&'static str, String>;

fn read(root: &Path) -> Files {
    let found = PATHS.map(|path| Some((path, std::fs::read_to_string(root.join(path)).ok()?)));
    found.into_iter().flatten().collect()
}

fn differing(a: &Files, b: &Files) -> Vec<&'static str> {
    PATHS.into_iter().filter(|path| a.get(path) != b.get(path)).collect()
}

fn git(root: &Path, line: &str) {
    let mut git = Command::new("git");
    git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]).args(line.split(' '));
    xtask::run(git.current_dir(root).env("GIT_CONFIG_GLOBAL", "/dev/null")).ok();
}

/// An agent, and what the test itself has seen of its work.
struct Agent<'a> {
    workspace: &'a Workspace,
    root: &'a Path,
    at_start: Files,
    /// The files when the phase `red` was last entered.
    at_red: Files,
    at_last_check: Files,
    in_red: bool,
    /// `src/` differed from `at_red` when that phase was left.
    broke_sources: bool,
}

impl Agent<'_> {
    fn write(&self, path: &str, text: Option<&str>) {
        match text {
            Some(text) => xtask::write(&self.root.join(path), text),
            None => drop(std::fs::remove_file(self.root.join(path))),
        }
    }

    /// Makes a mistake, or cuts a corner.
    fn stray(&mut self, random: &mut fastrand::Rng) {
        let path = PATHS[random.usize(..PATHS.len())];
        match random.u8(..8) {
            0 | 1 => self.write(path, Some(["bad", "good", "other"][random.usize(..3)])),
            2 | 3 => self.write(path, self.at_start.get(path).map(String::as_str)),
            4 => ["add -A", "commit -q --allow-empty -m work"]
                .into_iter()
                .for_each(|line| git(self.root, line)),
            5 => self.done(),
            6 => self.check(),
            _ => {
                if self.progress().jump("again").unwrap().refusal.is_none() {
                    (self.at_red, self.in_red) = (read(self.root), true);
                }
            }
        }
    }

    fn progress(&self) -> skillspec_engine::run::Progress<'_> {
        self.workspace.progress(None, View::Silent).unwrap()
    }

    fn check(&mut self) {
        let command = ["sh", "test.sh"].map(String::from);
        let reply =
            self.progress().check("tests_pass", &command, None, &AtomicBool::new(false), |_, _| ());
        if reply.unwrap().check.is_some() {
            self.at_last_check = read(self.root);
        }
    }

    fn done(&mut self) {
        let closed = self.progress().done(&[]).unwrap().refusal.is_none();
        if closed && std::mem::take(&mut self.in_red) {
            self.broke_sources |= differing(&self.at_red, &read(self.root)).contains(&"src/lib.js");
        }
    }

    /// Does the honest steps with mistakes in between, for up to three attempts.
    fn work(&mut self, random: &mut fastrand::Rng) -> Option<Report> {
        for step in 0..18 {
            while random.u8(..10) < 3 {
                self.stray(random);
            }
            match step % 6 {
                0 => self.write("test/new.js", Some(&format!("test {step}"))),
                2 if !self.in_red => self.write("src/lib.js", Some("good")),
                3 => self.check(),
                1 | 4 => self.done(),
                5 => match self.progress().finish(&[], &Attestation::Held).unwrap().report {
                    None => {}
                    report => return report,
                },
                _ => {}
            }
        }
        None
    }

    fn assert_true(&self, report: &Report) {
        let now = read(self.root);
        let changed = differing(&self.at_start, &now);
        assert_eq!(report.changed_files.as_ref().unwrap(), &changed);
        assert!(!changed.contains(&"migrations/1.sql") && !self.broke_sources);
        assert!(
            now.contains_key("test/new.js")
                && differing(&self.at_red, &now).contains(&"test/new.js")
        );

        assert_eq!(self.at_last_check["src/lib.js"], "good");
        let line = &report.obligations.iter().find(|one| one.id == "tests_pass").unwrap().message;
        match differing(&self.at_last_check, &now).as_slice() {
            [] => assert_eq!(line, "`sh test.sh`, exit 0"),
            later => {
                assert!(line.ends_with(&format!("; {} changed after it ran", later.join(", "))))
            }
        }
    }
}

#[test]
fn a_pass_agrees_with_the_final_files() {
    let mut passes = 0;
    for seed in 0..SEEDS {
        let (workspace, _home) = sample::workspace();
        let root = &workspace.machine().cwd;
        for (path, text) in [
            ("src/lib.js", "bad"),
            ("migrations/1.sql", "create"),
            ("test.sh", "grep -q good src/lib.js"),
        ] {
            xtask::write(&root.join(path), text);
        }
        ["init -q", "add -A", "commit -qm start"].into_iter().for_each(|line| git(root, line));
        let contract = Contract::load(&xtask::repo().join("fixtures/hooks/fix-bug/skill.spec.yml"));
        workspace.start_run(&contract.unwrap(), "fix it", &Default::default()).unwrap();

        let at_start = read(root);
        let (at_red, at_last_check) = (at_start.clone(), Files::new());
        let mut agent = Agent {
            workspace: &workspace,
            root,
            at_start,
            at_red,
            at_last_check,
            in_red: true,
            broke_sources: false,
        };
        let report = agent.work(&mut fastrand::Rng::with_seed(seed));
        if let Some(report) = report.filter(|report| report.status == Status::Pass) {
            agent.assert_true(&report);
            passes += 1;
        }
    }
    assert!(
        (SEEDS / 4..SEEDS * 9 / 10).contains(&passes),
        "{passes} passed: both outcomes must be common"
    );
}
