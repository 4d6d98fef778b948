//! The eval group: the time of the offline trigger test.

use serde_json::{Value, json};

use super::measure::compare;
use super::{Bench, CORPUS};

const CASES: usize = 1_000;
const CASES_PER_SKILL: usize = 5;

/// The data set's prompts are dealt out to any skills, as only the time is of interest.
pub(super) fn run(bench: &Bench) {
    let sandbox = bench.sandbox();
    let library = sandbox.path("~/.claude/skills");
    xtask::write_library(&bench.shared, &library, CORPUS);
    let queries = std::fs::read_to_string(bench.shared.join("corpus/queries.jsonl"))
        .expect("read the prompts");
    let case = |line| json!({ "prompt": serde_json::from_str::<Value>(line).expect("a JSON line")["query"] });
    let cases: Vec<_> = queries.lines().cycle().take(CASES).map(case).collect();
    let skills = std::fs::read_dir(&library).expect("list the skills").flatten();
    let is_manual = |skill: &std::fs::DirEntry| {
        std::fs::read_to_string(skill.path().join("SKILL.md"))
            .is_ok_and(|it| it.contains("disable-model-invocation"))
    };
    for (skill, cases) in
        skills.filter(|skill| !is_manual(skill)).zip(cases.chunks(CASES_PER_SKILL))
    {
        xtask::write(&skill.path().join("evals/evals.json"), json!(cases).to_string());
    }
    let eval = || sandbox.command(["eval".as_ref(), "--json".as_ref(), library.as_os_str()]);
    assert_eq!(xtask::run(&mut eval()).ok().json()["triggers"]["cases"], CASES);

    let mut index = || sandbox.command(["index", "--force"]);
    let mut cold = || {
        let _ = std::fs::remove_dir_all(sandbox.path("~/cold"));
        let mut command = eval();
        command.env("SKILLSPEC_HOME", sandbox.path("~/cold"));
        command
    };
    let [warm, cold, index] = compare(5, [&mut || eval(), &mut cold, &mut index]);
    bench.ratio_at_most("1,000 trigger cases, over a full `index`", [warm, index], 2.0);
    bench.ratio_at_most("the same with no index yet", [cold, index], 2.0);
}
