use serde_json::json;

use super::*;

fn open(name: &str, text: &str) -> Settings {
    Settings::parse(Path::new(name), text.as_bytes()).unwrap()
}

#[test]
fn json_keeps_comments_indentation_and_line_ends() {
    let text = "\u{feff}{\r\n\t// mine\r\n\t\"a\": 1\r\n}\r\n";
    let mut settings = open("s.json", text);
    settings.set(&["b", "c"], &json!("x")).unwrap();
    let edited =
        "\u{feff}{\r\n\t// mine\r\n\t\"a\": 1,\r\n\t\"b\": {\r\n\t\t\"c\": \"x\"\r\n\t}\r\n}\r\n";
    assert_eq!(String::from_utf8(settings.bytes()).unwrap(), edited);
    settings.remove(&["b", "c"]);
    settings.prune(&["b"]);
    assert_eq!(settings.bytes(), text.as_bytes());
}

#[test]
fn toml_keeps_comments_and_line_ends() {
    let text = "# mine\r\nmodel = \"m\"  # why\r\n";
    let mut settings = open("c.toml", text);
    settings.set(&["model"], &json!("n")).unwrap();
    settings.push(&["skills", "config"], &json!({"name": "a", "enabled": false})).unwrap();
    assert_eq!(
        settings.text(),
        "# mine\r\nmodel = \"n\"  # why\r\n\r\n[[skills.config]]\r\nname = \"a\"\r\nenabled = false\r\n"
    );
    assert_eq!(settings.retain(&["skills", "config"], |_| false), 1);
    settings.prune(&["skills", "config"]);
    assert_eq!(settings.text(), text.replace("\"m\"", "\"n\""));
}

#[test]
fn both_syntaxes_agree_on_edits_through_lists() {
    for (name, text) in
        [("s.json", ""), ("s.json", "// only a note\n"), ("c.toml", ""), ("c.toml", "hooks = {}\n")]
    {
        let mut settings = open(name, text);
        settings.push(&["hooks", "Stop"], &json!({"hooks": [{"command": "a"}]})).unwrap();
        settings.push(&["hooks", "Stop", "0", "hooks"], &json!({"command": "b \"\\\n"})).unwrap();
        settings.set(&["hooks", "Stop", "0", "hooks", "0"], &json!({"command": "c"})).unwrap();
        settings.set(&["7", "on"], &json!(true)).unwrap();
        let expected = json!({"hooks": {"Stop": [{"hooks": [{"command": "c"}, {"command": "b \"\\\n"}]}]}, "7": {"on": true}});
        assert_eq!(
            value_of(Path::new(name), &settings.bytes()).unwrap(),
            expected,
            "{name} {text:?}"
        );
    }
}

#[test]
fn utf16_is_written_back_as_utf16() {
    let encode = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let mut settings = Settings::parse(Path::new("s.json"), &encode("\u{feff}{\"é\": 1}")).unwrap();
    settings.set(&["é"], &json!(2)).unwrap();
    assert_eq!(settings.bytes(), encode("\u{feff}{\"é\": 2}"));
}

#[test]
fn errors_say_where() {
    let error = |name: &str, bytes: &[u8]| {
        Settings::parse(Path::new(name), bytes).err().unwrap().to_string()
    };
    assert!(error("s.json", b"{\n  \"a\": 1\n  \"b\": 2\n}").starts_with("s.json:2:"));
    assert!(error("c.toml", b"a = 1\nb = \n").starts_with("c.toml:2:5"));
    assert_eq!(error("s.json", b"{\n\"\xe9\": 1}"), "s.json:2:2: the text is not UTF-8");
    assert_eq!(error("s.json", b"[]"), "s.json:1:1: the settings are not a JSON object");
    assert!(error("s.json", "[".repeat(100_000).as_bytes()).starts_with("s.json:1:"));
    let clash = open("s.json", r#"{"a": {"b": 1}}"#).push(&["a", "b"], &json!(1)).unwrap_err();
    assert_eq!(clash.to_string(), "s.json: `a.b` is not a list");
}

#[cfg(unix)]
#[test]
fn saving_follows_a_link_and_keeps_the_mode() {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};

    let dir = tempfile::tempdir().unwrap();
    let (real, link) = (dir.path().join("real.json"), dir.path().join("link.json"));
    fs::write(&real, "{}").unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o600)).unwrap();
    symlink(&real, &link).unwrap();
    let mut settings = Settings::open(&link).unwrap();
    settings.set(&["a"], &json!(1)).unwrap();
    settings.save().unwrap();
    assert!(link.is_symlink());
    assert_eq!(read(&real).unwrap(), json!({"a": 1}));
    assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o600);
}
