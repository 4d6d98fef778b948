//! One fuzz target for each parser, chosen by `SKILLSPEC_FUZZ`. Each feeds the result to the
//! code that consumes it, and none may panic or hang.

#![no_main]

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use skillspec_align::{Against, align};
use skillspec_contract::author::draft::{Draft, Kind, Prose};
use skillspec_contract::author::guard::review;
use skillspec_contract::boundary::{Call, Place, Policy};
use skillspec_contract::{Contract, check_text, run_tests};
use skillspec_harness::hooks::Event;
use skillspec_harness::{Harness, Machine, sessions, transcripts};
use skillspec_packages::foreign;
use skillspec_packages::lock::Lock;
use skillspec_parser::{Skill, Source, tokens};
use skillspec_runtime::receipt::Receipt;
use skillspec_runtime::{Context, Record};
use tempfile::TempDir;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| TARGET(bytes));

static TARGET: LazyLock<fn(&[u8])> =
    LazyLock::new(|| match std::env::var("SKILLSPEC_FUZZ").as_deref() {
        Ok("frontmatter") => frontmatter,
        Ok("contract") => contract,
        Ok("shell") => shell,
        Ok("powershell") => powershell,
        Ok("cmd") => cmd,
        Ok("ledger") => ledger,
        Ok("hook") => hook,
        Ok("transcript") => transcript,
        Ok("session") => session,
        Ok("lock") => lock,
        Ok("evals") => evals,
        Ok("proposals") => proposals,
        Ok("receipt") => receipt,
        Ok("audit") => audit,
        other => panic!("SKILLSPEC_FUZZ names no target: {other:?}"),
    });

static SCRATCH: LazyLock<TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

fn frontmatter(bytes: &[u8]) {
    let skill = Skill::parse("skill/SKILL.md".into(), Source::decode(bytes.to_vec()));
    let (frontmatter, outline) = (skill.frontmatter(), skill.outline());
    let spans = (frontmatter.problems.iter().map(|problem| problem.span))
        .chain(frontmatter.fields.iter().map(|field| field.value.span))
        .chain(outline.links.iter().map(|link| link.span))
        .chain(skill.obligations().iter().map(|obligation| obligation.span));
    for span in spans {
        assert!(skill.source().text().get(span.range()).is_some(), "{span:?} is not in the text");
    }
    tokens::estimate(skill.body());
    for harness in Harness::ALL {
        harness.load(&skill);
    }
}

fn contract(bytes: &[u8]) {
    let source = Source::decode(bytes.to_vec());
    let checked = check_text(source.text(), &SCRATCH.path().join("skill.spec.yml"));
    if let Some(contract) = checked.contract {
        run_tests(&contract);
    }
}

fn shell(bytes: &[u8]) {
    static POLICY: LazyLock<Policy> = LazyLock::new(|| {
        let contract = Contract::parse(include_str!("guarded.yml"), Path::new("guarded.yml"));
        let contract = contract.unwrap();
        Policy::new(&contract, &contract.decide("any"), None)
    });
    let line = String::from_utf8_lossy(bytes).into_owned();
    POLICY.judge(&Call::Run(line), &Place::default());
}

fn powershell(bytes: &[u8]) {
    inside("pwsh -Command", bytes);
}

fn cmd(bytes: &[u8]) {
    inside("cmd /c", bytes);
}

/// Judges `script` as the one quoted argument of `launcher`.
fn inside(launcher: &str, script: &[u8]) {
    let quoted = String::from_utf8_lossy(script).replace('\'', r"'\''");
    shell(format!("{launcher} '{quoted}'").as_bytes());
}

fn ledger(bytes: &[u8]) {
    let run = SCRATCH.path();
    fs::write(run.join("execution.jsonl"), bytes).unwrap();
    if let Ok(record) = Record::read(run, None, &Context::new(run, 0)) {
        let _ = align(&record, Against::Snapshot, false);
    }
}

fn hook(bytes: &[u8]) {
    for &client in Harness::ALL {
        Event::parse(client, bytes);
    }
}

fn transcript(bytes: &[u8]) {
    let home = SCRATCH.path();
    for folder in [".claude/projects", ".codex/sessions"] {
        fs::create_dir_all(home.join(folder)).unwrap();
        fs::write(home.join(folder).join("s.jsonl"), bytes).unwrap();
    }
    let machine = Machine { home: Some(home.into()), cwd: home.into(), ..Machine::default() };
    let found = transcripts::find(&machine);
    assert_eq!(found.len(), 2);
    for transcript in found {
        let mut cursor = transcripts::Cursor::default();
        transcript.read(&mut cursor).unwrap();
        assert_eq!(transcript.read(&mut cursor).unwrap(), [], "a row was read twice");
    }
}

fn saved(name: &str, bytes: &[u8]) -> PathBuf {
    let path = SCRATCH.path().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, bytes).unwrap();
    path
}

/// A whole session, in the format of any client, as `trace review` reads it.
fn session(bytes: &[u8]) {
    for session in sessions::in_files(&[saved("session.jsonl", bytes)]).sessions {
        session.read(&mut |_| ());
    }
}

fn lock(bytes: &[u8]) {
    let (source, path) = (Source::decode(bytes.to_vec()), Path::new("lock"));
    let _ = foreign::parse(source.text(), path);
    // A lock that pins nothing has no text, and is not written.
    let text = Lock::parse(&source, path).map(|lock| lock.to_text()).unwrap_or_default();
    if !text.is_empty() {
        let again = Lock::parse(&Source::from_text(&text), path).expect("a written lock opens");
        assert_eq!(again.to_text(), text);
    }
}

fn evals(bytes: &[u8]) {
    saved("a/SKILL.md", b"---\nname: a\ndescription: Sorts seeds.\n---\n");
    saved("a/evals/evals.json", bytes);
    let _ = skillspec_eval::Evals::find(&[SCRATCH.path().join("a")]);
}

fn proposals(bytes: &[u8]) {
    static EMPTY: LazyLock<(Contract, Source)> = LazyLock::new(|| {
        let text = Draft::default().guard_contract("a", "A", "Rules.");
        (Contract::parse(&text, Path::new("a.yml")).unwrap(), Source::from_text(text))
    });
    let source = Source::from_text(include_str!("../../../fixtures/fuzz/AGENTS.md"));
    let file = "AGENTS.md".into();
    let prose = Prose { file, source: &source, folder: None, kind: Kind::Instructions };
    let answer = String::from_utf8_lossy(bytes);
    if let Ok(merged) = review(&answer, (&EMPTY.0, &EMPTY.1), &[prose], &[]) {
        Contract::parse(&merged.text, Path::new("a.yml")).expect("the merged contract is valid");
    }
}

fn receipt(bytes: &[u8]) {
    if let Ok(receipt) = Receipt::read(&saved("receipt.json", bytes))
        && let Ok(unpacked) = receipt.unpack()
    {
        let _ = align(&unpacked.record, Against::Snapshot, false);
    }
}

/// The same bytes as each kind of file that the audit parses.
fn audit(bytes: &[u8]) {
    let manifests = [".claude-plugin/plugin.json", ".claude-plugin/marketplace.json"];
    for name in ["SKILL.md", "scripts/a.sh", "agents/openai.yaml"].iter().chain(&manifests) {
        saved(name, bytes);
    }
    skillspec_doctor::audit(SCRATCH.path(), &Default::default()).unwrap();
}
