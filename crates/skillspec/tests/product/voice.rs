use xtask::sandbox;

#[test]
fn help_groups_the_commands() {
    insta::assert_snapshot!(sandbox!().run(["--help"]).ok().stdout);
}

#[test]
fn a_command_of_the_reference_names_its_replacement() {
    let sandbox = sandbox!();
    insta::assert_snapshot!(sandbox.run(["grammar", "schema"]), @"
    exit 2
    --- stderr
    error: there is no `grammar` command
    hint: use `skillspec schema`
    ");
    assert!(
        sandbox
            .run(["doctor", "checklist"])
            .exits(2)
            .stderr
            .contains("hint: use `skillspec doctor`")
    );
}

#[test]
fn a_mistyped_settings_table_is_placed() {
    let sandbox = sandbox!();
    sandbox.write("skillspec.toml", "\u{feff}# settings\r\n[docter]\r\n");
    let error = sandbox.run(["doctor", "."]).exits(2).stderr;
    assert!(
        error.ends_with(
            "skillspec.toml:2:2: unknown table `docter`\nhint: did you mean `doctor`?\n"
        ),
        "{error}"
    );
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let sandbox = sandbox!();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = xtask::run(sandbox.command(["completions", "bash"]).stdout(writer)).ok();
    assert_eq!(output.stderr, "");
}
