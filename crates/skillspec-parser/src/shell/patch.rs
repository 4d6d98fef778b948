//! The files that a patch changes.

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

fn diff_path(header: &str) -> &str {
    let path = header.split('\t').next().unwrap_or(header).trim();
    path.strip_prefix("a/").or_else(|| path.strip_prefix("b/")).unwrap_or(path)
}
