//! What each compile saw, so that `status` can tell what has changed since.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use skillspec_harness::changes::{self, ChangeError, Owner};

use crate::{Request, Tier};

const SCHEMA: &str = "skillspec.compiles/v1";

/// One client's compile, for the user or for one project.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Snapshot {
    pub(crate) owner: Owner,
    pub(crate) request: Request,
    /// By listed name, with the folder after it if that name is shared.
    pub(crate) skills: BTreeMap<String, SeenSkill>,
    /// Each plugin's folder of skills. The path includes the plugin's version.
    pub(crate) plugins: BTreeMap<String, PathBuf>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct SeenSkill {
    /// The hash of the entry file as its author wrote it.
    pub(crate) sha256: String,
    pub(crate) tier: Tier,
    /// When a compile first saw it, in Unix seconds.
    pub(crate) since: i64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Snapshots {
    schema: String,
    compiles: Vec<Snapshot>,
}

impl Snapshots {
    pub(super) fn new(mut compiles: Vec<Snapshot>) -> Self {
        compiles.sort_by(|a, b| a.owner.cmp(&b.owner));
        Self { schema: SCHEMA.to_owned(), compiles }
    }

    pub(super) fn path(manifest: &Path) -> PathBuf {
        manifest.with_file_name("compiles.json")
    }

    /// A damaged file reads as empty. Restoring does not need it, and must not be blocked by it.
    pub(super) fn read(path: &Path) -> Result<Self, ChangeError> {
        let parse = |bytes: Vec<u8>| serde_json::from_slice::<Self>(&bytes).ok();
        let stored = changes::content(path)?.and_then(parse);
        Ok(stored.filter(|stored| stored.schema == SCHEMA).unwrap_or_else(|| Self::new(Vec::new())))
    }

    pub(super) fn all(&self) -> &[Snapshot] {
        &self.compiles
    }
}
