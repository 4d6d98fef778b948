//! The review group: how fast, and in how much memory, transcripts are graded.

use std::fs::File;
use std::io::Write;

use serde_json::json;
use xtask::Sandbox;
use xtask::transcript::Transcript;

use super::Bench;
use super::measure::once;

const BYTES: usize = 1_000_000_000;
const COMMANDS: [&str; 6] = [
    "git status --short",
    "cd src && rg -n 'name_N' . | head -n 40",
    "npm test -- test/N.test.js 2>&1 | tail -n 30",
    "sed -n '1,Np' src/lib.js",
    "npm test",
    "git add -A && git commit -m 'Fix N'",
];

pub(super) fn run(bench: &Bench) {
    for (what, sessions) in [("1 GB in 1,000 sessions", 1_000), ("1 GB in one session", 1)] {
        let sandbox = &bench.sandbox();
        sandbox.write("AGENTS.md", instructions(bench)).write(".git/HEAD", "");
        (0..sessions).for_each(|number| write_session(sandbox, number, BYTES / sessions));
        let review = sandbox.run(["trace", "review", "--json"]).json();
        assert_eq!(review["summary"]["transcripts"], sessions);
        let rules = review["rules"].as_array().expect("rules").len();
        let cost = once(sandbox.command(["trace", "review", "--json"]));
        bench.at_least(
            &format!("`trace review` of {what}, MB/s"),
            BYTES as f64 / 1e3 / cost.ms,
            100.0,
            format!("{cost}, {rules} rules"),
        );
        bench.at_most("its peak memory, MB", cost.peak_mb, 100.0, "");
    }
}

/// The longest of the data set's instruction files, with a check and a forbid that the sessions meet.
fn instructions(bench: &Bench) -> String {
    let files =
        walkdir::WalkDir::new(bench.shared.join("corpus/instructions")).into_iter().flatten();
    let files = files.filter(|file| file.path().to_string_lossy().ends_with(".md.txt"));
    let longest =
        files.filter_map(|file| std::fs::read_to_string(file.path()).ok()).max_by_key(String::len);
    longest.expect("an instruction file")
        + "\n\n# More\n\nRun `npm test` before committing.\n\nNever run `git push`.\n"
}

/// Writes a made-up session of commands, reads and edits, whose results have 0 to 8 kB of source text.
fn write_session(sandbox: &Sandbox, number: usize, bytes: usize) {
    let (mut random, source) =
        (fastrand::Rng::with_seed(number as u64), include_str!("enforce.rs"));
    let mut transcript = Transcript::new(&format!("session-{number}"), &sandbox.project());
    let (mut file, mut written) =
        (File::create(transcript.save(&sandbox.home())).expect("create a transcript"), 0);
    while written < bytes {
        let (result, n) =
            (&source[..source.floor_char_boundary(random.usize(..8_000))], random.u32(1..100_000));
        match random.usize(..12) {
            0 => transcript.prompt(&format!("fix bug {n}")),
            1 | 2 => transcript.edit(&format!("src/{n}.js")),
            3..6 => transcript.call(
                "Read",
                json!({ "file_path": sandbox.path(&format!("src/{n}.js")) }),
                result,
                false,
            ),
            at => transcript.call(
                "Bash",
                json!({ "command": COMMANDS[at - 6].replace('N', &n.to_string()) }),
                result,
                false,
            ),
        };
        written += transcript.text.len();
        file.write_all(std::mem::take(&mut transcript.text).as_bytes())
            .expect("write a transcript");
    }
}
