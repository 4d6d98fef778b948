use std::fs;

use serde_json::json;

use super::*;

fn machine(home: &Path) -> Machine {
    Machine { home: Some(home.to_owned()), cwd: home.to_owned(), ..Machine::default() }
}

fn skill_call(name: &str) -> String {
    let call = json!({"type": "tool_use", "name": "Skill", "input": {"skill": name}});
    let row = json!({"type": "assistant", "sessionId": "s", "timestamp": "2026-01-01T00:00:00Z",
        "message": {"model": "m", "content": [call]}});
    format!("{row}\n")
}

#[test]
fn a_growing_transcript_is_read_once() {
    let home = tempfile::tempdir().unwrap();
    let file = home.path().join(".claude/projects/p/s.jsonl");
    let whole = [skill_call("one"), "{\"Skill\": torn\n".into(), skill_call("a whole sentence")];
    let whole = whole.concat() + &skill_call("kit:two");
    let mut cursor = Cursor::default();
    let mut read = |text: &str| -> Vec<String> {
        xtask::write(&file, text);
        let found = find(&machine(home.path()))[0].read(&mut cursor).unwrap();
        found.into_iter().map(|activation| activation.skill).collect()
    };
    assert_eq!(read(&whole[..whole.len() - 20]), ["one"]);
    assert_eq!(read(&whole), ["kit:two"]);
    assert!(read(&whole).is_empty());
    assert_eq!(read(&skill_call("rewritten")), ["rewritten"]);
}

#[test]
fn a_compaction_counts_from_its_time() {
    let home = tempfile::tempdir().unwrap();
    let row = json!({"type": "compacted", "timestamp": "1970-01-01T00:00:05Z"});
    xtask::write(&home.path().join(".codex/sessions/1/2/3/rollout-t-s1.jsonl"), format!("{row}\n"));
    let since = |session, ms| compacted_since(&machine(home.path()), Harness::Codex, session, ms);
    assert_eq!([since("s1", 4_000), since("s1", 6_000), since("s2", 0)], [true, false, false]);
}

#[test]
fn a_path_names_a_skill_only_under_a_skills_folder() {
    assert_eq!(skill_at("/h/.agents/skills/pdf/SKILL.md").unwrap(), "pdf");
    let cached = "/h/.codex/plugins/cache/market/kit/1.0/skills/pdf/SKILL.md";
    assert_eq!(skill_at(cached).unwrap(), "kit:pdf");
    assert_eq!(skill_at("drafts/pdf/SKILL.md").or(skill_at("skills/*/SKILL.md")), None);
}

#[test]
#[ignore = "needs the data set"]
fn recorded_transcripts_give_skill_session_model_and_folder() {
    let shared = xtask::data_set();
    for (client, to) in [("claude-code", ".claude/projects/p"), ("codex", ".codex/sessions")] {
        let home = tempfile::tempdir().unwrap();
        let recorded = shared.join("harness/payloads").join(client).join("transcript.jsonl");
        xtask::write(&home.path().join(to).join("t.jsonl"), fs::read(recorded).unwrap());
        let found = find(&machine(home.path()))[0].read(&mut Cursor::default()).unwrap();
        let [used] = &found[..] else { panic!("{client}: {found:?}") };
        assert_eq!((&*used.skill, used.session.len()), ("alpha", 36));
        assert_eq!(used.folder.as_deref(), Some(Path::new("/home/user/project")));
        assert!(used.model.is_some());
    }
}
