use std::collections::BTreeSet;

#[test]
fn generated_report_schemas_are_fresh() {
    let sandbox = xtask::sandbox!();
    let mut expected = BTreeSet::new();
    for name in sandbox.run(["schema", "--list"]).ok().stdout.lines() {
        let schema = sandbox.run(["schema", name]).ok();
        jsonschema::meta::validate(&schema.json())
            .unwrap_or_else(|error| panic!("{name}: {error}"));
        let file = format!("{}.json", name.trim_start_matches("skillspec.").replace('/', "."));
        xtask::assert_generated(&format!("schema/reports/{file}"), &schema.stdout);
        assert!(expected.insert(file), "{name} is listed twice");
    }
    let stored = std::fs::read_dir(xtask::repo().join("schema/reports")).unwrap();
    let stored: BTreeSet<_> =
        stored.map(|file| file.unwrap().file_name().into_string().unwrap()).collect();
    assert_eq!(stored, expected);
}
