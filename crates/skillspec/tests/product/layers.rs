use std::fs;

/// A crate uses only crates before it.
const ORDER: [&str; 12] = [
    "skillspec-parser",
    "skillspec-contract",
    "skillspec-harness",
    "skillspec-doctor",
    "skillspec-runtime",
    "skillspec-align",
    "skillspec-index",
    "skillspec-discovery",
    "skillspec-packages",
    "skillspec-eval",
    "skillspec-engine",
    "skillspec",
];

#[test]
fn crates_depend_only_on_earlier_ones() {
    for (position, name) in ORDER.iter().enumerate() {
        let manifest =
            fs::read_to_string(xtask::repo().join(format!("crates/{name}/Cargo.toml"))).unwrap();
        let manifest: toml::Table = manifest.parse().unwrap();
        for used in manifest["dependencies"].as_table().unwrap().keys() {
            assert!(
                !ORDER[position..].contains(&used.as_str()) && used != "xtask",
                "{name} uses {used}"
            );
            assert!(used != "anyhow" || *name == "skillspec", "{name} must return typed errors");
        }
    }
}

#[test]
fn libraries_read_no_variables() {
    for name in &ORDER[..ORDER.len() - 1] {
        for entry in walkdir::WalkDir::new(xtask::repo().join(format!("crates/{name}/src"))) {
            let path = entry.unwrap().into_path();
            let code = fs::read_to_string(&path).unwrap_or_default();
            assert!(
                !code.contains("env::var") && !code.contains("home_dir()"),
                "{}",
                path.display()
            );
        }
    }
}
