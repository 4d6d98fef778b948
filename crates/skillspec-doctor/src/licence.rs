//! Finds and identifies licence files. A skill's `license` field is not enough, because only the
//! file grants any rights.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use skillspec_parser::Source;

use crate::text;

const MAX_BYTES: u64 = 256 << 10;

/// A licence file that covers a skill.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Licence {
    /// Where it is on disk.
    pub file: PathBuf,
    /// Its SPDX id, or `None` if the text is not that of a well-known open licence.
    pub spdx: Option<&'static str>,
}

/// Each licence with phrases from its text, in lower case and without punctuation. The first match
/// wins, so a licence whose text contains another's phrases is listed before it.
const KNOWN: &[(&str, &[&str])] = &[
    ("MPL-2.0", &["mozilla public license version 2 0"]),
    ("AGPL-3.0", &["gnu affero general public license version 3 19 november 2007"]),
    ("LGPL-3.0", &["gnu lesser general public license version 3 29 june 2007"]),
    ("LGPL-2.1", &["gnu lesser general public license version 2 1"]),
    ("GPL-3.0", &["gnu general public license version 3"]),
    ("GPL-2.0", &["gnu general public license version 2"]),
    ("Apache-2.0", &["apache license version 2 0"]),
    (
        "MIT",
        &[
            "permission is hereby granted free of charge",
            "without restriction",
            "shall be included",
        ],
    ),
    ("MIT-0", &["mit no attribution", "permission is hereby granted free of charge"]),
    ("BSD-3-Clause", &["redistribution and use in source and binary forms", "endorse or promote"]),
    ("BSD-2-Clause", &["redistribution and use in source and binary forms"]),
    ("ISC", &["distribute this software for any purpose with or without fee", "provided that"]),
    ("0BSD", &["distribute this software for any purpose with or without fee"]),
    ("Unlicense", &["free and unencumbered software released into the public domain"]),
    ("CC0-1.0", &["cc0 1 0 universal"]),
    ("CC-BY-NC-SA-4.0", &["attribution noncommercial sharealike 4 0"]),
    ("CC-BY-NC-ND-4.0", &["attribution noncommercial noderivatives 4 0"]),
    ("CC-BY-NC-4.0", &["attribution noncommercial 4 0"]),
    ("CC-BY-ND-4.0", &["attribution noderivatives 4 0"]),
    ("CC-BY-SA-4.0", &["attribution sharealike 4 0"]),
    ("CC-BY-4.0", &["attribution 4 0 international"]),
];

/// Licences that quote an open licence but add restrictions to it.
const RESTRICTED: [&str; 3] =
    ["commons clause", "business source license", "functional source license"];

/// The licence file nearest to `folder`, looking upward as far as `root`.
pub fn find(folder: &Path, root: &Path) -> Option<Licence> {
    find_each(&[folder], root).pop().flatten()
}

/// [`find`] for each of `folders`. A folder that lies above several of them is read once.
#[doc(hidden)]
pub fn find_each(folders: &[&Path], root: &Path) -> Vec<Option<Licence>> {
    let read = |folder: &Path| {
        let file = file_in(folder)?;
        let spdx = Source::read(&file, MAX_BYTES).ok().and_then(|source| identify(source.text()));
        Some(Licence { file, spdx })
    };
    let mut known = FxHashMap::default();
    let mut found = Vec::with_capacity(folders.len());
    for folder in folders {
        let mut above = folder.ancestors().skip(1).take_while(|above| above.starts_with(root));
        found.push(read(folder).or_else(|| {
            above.find_map(|above| known.entry(above).or_insert_with(|| read(above)).clone())
        }));
    }
    found
}

fn identify(text: &str) -> Option<&'static str> {
    let plain = text::words(&text.to_lowercase()).collect::<Vec<_>>().join(" ");
    let has = |phrase: &&str| plain.contains(phrase);
    let known = KNOWN.iter().find(|(_, phrases)| phrases.iter().all(has));
    known.filter(|_| !RESTRICTED.iter().any(has)).map(|(id, _)| *id)
}

pub(crate) fn is_licence_file(name: &str) -> bool {
    let stem = name.split(['.', '-', '_']).next().unwrap_or(name);
    ["license", "licence", "copying", "unlicense"]
        .iter()
        .any(|word| stem.eq_ignore_ascii_case(word))
        && !matches!(text::extension(name), "py" | "js" | "ts" | "sh" | "rs" | "go" | "json")
}

fn file_in(folder: &Path) -> Option<PathBuf> {
    let entries = folder.read_dir().ok()?.flatten();
    let named = entries.filter(|entry| entry.file_name().to_str().is_some_and(is_licence_file));
    named.map(|entry| entry.path()).filter(|path| path.is_file()).min()
}

#[test]
fn a_licence_is_known_by_its_text_and_a_rider_voids_it() {
    let text = "Licensed under the Apache License,\n   Version 2.0 (the \"License\")";
    assert_eq!(identify(text), Some("Apache-2.0"));
    assert_eq!(identify(&format!("\"Commons Clause\" condition\n{text}")), None);
    assert_eq!(identify("All rights reserved. MIT"), None);
}
