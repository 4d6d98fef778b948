//! Unpacks the format that `fixtures/rules/README.md` describes.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use tempfile::TempDir;

pub(crate) fn unpack(archive: &str) -> TempDir {
    let root = tempfile::tempdir().unwrap();
    for entry in format!("\n{archive}").split("\n== ").skip(1) {
        let (header, text) = entry.split_once('\n').unwrap_or((entry, ""));
        let (name, form) = header.trim_end_matches(')').split_once(" (").unwrap_or((header, ""));
        let text = expand(text.strip_suffix('\n').unwrap_or(text)) + "\n";
        if let Some((link, target)) = name.split_once(" -> ") {
            let link = root.path().join(link);
            fs::create_dir_all(link.parent().unwrap()).unwrap();
            symlink(target, link).unwrap();
            continue;
        }
        let (name, text) = match name.strip_prefix("skill ") {
            Some(folder) => (format!("{folder}/SKILL.md"), frontmatter(folder) + &text),
            None => (name.to_owned(), text),
        };
        let path = root.path().join(name);
        xtask::write(&path, encode(&text, form));
        if form == "executable" {
            fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
        }
    }
    root
}

fn frontmatter(folder: &str) -> String {
    let name = folder.rsplit('/').next().unwrap();
    format!(
        "---\nname: {name}\ndescription: Sorts seed packets. Use when planning a garden.\n---\n"
    )
}

fn expand(text: &str) -> String {
    let mut parts = text.split("{{");
    let first = parts.next().unwrap().to_owned();
    parts.fold(first, |done, part| {
        let (directive, rest) = part.split_once("}}").unwrap();
        let made = match directive.split_once(": ") {
            Some((times, text)) => text.replace("\\n", "\n").repeat(times.parse().unwrap()),
            None => {
                char::from_u32(u32::from_str_radix(&directive[2..], 16).unwrap()).unwrap().into()
            }
        };
        done + &made + rest
    })
}

pub(crate) fn encode(text: &str, form: &str) -> Vec<u8> {
    match form {
        "" | "executable" => text.into(),
        "bom" => format!("\u{feff}{text}").into(),
        "crlf" => text.replace('\n', "\r\n").into(),
        "utf-16" => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        "latin-1" => text.chars().map(|c| u8::try_from(c).unwrap()).collect(),
        other => panic!("no form is called {other}"),
    }
}
