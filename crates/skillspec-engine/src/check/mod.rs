//! Every offline check that applies to a repository, as one report.

mod cases;
mod contracts;
mod report;
mod skills;

use std::path::{Path, PathBuf};

use serde::Deserialize;
pub use skillspec_doctor::Severity;
use skillspec_harness::changes::Manifest;
use skillspec_packages::builds::Builds;
use skillspec_parser::files;

pub use self::report::{CheckReport, CheckStatus, Fault, Part, PartReport};
use crate::audit::{AuditJob, AuditOptions};
use crate::{Error, Workspace};

/// What to check. What is not set here comes from the `[check]` and `[doctor]` tables of the settings.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct CheckOptions {
    /// The folder to check; by default the project's root.
    pub path: Option<PathBuf>,
    /// The severity from which a fault fails the check; by default an error.
    pub fail_on: Option<Severity>,
    /// Audit only the skills with a file that changed since this git ref.
    pub changed_since: Option<String>,
    /// Leave these parts out.
    pub skip: Vec<Part>,
}

/// The `[check]` table.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct CheckSettings {
    skip: Vec<Part>,
    /// A file from `eval --write-baseline`. A trigger miss that it lacks is an error.
    trigger_baseline: Option<PathBuf>,
    /// The folder of conformance cases; by default `conformance`.
    conformance: Option<PathBuf>,
}

struct Checker<'a> {
    workspace: &'a Workspace,
    folder: PathBuf,
    audit: AuditJob<'a>,
    /// What `library compile` has changed in installed skills.
    compiles: Manifest,
    skip: Vec<Part>,
    /// How many things each part has looked at.
    counts: Vec<(Part, usize)>,
    faults: Vec<Fault>,
}

impl Workspace {
    /// Runs each [`Part`] that has something to look at in the folder. It changes nothing there, fetches
    /// nothing, and runs no command of a skill.
    ///
    /// ```
    /// # mod sample { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/engine/sample.rs")); }
    /// # let (workspace, _home) = sample::workspace();
    /// let report = workspace.check(&Default::default())?;
    /// assert!(!report.ok && report.findings.iter().any(|fault| fault.rule == "yaml-invalid"));
    /// # Ok::<(), skillspec_engine::Error>(())
    /// ```
    pub fn check(&self, options: &CheckOptions) -> Result<CheckReport, Error> {
        let folder = self.absolute(options.path.as_deref().unwrap_or(self.machine.project_root()));
        if !folder.is_dir() {
            return Err(Error::NotAFolder(folder));
        }
        // The settings and the project are those of the folder, wherever this is run from.
        let mut workspace = self.clone();
        workspace.machine.cwd.clone_from(&folder);
        let settings = workspace.settings::<CheckSettings>("check")?;
        let (base, settings) = (settings.folder.unwrap_or_default(), settings.value);
        let audit_options = AuditOptions {
            changed_since: options.changed_since.clone(),
            ..AuditOptions::default()
        };
        let audit = workspace.audit(&["."], &audit_options)?;
        let fail_on = options.fail_on.or(audit.fail_on()).unwrap_or(Severity::Error);
        let skip = [&settings.skip[..], &options.skip].concat();
        let mut checker = Checker {
            workspace: &workspace,
            folder,
            audit,
            compiles: workspace.compiles(),
            skip,
            counts: Vec::new(),
            faults: Vec::new(),
        };

        let pinned = checker.lock()?;
        checker.audit(&pinned)?;
        checker.contracts(&pinned)?;
        let folder = &checker.folder;
        let own = Builds::find(folder, folder, false, |skill| !checker.is_own(skill, &pinned));
        checker.copies(&own);
        checker.triggers(settings.trigger_baseline.map(|file| base.join(file)), &pinned, &own)?;
        checker.conformance(settings.conformance.map(|folder| base.join(folder)))?;
        let Checker { skip, counts, mut faults, .. } = checker;
        faults.retain(|fault| !skip.contains(&fault.check));
        faults.iter_mut().for_each(|fault| {
            fault.file = files::slashed(&files::relative(fault.file.as_ref(), &self.machine.cwd))
        });
        Ok(CheckReport::new(faults, &counts, &skip, fail_on))
    }
}

impl Checker<'_> {
    fn runs(&self, part: Part) -> bool {
        !self.skip.contains(&part)
    }

    /// Whether `path` is the project's own work: not excluded, and in none of the `pinned` folders, whose
    /// skills have passed admission and are someone else's to repair.
    fn is_own(&self, path: &Path, pinned: &skills::Pinned) -> bool {
        !self.audit.excludes(path) && !path.ancestors().any(|above| pinned.contains(above))
    }
}
