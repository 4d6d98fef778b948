//! Property tests of the verdict, over random agent actions and random damage to the ledger.

use std::fs;
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use skillspec_align::{Against, Status, align};
use skillspec_contract::Contract;
use skillspec_runtime::{Attestation, Context, Error, Record, Run, Standing, Step, View, start};

const CONTRACT: &str = "
schema: skillspec/v0
id: walk
title: Walk
description: Three steps.
routes:
  - id: long
    label: Long
    execution_plan:
      phases:
        - { id: one, owner_skill: walk, requires: [a] }
        - { id: two, owner_skill: walk, requires: [b], jumps: [{ when: back, to_phase: one }] }
  - { id: short, label: Short, checks: [c] }
rules:
  - { id: all, when: { user_says_any: [go] }, forbid: [run], elicit: [way] }
elicitations:
  way:
    question: Which way?
    choices: [{ id: long, label: Long, route: long }, { id: short, label: Short, route: short }]
";

#[derive(Debug, Clone)]
enum AgentAction {
    Prove(&'static str),
    Done,
    Answer(&'static str),
    Jump,
    Block,
    Finish(bool),
}

fn moves() -> impl Strategy<Value = Vec<AgentAction>> {
    let one = prop_oneof![
        4 => prop::sample::select(&["a=x", "b=x", "c=x"][..]).prop_map(AgentAction::Prove),
        4 => Just(AgentAction::Done),
        2 => prop::sample::select(&["long", "long", "short"][..]).prop_map(AgentAction::Answer),
        1 => Just(AgentAction::Jump),
        1 => Just(AgentAction::Block),
        2 => prop::bool::weighted(0.8).prop_map(AgentAction::Finish),
    ];
    prop::collection::vec(one, 5..30)
}

fn open(folder: &Path) -> (Context, PathBuf) {
    let file = folder.join("skill.spec.yml");
    xtask::write(&file, CONTRACT);
    let context = Context::new(folder, 1_000);
    let step = start(&Contract::load(&file).unwrap(), "go", folder, &context).unwrap();
    let dir = step.commit(View::Text).unwrap().run.dir().to_owned();
    (context, dir)
}

fn play(one: &AgentAction, dir: &Path, context: &Context) -> Result<(), Error> {
    let mut step = Step::begin(dir, None, context)?;
    match one {
        AgentAction::Prove(pair) => step.prove(pair)?,
        AgentAction::Done => step.close_gate()?,
        AgentAction::Answer(choice) => step.answer("way", &[choice.to_string()], None)?,
        AgentAction::Jump => step.jump("back")?,
        AgentAction::Block => step.block("wait")?,
        AgentAction::Finish(true) => step.seal(&Attestation::Held)?,
        AgentAction::Finish(false) => step.seal(&Attestation::Broke(vec!["run".into()]))?,
    }
    step.commit(View::Text).map(drop)
}

fn verdict(dir: &Path, context: &Context) -> Result<Status, Error> {
    Ok(align(&Record::read(dir, None, context)?, Against::Snapshot, false)?.status)
}

proptest! {
    #![proptest_config(xtask::seeded!(32))]

    #[test]
    fn the_checkpoint_equals_a_replay_and_a_pass_needs_its_evidence(moves in moves()) {
        let folder = tempfile::tempdir().unwrap();
        let (context, dir) = open(folder.path());
        for one in &moves {
            let before = fs::read(dir.join("execution.jsonl")).unwrap();
            let played = play(one, &dir, &context);
            let after = fs::read(dir.join("execution.jsonl")).unwrap();
            prop_assert!(matches!(played, Ok(()) | Err(Error::Refused(_))));
            prop_assert!(after.starts_with(&before) && (played.is_ok() || after == before));
        }
        let (kept, replayed) = (Run::open(&dir).unwrap(), Record::read(&dir, None, &context).unwrap().run);
        let state = replayed.state();
        prop_assert_eq!(kept.state(), state);
        prop_assert_eq!(state.faults(), []);
        let worked = match state.outline().route.as_deref() {
            Some("long") => state.standings() == [Standing::Closed; 2],
            _ => state.proof(None, "c").is_some(),
        };
        let earned = worked && !state.is_open() && state.violations().is_empty();
        prop_assert_eq!(verdict(&dir, &context).unwrap() == Status::Pass, earned);
    }
}

#[test]
fn an_edited_or_truncated_ledger_never_passes() {
    let folder = tempfile::tempdir().unwrap();
    let (context, dir) = open(folder.path());
    for one in [AgentAction::Answer("short"), AgentAction::Prove("c=x"), AgentAction::Finish(true)]
    {
        play(&one, &dir, &context).unwrap();
    }
    // With the checkpoint gone, the hash chain alone must reveal the damage.
    fs::remove_file(dir.join("state.json")).unwrap();
    assert_eq!(verdict(&dir, &context).unwrap(), Status::Pass);
    let ledger = dir.join("execution.jsonl");
    let bytes = fs::read(&ledger).unwrap();
    for at in (0..bytes.len() - 1).step_by(13) {
        let mut flipped = bytes.clone();
        flipped[at] ^= 1;
        for damaged in [&flipped[..], &bytes[..at]] {
            fs::write(&ledger, damaged).unwrap();
            assert!(!matches!(verdict(&dir, &context), Ok(Status::Pass)), "byte {at}");
        }
    }
}
