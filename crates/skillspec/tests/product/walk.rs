//! The audit, the router and `validate` find the same skills.

use std::collections::BTreeSet;
use std::os::unix::fs::symlink;
use std::path::Path;

use serde_json::Value;
use xtask::Sandbox;

/// A root of Codex, which also lists a skill inside another.
const ROOT: &str = ".agents/skills";

/// Writes a skill with a contract. It approves every command, so the audit reports it if it
/// reads it at all.
fn write_skill(sandbox: &Sandbox, folder: &str, name: &str) {
    let about = format!("description: Makes {name} reports. Use when asked for one.");
    let skill = format!("---\nname: {name}\n{about}\nallowed-tools: Bash\n---\n\nWrite it.\n");
    let contract = format!("schema: skillspec/v1\nid: {name}\ntitle: Reports\n{about}\n");
    sandbox.write(&format!("{folder}/SKILL.md"), skill);
    sandbox.write(&format!("{folder}/skill.spec.yml"), contract);
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

/// The real folders of some files, from the project's `ROOT`. A relative file starts at `base`.
fn folders<'a>(
    sandbox: &Sandbox,
    base: &str,
    files: impl Iterator<Item = &'a Value>,
) -> BTreeSet<String> {
    let root = sandbox.path(ROOT).canonicalize().unwrap();
    let folder = |file: &Value| {
        let file = sandbox.path(base).join(file.as_str().unwrap());
        let real = file.parent().unwrap().canonicalize().unwrap();
        real.strip_prefix(&root).unwrap_or(&real).display().to_string()
    };
    files.map(folder).collect()
}

fn audited(sandbox: &Sandbox) -> BTreeSet<String> {
    let report = sandbox.run(["doctor", "--json", ROOT]).ok().json();
    let findings = items(&report["findings"]).filter(|finding| finding["rule"] == "blanket-tools");
    folders(sandbox, ROOT, findings.map(|finding| &finding["file"]))
}

fn offered(sandbox: &Sandbox, option: &str, value: &str) -> BTreeSet<String> {
    let catalog = sandbox.run(["catalog", "--json", option, value]).ok().json();
    folders(sandbox, ".", items(&catalog["skills"]).map(|skill| &skill["path"]))
}

fn validated(sandbox: &Sandbox) -> BTreeSet<String> {
    let report = sandbox.run(["validate", "--json", ROOT]).ok().json();
    folders(sandbox, ".", items(&report["contracts"]).map(|contract| &contract["path"]))
}

#[test]
fn doctor_catalog_and_validate_agree() {
    let sandbox = xtask::sandbox!();
    for folder in ["a", "a/inner/d", "dist/b", ".venv/c", "target/x/e", "venv/lib/f"] {
        let name = folder.rsplit('/').next().unwrap();
        write_skill(&sandbox, &format!("{ROOT}/team/{folder}"), name);
    }
    sandbox.write(&format!("{ROOT}/team/venv/pyvenv.cfg"), "");

    let seen = [audited(&sandbox), offered(&sandbox, "--harness", "codex"), validated(&sandbox)];
    let all = ["team/a", "team/a/inner/d", "team/dist/b", "team/target/x/e"];
    assert_eq!(seen.map(Vec::from_iter), [all; 3]);

    // Outside such a client's root, a skill inside another counts as a part of that one.
    let report = sandbox.run(["doctor", "--json", ROOT]).ok().json();
    let counted: Vec<_> = items(&report["skills"]).map(|skill| &skill["path"]).collect();
    let outermost = ["team/a", "team/dist/b", "team/target/x/e"];
    assert_eq!(counted, outermost);
    assert_eq!(Vec::from_iter(offered(&sandbox, "--roots", ROOT)), outermost);
}

#[test]
fn a_nested_skill_must_load_and_a_template_need_not() {
    let sandbox = xtask::sandbox!();
    write_skill(&sandbox, "garden", "garden");
    let broken = "---\nname: pruning\ndescription: \"Prunes trees.\n---\n\nRun !`date` first.\n";
    sandbox.write("garden/pruning/SKILL.md", broken);
    sandbox.write("garden/assets/pruning/SKILL.md", broken);
    sandbox.write("garden/references/skill.md", "# How to write a skill\n");

    let report = sandbox.run(["doctor", "--json", "."]).ok().json();
    let text = |finding: &Value, key: &str| finding[key].as_str().unwrap().to_owned();
    let mut inside: Vec<_> = items(&report["findings"])
        .filter(|finding| finding["file"] != "garden/SKILL.md")
        .map(|finding| ["skill", "file", "rule"].map(|key| text(finding, key)).join(" "))
        .collect();
    inside.sort();
    inside.dedup();
    let expected = [
        "garden garden/assets/pruning/SKILL.md runs-on-load",
        "garden garden/pruning/SKILL.md client-load",
        "garden garden/pruning/SKILL.md runs-on-load",
        "garden garden/pruning/SKILL.md yaml-invalid",
    ];
    assert_eq!(inside, expected);
    assert_eq!(items(&report["skills"]).count(), 1);
}

/// Writes skills, unreadable skills, markers of generated folders and links, at random.
fn write_random_tree(sandbox: &Sandbox, random: &mut fastrand::Rng) {
    const NAMES: [&str; 10] =
        ["a", "a", "b", "b", "assets", "skills", "dist", "target", ".venv", "node_modules"];
    let top = |random: &mut fastrand::Rng| if random.u8(..6) == 0 { "elsewhere" } else { ROOT };
    let mut folders = vec![ROOT.to_owned()];
    write_skill(sandbox, &format!("{ROOT}/first"), "first");
    for n in 0..16 {
        let mut folder = top(random).to_owned();
        for _ in 0..random.usize(..5) {
            folder = format!("{folder}/{}", NAMES[random.usize(..NAMES.len())]);
        }
        match random.u8(..8) {
            0 => _ = sandbox.write(&format!("{folder}/CACHEDIR.TAG"), ""),
            1 => _ = sandbox.write(&format!("{folder}/SKILL.md"), vec![b'x'; 3 << 20]),
            _ => write_skill(sandbox, &folder, &format!("skill-{n}")),
        }
        folders.push(folder);
    }
    for n in 0..4 {
        let [from, to] = [(); 2].map(|()| sandbox.path(&folders[random.usize(..folders.len())]));
        let to: &Path = to.ancestors().nth(random.usize(..2)).unwrap();
        symlink(to, from.join(format!("link-{n}"))).unwrap();
    }
}

#[test]
fn the_audit_sees_every_skill_that_the_router_can_offer() {
    let (mut compared, mut nested) = (0, 0);
    for seed in 0..40 {
        let sandbox = xtask::sandbox!();
        write_random_tree(&sandbox, &mut fastrand::Rng::with_seed(seed));
        let audited = audited(&sandbox);
        let outermost = offered(&sandbox, "--roots", ROOT);
        let with_nested = offered(&sandbox, "--harness", "codex");
        let missed: Vec<_> = (&(&outermost | &with_nested) - &audited).into_iter().collect();
        assert!(missed.is_empty(), "seed {seed}: the audit missed {missed:?}");
        compared += with_nested.len();
        nested += with_nested.difference(&outermost).count();
    }
    assert!(compared > 200 && nested > 40, "only {compared} skills, {nested} of them nested");
}
