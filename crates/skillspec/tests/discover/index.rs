use std::fs;

use serde_json::{Value, json};
use xtask::Sandbox;

use crate::{PDF_REQUEST, SKILLS, add, installed, route, selected, skill};

fn index(sandbox: &Sandbox) -> Value {
    sandbox.run(["index", "--json"]).ok().json()
}

fn counts(report: &Value) -> Value {
    json!(["skills_indexed", "added", "updated", "removed"].map(|key| &report[key]))
}

#[test]
fn every_clients_roots_and_plugins_are_found() {
    let sandbox = xtask::sandbox!();
    let plugin = "~/.claude/plugins/cache/market/kit/1.0";
    let registry = json!({"plugins": {"kit@market": [{"installPath": sandbox.path(plugin)}]}});
    sandbox.write("~/.claude/plugins/installed_plugins.json", registry.to_string());
    sandbox.write("~/.claude/settings.json", r#"{"enabledPlugins": {"kit@market": true}}"#);
    sandbox.write("skillspec.toml", "[route]\nroots = [\"team\"]\n");
    let roots = [".claude/skills", "~/.agents/skills", "~/.gemini/skills", "team/deep"];
    for (n, root) in roots.into_iter().chain([&*format!("{plugin}/skills")]).enumerate() {
        sandbox.write(&format!("{root}/s{n}/SKILL.md"), skill(&format!("s{n}"), "Does it.", ""));
    }
    let listing = sandbox.run(["catalog", "--json"]).ok().json();
    let names: Vec<_> = listing["skills"].as_array().unwrap().iter().map(|s| &s["name"]).collect();
    assert_eq!(json!(names), json!(["s0", "s1", "s2", "s3", "kit:s4"]));
    let own = sandbox.run(["index", "--json", "--harness", "codex"]).ok().json();
    assert_eq!(own["skills_indexed"], 2);
}

#[test]
fn copies_collapse_and_namesakes_stay_apart() {
    let sandbox = xtask::sandbox!();
    let text = skill("review", "Reviews a legal contract for risky clauses.", "Read each clause.");
    sandbox.write("first/review/SKILL.md", &text);
    sandbox.write("second/review/SKILL.md", format!("\u{feff}{}", text.replace('\n', "\r\n")));
    sandbox.write("code/review/SKILL.md", skill("review", "Reviews a pull request.", "Read it."));
    #[cfg(unix)]
    for (target, link) in [("first/review", "second/link"), ("second", "second/loop")] {
        std::os::unix::fs::symlink(sandbox.path(target), sandbox.path(link)).unwrap();
    }
    let report = sandbox.run(["index", "--json", "--roots", "first", "second", "code"]).ok().json();
    assert_eq!((&report["skills_indexed"], &report["copies"]), (&json!(2), &json!(1)));
    assert_eq!(route(&sandbox, "risky contract clauses")["candidates"][0]["id"], "first/review");
    assert_eq!(route(&sandbox, "$review")["offered"], json!(["code/review", "first/review"]));
    assert!(sandbox.run(["load", "review"]).exits(2).stderr.contains("first/review, code/review"));
    assert!(sandbox.run(["load", "code/review"]).ok().stdout.ends_with("Read it.\n"));
}

#[test]
fn an_update_reports_only_what_changed() {
    let sandbox = installed();
    assert_eq!(counts(&index(&sandbox)), json!([6, 6, 0, 0]));
    assert_eq!(counts(&index(&sandbox)), json!([6, 0, 0, 0]));
    add(&sandbox, "pdf-forms", "Signs documents.");
    add(&sandbox, "invoices", "Drafts invoices.");
    fs::remove_dir_all(sandbox.path(SKILLS).join("postgres-tuning")).unwrap();
    assert_eq!(counts(&index(&sandbox)), json!([6, 1, 1, 1]));
}

#[test]
fn an_index_that_refreshes_itself_answers_like_a_new_one() {
    let (sandbox, mut rng) = (installed(), fastrand::Rng::with_seed(7));
    let words = ["table", "index", "release", "form", "query", "outage", "helm", "slow"];
    let query = words.join(" ");
    for _ in 0..14 {
        let name = format!("s{}", rng.u8(..5));
        if rng.u8(..4) == 0 {
            let _ = fs::remove_dir_all(sandbox.path(SKILLS).join(name));
        } else {
            add(&sandbox, &name, &rng.choose_multiple(words, 4).join(" "));
        }
        sandbox.run(["index", "--force", "--out", "new.sqlite"]).ok();
        let new = sandbox.run(["route", "--json", "--index", "new.sqlite", "--query", &query]);
        assert_eq!(route(&sandbox, &query)["candidates"], new.ok().json()["candidates"]);
    }
}

#[test]
fn a_damaged_or_older_index_is_rebuilt() {
    let sandbox = xtask::sandbox!();
    sandbox.copy(&xtask::repo().join("fixtures/routing"), "skills");
    sandbox.run(["index", "--roots", "skills", "--out", "i.sqlite"]).ok();
    let catalogue = || sandbox.path("i.sqlite");
    let segment = || {
        let files = fs::read_dir(sandbox.path("i.sqlite.postings")).unwrap();
        files
            .map(|f| f.unwrap().path())
            .find(|f| f.extension() == Some("segment".as_ref()))
            .unwrap()
    };
    let harms: [fn(&mut Vec<u8>); 5] = [
        Vec::clear,
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes.fill(7),
        |bytes| bytes.iter_mut().skip(8192).for_each(|byte| *byte = !*byte),
        // In the catalogue, these bytes are its version.
        |bytes| bytes[60..64].fill(0),
    ];
    for harm in harms {
        for file in [&catalogue as &dyn Fn() -> _, &segment] {
            let mut bytes = fs::read(file()).unwrap();
            harm(&mut bytes);
            fs::write(file(), bytes).unwrap();
            let args = ["route", "--json", "--index", "i.sqlite", "--query", PDF_REQUEST];
            assert_eq!(sandbox.run(args).ok().json()["selected"]["id"], "pdf-forms");
        }
    }
}

#[test]
fn the_stored_record_of_roots_rebuilds_an_index() {
    let sandbox = installed();
    let sample = fs::read_to_string(xtask::repo().join("fixtures/stored/index-roots/v1.json"));
    let roots = sample.unwrap().replace("\"/skills\"", &json!(sandbox.path(SKILLS)).to_string());
    sandbox.write("i.sqlite", "of another version").write("i.sqlite.postings/roots.json", roots);
    let answer = sandbox.run(["route", "--json", "--index", "i.sqlite", "--query", PDF_REQUEST]);
    assert_eq!(answer.ok().json()["selected"]["id"], "kit:pdf-forms");
}

#[test]
fn a_file_that_is_no_index_is_never_lost() {
    let sandbox = installed();
    sandbox.write("notes.txt", "mine");
    sandbox.run(["route", "--index", "notes.txt", "--query", "x"]).exits(2);
    assert!(sandbox.run(["index", "--out", "notes.txt"]).ok().stderr.contains("notes.txt.1.bak"));
    assert_eq!(sandbox.read("notes.txt.1.bak"), "mine");
    let missing = sandbox.run(["route", "--index", "none.sqlite", "--query", "x"]).exits(2);
    assert!(missing.stderr.contains("hint: build it"), "{missing}");
}

#[test]
fn readers_get_a_whole_index_while_writers_replace_it() {
    let sandbox = installed();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            for n in 0..10 {
                add(&sandbox, "churn", &format!("Version {n}."));
                sandbox.run(["index", "--force"]).ok();
            }
        });
        for _ in 0..2 {
            scope.spawn(|| {
                (0..12).for_each(|_| assert_eq!(selected(&sandbox, PDF_REQUEST), "pdf-forms"))
            });
        }
    });
}

