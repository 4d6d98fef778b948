use serde_json::{Value, json};

use crate::{PDF_REQUEST, SKILLS, add, installed, route, selected};

#[test]
fn the_three_bands() {
    let sandbox = installed();
    let said = |query| sandbox.run(["route", "--query", query]).ok().stdout;
    let queries = [PDF_REQUEST, "we need an index on a postgres table", "thanks, that worked"];
    insta::assert_snapshot!(queries.map(said).join("\n"));
    let answers = queries.map(|query| route(&sandbox, query)["decision"].take());
    assert_eq!(answers, ["use_skill", "ambiguous", "bypass"]);
}

#[test]
fn candidates_are_listed_in_silence_too() {
    let answer =
        route(&installed(), "rename the result variable and move it to the top of the file");
    assert_eq!((&answer["decision"], &answer["selected"]), (&json!("bypass"), &Value::Null));
    assert!(answer["candidates"][0]["path"].as_str().unwrap().ends_with("/SKILL.md"));
}

#[test]
fn terse_prompts_and_other_words_for_a_thing() {
    let sandbox = installed();
    for (query, id) in [
        ("merge these PDFs", "pdf-forms"),
        ("write a postmortem", "incident-review"),
        ("deploy to k8s", "kubernetes-deploy"),
        ("slow postgres query", "postgres-tuning"),
    ] {
        assert_eq!(route(&sandbox, query)["offered"][0], id, "{query}");
    }
}

#[test]
fn naming_a_skill_selects_it() {
    let sandbox = installed();
    for query in [
        "postgres-tuning",
        "$postgres-tuning this PDF form",
        "use the postgres tuning skill to fill in a PDF form",
        "Try `Postgres-Tuning`.\n```\nPDF form fields\n```",
    ] {
        assert_eq!(selected(&sandbox, query), "postgres-tuning", "{query}");
    }
    assert_eq!(
        selected(&sandbox, "without postgres-tuning, fill in this PDF form's fields"),
        "pdf-forms"
    );
}

