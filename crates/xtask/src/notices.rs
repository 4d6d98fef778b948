//! The licence texts of the crates that are linked into the binary.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde_json::Value;

pub(crate) fn collect() -> String {
    let tree =
        ["tree", "--locked", "--package", "skillspec", "--edges", "normal", "--prefix", "none"];
    let linked = xtask::run(&mut crate::cargo(tree)).ok().stdout;
    let metadata = xtask::run(&mut crate::cargo(["metadata", "--locked", "--format-version", "1"]))
        .ok()
        .json();
    let mut users_by_text: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for package in metadata["packages"].as_array().expect("a list of packages") {
        let field = |key: &str| package[key].as_str().unwrap_or_default();
        let id = format!("{} v{}", field("name"), field("version"));
        if package["source"] == Value::Null || !linked.lines().any(|line| line.starts_with(&id)) {
            continue;
        }
        let mut texts =
            licence_texts(Path::new(field("manifest_path")).parent().expect("a folder"));
        if texts.is_empty() {
            texts.push(format!(
                "Licensed under {}; see {}\n",
                field("license"),
                field("repository")
            ));
        }
        for text in texts {
            users_by_text.entry(text).or_default().push(id.clone());
        }
    }
    users_by_text
        .into_iter()
        .map(|(text, users)| format!("==== {}\n\n{text}\n", users.join(", ")))
        .collect()
}

fn licence_texts(folder: &Path) -> Vec<String> {
    let files = fs::read_dir(folder).expect("list the crate").flatten();
    let licences = files.filter(|file| {
        let name = file.file_name().to_string_lossy().to_uppercase();
        ["LICENSE", "LICENCE", "COPYING", "NOTICE"].iter().any(|start| name.starts_with(start))
    });
    licences.filter_map(|file| fs::read_to_string(file.path()).ok()).collect()
}