#[test]
fn a_reader_does_not_wait_for_a_writers_lock() {
    let sandbox = installed();
    let file = index(&sandbox)["index"].as_str().unwrap().to_owned();
    let lock = fs::File::open(format!("{file}.postings/lock")).unwrap();
    lock.lock().unwrap();
    add(&sandbox, "new-one", "Was added under the lock.");
    assert_eq!(selected(&sandbox, "$new-one"), "new-one");
}

#[test]
fn routing_needs_no_writable_home() {
    let sandbox = installed();
    sandbox.write("~/.skillspec", "a file where the folder would be");
    assert_eq!(selected(&sandbox, PDF_REQUEST), "pdf-forms");
    assert_eq!(sandbox.read(".skillspec/.gitignore"), "*\n");
    fs::remove_dir_all(sandbox.path(".skillspec")).unwrap();
    sandbox.write(".skillspec", "nor here");
    assert_eq!(selected(&sandbox, PDF_REQUEST), "pdf-forms");
    sandbox.run(["load", "pdf-forms"]).ok();
}

#[test]
fn tags_triggers_and_the_contract_are_searched() {
    let sandbox = installed();
    let text = "---\nname: plain\ndescription: Does it.\ntags: [quokka]\nmetadata:\n  triggers: wombat\n---\n";
    sandbox.write(&format!("{SKILLS}/plain/SKILL.md"), text);
    assert_eq!(route(&sandbox, "numbat")["bypass_reason"], "no_candidates");
    let contract = "schema: skillspec/v1\nid: plain\nactivation: {summary: dingo, keywords: [numbat]}\n\
                    routes: [{id: a, label: platypus}]\n";
    sandbox.write(&format!("{SKILLS}/plain/skill.spec.yml"), contract);
    for word in ["quokka", "wombat", "numbat", "platypus"] {
        assert_eq!(route(&sandbox, word)["candidates"][0]["id"], "plain", "{word}");
    }
}

#[test]
fn broken_skills_do_not_stop_the_rest() {
    let sandbox = installed();
    sandbox.write(&format!("{SKILLS}/binary/SKILL.md"), [0, 159, 146, 150, 255]);
    sandbox.write(&format!("{SKILLS}/empty/SKILL.md"), "");
    sandbox.write(&format!("{SKILLS}/yaml/SKILL.md"), "---\ntags: [a\n---\nPrunes bonsai trees.");
    let wide = "\u{feff}---\nname: wide\ndescription: Tunes harpsichords.\n---\n".encode_utf16();
    sandbox.write(
        &format!("{SKILLS}/wide/SKILL.md"),
        wide.flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    for (query, id) in [(PDF_REQUEST, "pdf-forms"), ("bonsai", "yaml"), ("harpsichord", "wide")] {
        assert_eq!(route(&sandbox, query)["candidates"][0]["id"], id);
    }
}