#[test]
fn manual_and_disabled_skills_are_never_suggested() {
    let sandbox = installed();
    assert_eq!(selected(&sandbox, PDF_REQUEST), "pdf-forms");
    sandbox.write("~/.claude/settings.json", r#"{"skillOverrides": {"pdf-forms": "off"}}"#);
    sandbox.write(
        &format!("{SKILLS}/kubernetes-deploy/agents/openai.yaml"),
        "policy:\n  allow_implicit_invocation: false\n",
    );
    for query in ["pdf-forms", "rotate-keys", "signing keys", "kubernetes helm"] {
        assert_eq!(route(&sandbox, query)["candidates"], json!([]), "{query}");
    }
}

#[test]
fn query_text_is_never_syntax() {
    let sandbox = installed();
    let plain = route(&sandbox, "pdf form")["candidates"][0]["id"].take();
    for query in ["-pdf NOT form", "name:pdf^9 AND (form~2", "\"pdf* [form TO", "pdf'; DROP form--"]
    {
        assert_eq!(route(&sandbox, query)["candidates"][0]["id"], plain, "{query}");
    }
    assert_eq!(selected(&sandbox, "\u{1b}[1;32mpdf-forms\u{1b}[0m"), plain);
    for query in ["", "*", "%", "\u{1b}[2J", "```", "/", "$"] {
        assert_eq!(route(&sandbox, query)["decision"], "bypass", "{query}");
    }
}

#[test]
fn other_scripts_and_accents_are_searchable() {
    let sandbox = installed();
    add(&sandbox, "fapiao", "开具增值税发票，并核对发票金额和税率。");
    add(&sandbox, "gijiroku", "会議の議事録を作成し、決定事項をまとめます。");
    add(&sandbox, "cv", "Rédige un résumé et une lettre de motivation.");
    for (query, id) in [
        ("帮我开一张增值税发票", "fapiao"),
        ("今日の会議の議事録を作って", "gijiroku"),
        ("redige ma lettre de motivation", "cv"),
    ] {
        assert_eq!(selected(&sandbox, query), id, "{query}");
    }
}

#[test]
fn a_match_that_may_have_the_wrong_reason_is_left_to_the_agent() {
    let sandbox = installed();
    add(&sandbox, "log-sweeper", "Deletes stale build logs. Use when the disk is full of logs.");
    add(&sandbox, "pager", "Sends an alert to PagerDuty. Not for Opsgenie or SMS.");
    for (query, id) in [
        ("run log-sweeper on this box", "log-sweeper"),
        ("delete the stale build logs in out/ci/old", "log-sweeper"),
        ("send a PagerDuty alert", "pager"),
    ] {
        assert_eq!(selected(&sandbox, query), id, "{query}");
    }
    for query in [
        "log-sweeper deleted the wrong logs, why?",
        "report a bug in the log sweeper skill",
        "pager keeps restarting by itself",
        "the log sweeper is broken",
        "delete the branch log-sweeper-old",
        "commit log-sweeper.toml",
        "open tools/log-sweeper/main.go",
        "what is LOG_SWEEPER_STALE set to?",
        "send an Opsgenie alert like the PagerDuty one",
    ] {
        assert_eq!(selected(&sandbox, query), Value::Null, "{query}");
    }
    let both = route(&sandbox, &format!("log-sweeper is done, so {PDF_REQUEST}"));
    assert_eq!(both["offered"], json!(["log-sweeper", "pdf-forms"]));
}

#[test]
fn other_languages_match_by_their_content_words_in_any_form() {
    let sandbox = installed();
    add(
        &sandbox,
        "de",
        "Erstellt eine Rechnung oder Mahnung für die Kunden, wenn sie nicht zahlen.",
    );
    add(&sandbox, "pl", "Tworzy umowę najmu mieszkania oraz protokół odbioru dla lokatora.");
    add(&sandbox, "ru", "Отчёт о продажах: выручка, таблица, график.");
    for (query, id) in [
        ("erstelle die Rechnungen und Mahnungen", "de"),
        ("potrzebuję umowy najmu dla lokatorów", "pl"),
        ("построй графики выручки по продажам", "ru"),
    ] {
        assert_eq!(route(&sandbox, query)["offered"], json!([id]), "{query}");
    }
    let chat = route(&sandbox, "wenn die Sonne nicht scheint, ist es für sie eine Qual");
    assert_eq!(chat["candidates"], json!([]));
}

#[test]
fn a_pasted_log_neither_asks_nor_hides_the_request() {
    let sandbox = installed();
    let line = |n| format!("2026-03-04T10:00:{n} INFO pods ready, slow query on table t{n}\n");
    let log: String = (0..20_000).map(line).collect();
    let ask = |text: String| {
        let mut command = sandbox.command(["route", "--json", "--query", "-"]);
        xtask::run_with_input(&mut command, text).ok().json()["offered"].take()
    };
    assert_eq!(ask(log.clone()), json!([]));
    assert_eq!(ask(log + "write the postmortem of this outage"), json!(["incident-review"]));
}

#[test]
fn a_batch_is_answered_in_order_or_not_at_all() {
    let sandbox = installed();
    let lines = "\u{feff}{\"id\": 7, \"query\": \"pdf-forms\"}\r\n\r\n{\"query\": \"hello\"}\r\n";
    let output = sandbox.write("in.jsonl", lines).run(["route", "--batch", "in.jsonl"]).ok();
    let answers: Vec<Value> =
        output.stdout.lines().map(|l| serde_json::from_str(l).unwrap()).collect();
    let said: Vec<_> = answers.iter().map(|answer| [&answer["id"], &answer["decision"]]).collect();
    assert_eq!(json!(said), json!([[7, "use_skill"], [null, "bypass"]]));

    sandbox.write("in.jsonl", format!("{lines}{{\"prompt\": 1}}"));
    let refused = sandbox.run(["route", "--batch", "in.jsonl"]).exits(2);
    assert!(refused.stdout.is_empty() && refused.stderr.contains("in.jsonl:4:"), "{refused}");
}

#[test]
fn the_answer_does_not_depend_on_how_many_candidates_are_listed() {
    let sandbox = installed();
    (0..30).for_each(|n| add(&sandbox, &format!("s{n}"), &format!("Index {n} of table t{n}.")));
    let [few, many] = ["1", "50"].map(|top| {
        sandbox.run(["route", "--json", "--top", top, "--query", "index a slow table"]).ok().json()
    });
    assert_eq!(few["candidates"], json!([many["candidates"][0]]));
    assert_eq!((&few["offered"], &few["confidence"]), (&many["offered"], &many["confidence"]));
}

/// The weights were fitted on these prompts, so this only catches regressions. The benchmark
/// measures the quality on held-out prompts.
#[test]
#[ignore = "needs the data set"]
fn the_bands_hold_on_subsets_of_the_corpus() {
    let shared = xtask::data_set();
    let text = std::fs::read_to_string(shared.join("corpus/queries.jsonl")).unwrap();
    let prompts: Vec<Value> =
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    for size in [10, 100] {
        let sandbox = xtask::sandbox!();
        let ids = prompts.iter().filter_map(|prompt| prompt["gold"][0].as_str());
        let ids: std::collections::BTreeSet<&str> = ids.collect();
        let ids: Vec<&str> = ids.iter().copied().step_by(ids.len() / size).take(size).collect();
        for id in &ids {
            sandbox.copy(&shared.join("corpus/library").join(id), &format!("skills/{id}"));
        }
        let asked =
            prompts.iter().filter(|p| p["gold"][0].as_str().is_none_or(|id| ids.contains(&id)));
        sandbox.write("in.jsonl", asked.clone().map(|p| format!("{p}\n")).collect::<String>());
        let output = sandbox.run(["route", "--roots", "skills", "--batch", "in.jsonl"]).ok();
        assert_eq!(output.stdout.lines().count(), asked.clone().count());
        let (mut silent, mut reached, mut precise) = (Vec::new(), Vec::new(), Vec::new());
        for (prompt, line) in asked.zip(output.stdout.lines()) {
            let answer: Value = serde_json::from_str(line).unwrap();
            let (gold, offered) =
                (prompt["gold"].as_array().unwrap(), answer["offered"].as_array().unwrap());
            let paths =
                (0..offered.len()).map(|n| answer["candidates"][n]["path"].as_str().unwrap());
            let is_gold = |path: &str| gold.iter().any(|id| path.contains(id.as_str().unwrap()));
            let right = paths.into_iter().any(is_gold);
            if gold.is_empty() {
                silent.push(offered.is_empty())
            } else {
                reached.push(right)
            }
            precise.extend((answer["decision"] == "use_skill").then_some(right));
        }
        let percent = |all: Vec<bool>| 100 * all.iter().filter(|yes| **yes).count() / all.len();
        let figures = [silent, precise, reached].map(percent);
        assert!(
            figures.iter().zip([90, 90, 75]).all(|(got, least)| *got >= least),
            "{size}: {figures:?}"
        );
    }
}

#[test]
fn a_plugin_in_the_skills_folder_gives_its_name_to_its_skills() {
    let skill = |name| format!("---\nname: {name}\ndescription: Keeps the {name}.\n---\nText.\n");
    for settings in ["~/.claude", "~/work-settings"] {
        let sandbox = installed();
        for (plugin, name) in [("books", "ledger"), ("garden", "hedge")] {
            let folder = format!("{settings}/skills/{plugin}-folder");
            sandbox.write(
                &format!("{folder}/.claude-plugin/plugin.json"),
                json!({ "name": plugin }).to_string(),
            );
            sandbox.write(&format!("{folder}/skills/{name}/SKILL.md"), skill(name));
        }
        sandbox.write(&format!("{settings}/skills/garden-folder/SKILL.md"), skill("garden-folder"));
        for id in ["books:ledger", "garden:hedge", "garden-folder"] {
            let mut load = sandbox.command(["load", id]);
            let loaded = xtask::run(load.env("CLAUDE_CONFIG_DIR", sandbox.path(settings))).ok();
            assert!(loaded.stdout.contains(&format!("activated: {id}]")), "{settings}");
        }
    }
}
