//! What `import-skill` takes for steps, and the ways through them.

use xtask::sandbox;

use crate::{draft_of, expect, phases, start};

#[test]
fn numbered_steps_become_phases_in_any_language() {
    let finnish = "Lue kaikki tiedostot huolellisesti ennen kuin jatkat työtä.";
    let swahili = "Soma faili zote kwa makini kabla ya kuendelea kazi.";
    for (first, second, text) in [
        ("## Étape 1 : Lire", "## Étape 2 : Écrire", "Lisez tous les fichiers avant de continuer."),
        ("## 第一步：读取", "## 第二步：写入", "在继续之前请仔细阅读所有文件。"),
        ("## ステップ１：読む", "## ステップ２：書く", "続ける前にすべてのファイルを読みます。"),
        ("## 1단계: 읽기", "## 2단계: 쓰기", "계속하기 전에 모든 파일을 읽습니다."),
        ("## Шаг 1. Чтение", "## Шаг 2. Запись", "Прочитайте все файлы, прежде чем продолжить."),
        ("## 1. Lue", "## 2. Kirjoita", finnish),
        ("## Hatua 1: Soma", "## Hatua 2: Andika", swahili),
        ("## Ablauf\n\n1. Lesen.", "2. Schreiben.", "   Danach folgt gleich der nächste Teil."),
    ] {
        let (sandbox, draft) = draft_of(&format!("{first}\n\n{text}\n\n{second}\n\n{text}\n"));
        assert_eq!(phases(&sandbox, "s").len(), 2, "{draft}");
    }
}

#[test]
fn other_numbered_points_stay_prose() {
    let german = "Das hilft oft, wenn sonst gar nichts mehr geht.";
    let catalogue: String = (1..=40).map(|n| format!("{n}. Check the setting {n}.\n")).collect();
    for body in [
        "## Pattern 1: Retry\n\nUse it for the network.\n\n## Pattern 2: Cache\n\nUse it for files.\n".to_owned(),
        "## Instructions\n\n1. Always test.\n2. Prefer small files.\n3. Write clearly.\n".to_owned(),
        "# Tips for tables\n\n1. Add an index.\n2. Measure the query.\n".to_owned(),
        "## How it works\n\nThere are two modes:\n\n1. Build one.\n2. Fix one.\n".to_owned(),
        "## Example\n\n### Step 1: Ask\n\nShe asks.\n\n### Step 2: Answer\n\nHe does.\n".to_owned(),
        format!("## Instructions\n\n{catalogue}"),
        format!("## Beispiel 1: Eins\n\n{german}\n\n## Beispiel 2: Zwei\n\n{german}\n"),
        format!("## Tipps\n\n### 1. Kurz\n\n{german}\n\n### 2. Klar\n\n{german}\n"),
    ] {
        assert_eq!(phases(&draft_of(&body).0, "s"), [""; 0], "{body}");
    }
}

#[test]
fn every_phase_can_be_skipped() {
    let (sandbox, _) =
        draft_of("## Step 1: Plan\n\n- [ ] The plan is short\n\n## Step 2: Build\n\nBuild it.\n");
    assert!(start(&sandbox, "s").contains("progress skip --reason"));
    sandbox.run(["progress", "skip", "--reason", "the user brought a plan"]).ok();
    sandbox.run(["progress", "skip", "--reason", "it is built"]).ok();
    sandbox.run(["progress", "finish"]).ok();
    assert!(sandbox.run(["trace", "align"]).ok().stdout.contains("the user brought a plan"));
}

const BRANCHING: &str = "\
## Step 1: Look

List the new invoices. If there are none, tell the user and stop.
If they are all approved, go straight to Step 3. If the list cannot be read, stop.

## Step 2: Match

Match them with the orders. If one is odd, wait for the user's answer.

## Step 3: Pay

Show the total, and wait for the user's confirmation. If it is wrong, return to step 2.
";

