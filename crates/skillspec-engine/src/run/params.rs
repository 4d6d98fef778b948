//! The `[params]` table of the settings, which gives values to contracts' parameters.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use skillspec_contract::Contract;

use crate::{Error, Workspace};

/// One value. A list is a glob that matches what any of its items does.
#[derive(Deserialize)]
#[serde(untagged, expecting = "a parameter is text, a whole number or a list of globs")]
enum Value {
    Text(String),
    Number(i64),
    Globs(Vec<String>),
}

impl Value {
    fn into_text(self) -> String {
        match self {
            Self::Text(text) => text,
            Self::Number(number) => number.to_string(),
            Self::Globs(globs) if globs.len() > 1 => format!("{{{}}}", globs.join(",")),
            Self::Globs(globs) => globs.concat(),
        }
    }
}

impl Workspace {
    /// The contract with the project's `[params]` put in, for use outside a run. The other parameters
    /// take their defaults, and the built-in ones an example. Nothing is detected.
    pub fn with_params(&self, contract: Contract) -> Result<Contract, Error> {
        Ok(if contract.is_v2() { contract.with_params(self.params()?) } else { contract })
    }

    /// The values that the project at `root` sets, which need not be this one.
    pub(crate) fn params_at(&self, root: &Path) -> Result<BTreeMap<String, String>, Error> {
        let mut workspace = self.clone();
        root.clone_into(&mut workspace.machine.cwd);
        workspace.params()
    }

    /// A blank value counts as none.
    pub(crate) fn params(&self) -> Result<BTreeMap<String, String>, Error> {
        let table = self.settings::<BTreeMap<String, Value>>("params")?.value;
        let texts = table.into_iter().map(|(name, value)| (name, value.into_text()));
        Ok(texts.filter(|(_, text)| !text.trim().is_empty()).collect())
    }
}
