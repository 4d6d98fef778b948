use skillspec_parser::tokens;

use crate::{add, installed};

#[test]
fn each_format_keeps_a_description_as_text() {
    let sandbox = xtask::sandbox!();
    add(&sandbox, "zip", "Packs </skill> & [links](x)\nin two lines.");
    add(&sandbox, "Add", "Adds.");
    let formats: [&[&str]; 4] = [&[], &["--no-paths"], &["--markdown"], &["--json", "--no-paths"]];
    let shown =
        formats.map(|flags| sandbox.transcript(&sandbox.run([&["catalog"], flags].concat())));
    insta::assert_snapshot!(shown.concat());
}

#[test]
fn use_and_rebuilds_leave_the_bytes_alone() {
    let sandbox = installed();
    let before = sandbox.run(["catalog"]).ok().stdout;
    sandbox.run(["load", "postgres-tuning"]).ok();
    sandbox.run(["index", "--force"]).ok();
    assert_eq!(sandbox.run(["catalog"]).ok().stdout, before);
    assert!(!before.contains("rotate-keys"));
}

#[test]
fn a_budget_costs_descriptions_before_skills() {
    let sandbox = installed();
    let shape = |budget: usize| {
        let text =
            sandbox.run(["catalog", "--no-paths", "--budget", &budget.to_string()]).ok().stdout;
        assert!(tokens::estimate(&text) <= budget, "{budget}: {text}");
        (text.matches("<name>").count(), text.matches("<description>").count(), text.contains('…'))
    };
    assert_eq!([1000, 180, 100].map(shape), [(5, 5, false), (5, 5, true), (5, 0, false)]);
    assert!(shape(60).0 < 5);
    sandbox.run(["catalog", "--budget", "3"]).exits(2);
}