#[test]
fn the_ways_out_of_a_step_become_jumps() {
    let (sandbox, draft) = draft_of(BRANCHING);
    let jumps = "'look:done_early->end', 'look:skip_to_pay->pay', 'pay:redo_match->match'";
    expect(&sandbox, "s", &format!("plan_jumps: [{jumps}]"));
    assert_eq!(draft.matches("to_phase").count(), 3, "{draft}");
    assert!(start(&sandbox, "s").contains("jump done_early`. If there are none, tell the user"));
    sandbox.run(["progress", "jump", "done_early"]).ok();
    assert!(sandbox.run(["progress", "finish"]).ok().stdout.contains("Verdict: pass"));
}

#[test]
fn only_an_unconditional_wait_takes_a_turn_of_the_user() {
    let (sandbox, draft) = draft_of(BRANCHING);
    assert_eq!(draft.matches("user_turn: true").count(), 1, "{draft}");
    start(&sandbox, "s");
    assert!(sandbox.run(["progress", "jump", "skip_to_pay"]).ok().stdout.contains("End your turn"));
    sandbox.run(["progress", "done"]).exits(1);
}

#[test]
fn a_step_that_is_named_in_another_language_is_a_jump() {
    let (sandbox, _) = draft_of(
        "## Paso 1: Escribir\n\nEscribe el cambio completo.\n\n## Paso 2: Probar\n\nSi falla, vuelve al paso 1.\n",
    );
    expect(&sandbox, "s", "plan_jumps: ['probar:redo_escribir->escribir']");
}

#[test]
fn the_agent_picks_a_workflow_without_asking_the_user() {
    let (sandbox, _) = draft_of(
        "## Mode 1: Audit\n\n1. Read it\n2. Report it\n\n## Mode 2: Repair\n\n1. Find it\n2. Fix it\n",
    );
    let gate = start(&sandbox, "s");
    assert!(gate.contains("repair (Repair)") && !gate.contains("Ask the user"), "{gate}");
    assert!(sandbox.run(["progress", "route", "repair"]).ok().stdout.contains("1. Find it"));
}

#[test]
fn a_rule_holds_where_the_prose_says() {
    let (sandbox, _) = draft_of(
        "## Step 1: Prepare\n\nDo not run `helm upgrade` yet. Never run `git stash`.\n\n\
         ## Step 2: Roll out\n\n```sh\nhelm upgrade app .\n```\n",
    );
    expect(
        &sandbox,
        "s",
        "denies: { prepare: [helm upgrade app ., git stash], roll_out: [git stash] }, \
         allows: { roll_out: [helm upgrade app .] }",
    );
}

#[test]
fn a_check_is_due_in_the_step_that_it_holds_back() {
    let sandbox = sandbox!();
    crate::write_skill(
        &sandbox,
        "Run `make lint` before committing.\n\n## Step 1: Edit\n\nFix it.\n\n\
         ## Step 2: Save\n\nCommit it.\n\n## Step 3: Report\n\nSay so.\n",
    );
    sandbox.run(["import-skill", "s"]).ok();
    assert!(!start(&sandbox, "s").contains("-- make lint"));
    assert!(sandbox.run(["progress", "done"]).ok().stdout.contains("-- make lint"));
}

#[test]
fn a_script_that_a_step_says_must_pass_is_its_check() {
    let sandbox = sandbox!();
    sandbox.write("s/scripts/validate.sh", "echo valid");
    crate::write_skill(
        &sandbox,
        "## Step 1: Prove\n\nMake sure that `sh scripts/validate.sh` succeeds.\n\n\
         ## Step 2: Tell\n\nIf there is a Makefile, `make test` must pass.\n",
    );
    sandbox.run(["import-skill", "s"]).ok();
    let (commands, gates) = crate::walk(&sandbox, "s");
    assert_eq!(commands.iter().filter(|line| line.contains("progress check")).count(), 1);
    assert!(gates.contains("valid\n") && gates.contains("(verified)"), "{gates}");
}

#[test]
fn a_rule_for_one_of_several_cases_is_not_enforced() {
    let (sandbox, draft) = draft_of(
        "- **The lock file is committed:** do not run `cargo update`.\n\
         - **There is no lock file:** resolve afresh.\n- **Git:** never run `git stash`.\n",
    );
    expect(&sandbox, "s", "allows: { main: [cargo update] }, denies: { main: [git stash] }");
    assert!(draft.contains("run: [cargo update] }"), "{draft}");
}
