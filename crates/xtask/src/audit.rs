//! The data set's checks of `doctor`, which its tests and its benchmark both run.

use std::fs;
use std::path::Path;

use serde_json::Value;

/// [`cases_in`] for the folder `cases`.
#[cfg(unix)]
pub fn cases(sandbox: &crate::Sandbox, shared: &Path) -> Vec<(String, Vec<String>)> {
    cases_in(sandbox, shared, "cases")
}

/// Audits each case in the folder `set` of the data set. Returns its name with the ways in which
/// the report is wrong.
#[cfg(unix)]
pub fn cases_in(sandbox: &crate::Sandbox, shared: &Path, set: &str) -> Vec<(String, Vec<String>)> {
    sandbox.copy(&shared.join(set), set);
    for row in fs::read_to_string(shared.join(set).join("links.tsv")).unwrap_or_default().lines() {
        let (link, target) = row.split_once('\t').expect("a link and its target");
        let link = sandbox.path(&format!("{set}/{link}"));
        fs::create_dir_all(link.parent().expect("a folder")).expect("make folders");
        std::os::unix::fs::symlink(target, link).expect("make the link");
    }
    let judge = |row: &str| {
        let case: Value = serde_json::from_str(row).expect("a JSON line");
        let name = case["case"].as_str().expect("a name");
        let report = sandbox.run(["doctor", "--json", &format!("{set}/{name}")]).ok().json();
        (name.to_owned(), mistakes(&case, &report))
    };
    sandbox.read(&format!("{set}/expected.jsonl")).lines().map(judge).collect()
}

#[cfg(unix)]
fn mistakes(case: &Value, report: &Value) -> Vec<String> {
    let (skills, findings) = (list(&report["skills"]), list(&report["findings"]));
    let mut wrong = Vec::new();
    if case["skills"] != skills.len() {
        wrong.push(format!("found {} skills", skills.len()));
    }
    for key in ["name", "description"] {
        if !case[key].is_null() && skills.iter().all(|skill| skill[key] != case[key]) {
            wrong.push(format!("misread the {key}"));
        }
    }
    for wanted in list(&case["must_flag"]) {
        let is_it = |found: &Value| {
            (&found["rule"], &found["file"]) == (&wanted["kind"], &wanted["file"])
                && (wanted["line"].is_null() || found["line"] == wanted["line"])
        };
        if !findings.iter().any(is_it) {
            wrong.push(format!("missed {wanted}"));
        }
    }
    let alarms = findings.iter().filter(|f| list(&case["must_not_flag"]).contains(&f["rule"]));
    wrong.extend(alarms.map(|finding| format!("raised {finding}")));
    wrong
}

/// Copies the corpus, with a stand-in for each bundled file that `FILES.tsv` names.
pub fn write_whole_corpus(shared: &Path, to: &Path) {
    crate::copy_tree(&shared.join("corpus/library"), to);
    let files = fs::read_to_string(shared.join("corpus/FILES.tsv")).expect("read FILES.tsv");
    for row in files.lines().skip(1) {
        let [skill, file, bytes] = row.split('\t').collect::<Vec<_>>()[..] else { panic!("{row}") };
        let path = to.join(skill).join(file);
        if path.exists() {
            continue;
        }
        crate::write(&path, " ".repeat(bytes.parse::<usize>().expect("a size").min(1 << 16)));
        // The list has no file modes. Making all executable avoids false findings about scripts.
        #[cfg(unix)]
        fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755))
            .expect("set the mode");
    }
}

/// The percentages of a JSON report's skills that are at the worst level, and that score 100.
pub fn worst_shares(report: &Value) -> (f64, f64) {
    let skills = list(&report["skills"]);
    let share = |key: &str, value: Value| {
        100.0 * skills.iter().filter(|skill| skill[key] == value).count() as f64
            / skills.len() as f64
    };
    (share("level", "critical".into()), share("score", 100.into()))
}

fn list(value: &Value) -> &[Value] {
    value.as_array().expect("a list")
}
