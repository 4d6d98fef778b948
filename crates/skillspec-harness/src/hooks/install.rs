//! Adds skillspec's hook to a settings file, and removes it again.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use skillspec_parser::files;

use super::support::Format;
use super::{Handler, Support, allow_rules, local, plugin};
use crate::settings::{Settings, SettingsError};
use crate::{Machine, disk};

const MAX_BYTES: u64 = 16 << 20;
const SCHEMA: &str = "skillspec.hook-receipt/v1";

/// A change to one settings file, not yet made.
#[derive(Debug)]
pub struct Edit {
    /// The settings file.
    pub file: PathBuf,
    /// Its current content, or `None` if it does not exist.
    pub before: Option<Vec<u8>>,
    /// Its new content, or `None` if it should not exist.
    pub after: Option<Vec<u8>>,
    /// Where the receipt is kept, and what it should hold afterwards.
    receipt: Option<(PathBuf, Option<Receipt>)>,
    /// Folders that the installation made, innermost first, to remove if they are empty.
    made_folders: Vec<PathBuf>,
}

/// What a settings file held before the hook was added. Removing the entries cannot always restore
/// the same bytes, because `{}`, a blank file and a missing file all look the same afterwards.
#[derive(Debug, Serialize, Deserialize)]
struct Receipt {
    schema: String,
    installed_sha256: String,
    original: Option<Vec<u8>>,
    made_folders: Vec<PathBuf>,
}

/// Plans to add `handler` to `file`, in place of any earlier one. `receipts` is a private folder in
/// which the file's original content is saved for [`remove`].
pub fn install(
    support: &Support,
    file: &Path,
    handler: &Handler,
    receipts: Option<&Path>,
) -> Result<Edit, SettingsError> {
    install_allowing(support, file, handler, &[], receipts)
}

/// Like [`install`], and also adds `rules` from [`Support::progress_rules`] to what the client allows
/// without asking.
#[doc(hidden)]
pub fn install_allowing(
    support: &Support,
    file: &Path,
    handler: &Handler,
    rules: &[String],
    receipts: Option<&Path>,
) -> Result<Edit, SettingsError> {
    let mut edit = remove(support, file, receipts)?;
    let before = edit.before.as_deref();
    if is_installed(support, file, before, handler)?
        && allow_rules::missing(file, before, rules)?.is_empty()
    {
        let after = edit.before.clone();
        return Ok(Edit { after, receipt: None, made_folders: Vec::new(), ..edit });
    }
    let original = edit.after.take();
    let after = with_handler(support, file, original.as_deref(), handler)?;
    let after = allow_rules::added(file, after, rules)?;
    let mut made_folders = std::mem::take(&mut edit.made_folders);
    made_folders
        .extend(file.ancestors().skip(1).take_while(|folder| !folder.exists()).map(Path::to_owned));
    if let Some((_, receipt)) = &mut edit.receipt {
        let installed_sha256 = files::sha256(&after);
        *receipt =
            Some(Receipt { schema: SCHEMA.to_owned(), installed_sha256, original, made_folders });
    }
    Ok(Edit { after: Some(after), ..edit })
}

fn is_installed(
    support: &Support,
    file: &Path,
    bytes: Option<&[u8]>,
    handler: &Handler,
) -> Result<bool, SettingsError> {
    if let Format::Plugin(source) = support.format {
        return Ok(bytes == Some(plugin::text(source, support.client, handler).as_bytes()));
    }
    let current = Settings::parse(file, bytes.unwrap_or_default())?.value();
    Ok(support.events.iter().all(|event| {
        let list = current["hooks"][event].as_array();
        list.is_some_and(|list| list.contains(&support.entry(event, handler)))
    }))
}

/// The content `original`, which has no handler, with `handler` added.
fn with_handler(
    support: &Support,
    file: &Path,
    original: Option<&[u8]>,
    handler: &Handler,
) -> Result<Vec<u8>, SettingsError> {
    if let Format::Plugin(source) = support.format {
        let (path, key) = (file.to_owned(), disk::file_name(file));
        return match original {
            Some(_) => Err(SettingsError::Shape { path, key, expected: "skillspec's plugin" }),
            None => Ok(plugin::text(source, support.client, handler).into_bytes()),
        };
    }
    let mut settings = Settings::parse(file, original.unwrap_or_default())?;
    if support.format == Format::Versioned && settings.get(&["version"]).is_none() {
        settings.set(&["version"], &json!(1))?;
    }
    for event in support.events {
        settings.push(&["hooks", event], &support.entry(event, handler))?;
    }
    Ok(settings.bytes())
}

/// Plans the changes that go with [`install`] in a project's own file, so that the hook also runs in
/// sessions that start in a subfolder.
#[doc(hidden)]
pub fn install_for_subfolders(
    support: &Support,
    machine: &Machine,
    handler: &Handler,
    receipts: Option<&Path>,
) -> Result<Vec<Edit>, SettingsError> {
    let project = machine.project_root();
    let file = support.subfolder_file(machine, project);
    let hook = file.map(|file| install(support, &file, handler, receipts));
    hook.into_iter().chain(ignore_local_settings(support, machine, true)).collect()
}

