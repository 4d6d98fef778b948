//! The files that a patch changes, and the text that it adds and removes.

const HEADERS: [&str; 4] =
    ["*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"];

/// The paths named in an `apply_patch` envelope or a unified diff, without repeats in a row.
pub fn patched_files(patch: &str) -> Vec<&str> {
    let mut files: Vec<&str> = if patch.contains("*** Begin Patch") {
        let header = |line| HEADERS.iter().find_map(|header| str::strip_prefix(line, header));
        patch.lines().map(str::trim).filter_map(header).map(str::trim).collect()
    } else {
        let pairs = patch.lines().zip(patch.lines().skip(1));
        let names = pairs
            .filter_map(|(old, new)| Some([old.strip_prefix("--- ")?, new.strip_prefix("+++ ")?]));
        names.flatten().map(diff_path).filter(|path| *path != "/dev/null").collect()
    };
    files.dedup();
    files
}

/// A change to the text of one file.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct TextEdit {
    /// The file, as the tool or the patch names it.
    pub path: String,
    /// The text that is taken out. `None` if all of the file is replaced.
    pub removed: Option<String>,
    /// The text that is put in.
    pub added: String,
}

/// One edit for each file of an `apply_patch` envelope or a unified diff.
pub fn patch_edits(patch: &str) -> Vec<TextEdit> {
    let (is_envelope, mut edits) = (patch.contains("*** Begin Patch"), Vec::<TextEdit>::new());
    let mut lines = patch.lines().peekable();
    while let Some(line) = lines.next() {
        let named = match line.strip_prefix("--- ") {
            _ if is_envelope => {
                HEADERS.iter().find_map(|header| line.trim().strip_prefix(header)).map(str::trim)
            }
            Some(old) => {
                lines.next_if(|next| next.starts_with("+++ ")).map(|new| {
                    match diff_path(&new[4..]) {
                        "/dev/null" => diff_path(old),
                        path => path,
                    }
                })
            }
            None => None,
        };
        match (named, edits.last_mut(), line.split_at_checked(1)) {
            (Some(path), ..) => edits.push(TextEdit {
                path: path.to_owned(),
                removed: Some(String::new()),
                added: String::new(),
            }),
            (_, Some(edit), Some(("+", text))) => edit.added.extend([text, "\n"]),
            (_, Some(edit), Some(("-", text))) => {
                edit.removed.get_or_insert_default().extend([text, "\n"])
            }
            _ => {}
        }
    }
    edits
}

fn diff_path(header: &str) -> &str {
    let path = header.split('\t').next().unwrap_or(header).trim();
    path.strip_prefix("a/").or_else(|| path.strip_prefix("b/")).unwrap_or(path)
}