/// Plans to undo [`install_for_subfolders`].
#[doc(hidden)]
pub fn remove_for_subfolders(
    support: &Support,
    machine: &Machine,
    receipts: Option<&Path>,
) -> Result<Vec<Edit>, SettingsError> {
    let project = machine.project_root();
    let files = support.project_hook_files(machine, project);
    let hooks = files[1..].iter().map(|file| remove(support, file, receipts));
    hooks.chain(ignore_local_settings(support, machine, false)).collect()
}

/// Plans to keep the client's local settings out of git, or to stop doing so, if it has any.
fn ignore_local_settings(
    support: &Support,
    machine: &Machine,
    ignored: bool,
) -> Option<Result<Edit, SettingsError>> {
    let project = machine.project_root();
    let file = support.repository_file(machine, project).and(local::ignore_list(project))?;
    Some(disk::read_if_present(&file).map_err(SettingsError::from).map(|before| {
        let after = local::ignoring(before.as_deref(), ignored);
        Edit { file, before, after, receipt: None, made_folders: Vec::new() }
    }))
}

/// Plans to remove skillspec's hook from `file`. If the file has not changed since the hook was
/// added, its original bytes are restored.
pub fn remove(
    support: &Support,
    file: &Path,
    receipts: Option<&Path>,
) -> Result<Edit, SettingsError> {
    let before = match files::read(file, MAX_BYTES) {
        Err(error) if error.is_not_found() => None,
        read => Some(read?),
    };
    let path = receipts
        .map(|folder| folder.join(&files::sha256(file.as_os_str().as_encoded_bytes())[..32]));
    let stored = path.as_ref().and_then(|path| files::read(path, 5 * MAX_BYTES).ok());
    let receipt = stored.and_then(|bytes| serde_json::from_slice::<Receipt>(&bytes).ok());
    let receipt = receipt.filter(|receipt| {
        receipt.schema == SCHEMA
            && before.as_deref().map(files::sha256).as_ref() == Some(&receipt.installed_sha256)
    });
    let (after, made_folders) = match (receipt, &before) {
        (Some(receipt), _) => (receipt.original, receipt.made_folders),
        (None, Some(bytes)) => (without_handlers(support, file, bytes)?, Vec::new()),
        (None, None) => (None, Vec::new()),
    };
    let receipt = path.map(|path| (path, None));
    Ok(Edit { file: file.to_owned(), before, after, receipt, made_folders })
}

fn without_handlers(
    support: &Support,
    file: &Path,
    bytes: &[u8],
) -> Result<Option<Vec<u8>>, SettingsError> {
    if let Format::Plugin(_) = support.format {
        return Ok(plugin::handler(bytes).is_none().then(|| bytes.to_vec()));
    }
    let mut settings = Settings::parse(file, bytes)?;
    let ours = |entry: &Value| Handler::of(entry).is_some();
    let all_ours = |entry: &Value| {
        entry["hooks"].as_array().is_some_and(|group| !group.is_empty() && group.iter().all(ours))
    };
    for (event, list) in settings.value()["hooks"].as_object().into_iter().flatten() {
        for (at, entry) in list.as_array().into_iter().flatten().enumerate() {
            if entry["hooks"].is_array() && !all_ours(entry) {
                settings.retain(&["hooks", event, &at.to_string(), "hooks"], |entry| !ours(entry));
            }
        }
        if settings.retain(&["hooks", event], |entry| !ours(entry) && !all_ours(entry)) > 0 {
            settings.prune(&["hooks", event]);
        }
    }
    if settings.is_changed() {
        allow_rules::remove(&mut settings, &support.progress_rules());
    } else {
        return Ok(Some(bytes.to_vec()));
    }
    let is_only_version =
        support.format == Format::Versioned && settings.value() == json!({ "version": 1 });
    // A file that still has comments is kept.
    let nothing_left =
        is_only_version || settings.text().split_whitespace().collect::<String>() == "{}";
    Ok((!nothing_left).then(|| settings.bytes()))
}

impl Edit {
    /// Whether applying the edit would change the file.
    pub fn changes(&self) -> bool {
        self.before != self.after
    }

    /// Writes or removes the file, and updates its receipt.
    pub fn apply(&self) -> Result<(), SettingsError> {
        if !self.changes() {
            return Ok(());
        }
        let written = match &self.after {
            Some(bytes) => files::write_atomic(&self.file, bytes),
            // The file that a link leads to may be another project's too.
            None if self.file.is_symlink() && self.file.extension() == Some("json".as_ref()) => {
                files::write_atomic(&self.file, b"{}\n")
            }
            None => fs::remove_file(&self.file),
        };
        written.map_err(|cause| SettingsError::Write { path: self.file.clone(), cause })?;
        self.made_folders.iter().for_each(|folder| drop(fs::remove_dir(folder)));
        // Without a receipt, removal still takes out exactly the handlers.
        let _ = match &self.receipt {
            Some((path, Some(receipt))) => keep(path, receipt),
            Some((path, None)) => fs::remove_file(path),
            None => Ok(()),
        };
        Ok(())
    }
}

/// Saves a receipt in a folder that only the user can read, because settings can hold access
/// tokens.
fn keep(path: &Path, receipt: &Receipt) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    #[cfg(unix)]
    fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    files::write_atomic(path, &serde_json::to_vec(receipt)?)
}
