//! Auditing skills in folders and repositories.

use std::path::{Path, PathBuf};

use skillspec_doctor::{Audit, Baseline, Options, Report, Root, Rule, Settings, Severity, Shard};
use skillspec_harness::Harness;
use skillspec_packages::{Source, changed_since};
use skillspec_parser::{SKILL_FILE, files};

use crate::{Error, Workspace};

/// How to audit. What is not set here comes from the `[doctor]` table of the settings.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct AuditOptions {
    /// If there are any, only these rules are reported and scored.
    pub rules: Vec<&'static Rule>,
    /// Judge loading for this client alone.
    pub harness: Option<Harness>,
    /// Report only the skills with a file that changed since this git ref.
    pub changed_since: Option<String>,
    /// Report only this part of the skills.
    pub shard: Option<Shard>,
    /// Make it an error for the listing to take more tokens than this.
    pub listing_budget: Option<usize>,
    /// Leave out the findings that this file holds.
    pub baseline: Option<PathBuf>,
    /// Use no baseline at all, as when a new one is to be recorded.
    pub ignore_baseline: bool,
    /// Refuse a target that had to be cloned, as when the files are to be repaired.
    pub local_only: bool,
}

/// Targets that are on the disk and ready to be audited, as often as needed. Clones are removed
/// when this is dropped.
#[derive(Debug)]
pub struct AuditJob<'a> {
    workspace: &'a Workspace,
    roots: Vec<Root>,
    options: Options,
    _sources: Vec<Source>,
}

impl Workspace {
    /// Prepares an audit of `targets`, which together are judged as one library. Each is a folder,
    /// a file of a skill, a git URL or `owner/repo`.
    ///
    /// ```
    /// # mod sample { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/engine/sample.rs")); }
    /// # let (workspace, _home) = sample::workspace();
    /// let report = workspace.audit(&["library/release-notes"], &Default::default())?.run()?;
    /// assert!(report.findings.iter().any(|finding| finding.rule == "yaml-invalid"));
    /// # Ok::<(), skillspec_engine::Error>(())
    /// ```
    pub fn audit(
        &self,
        targets: &[impl AsRef<str>],
        asked: &AuditOptions,
    ) -> Result<AuditJob<'_>, Error> {
        let options = self.doctor_options(asked)?;
        let (mut roots, mut sources) = (Vec::new(), Vec::new());
        for text in targets {
            let source = self.fetch(text.as_ref())?;
            if source.is_clone() && (asked.local_only || asked.changed_since.is_some()) {
                return Err(Error::NotLocal(source.written));
            }
            let mut root = Root::new(skill_of(&source)?);
            (root.source, root.commit) = (source.written.clone(), source.commit.clone());
            root.foreign = source.is_clone();
            if let Some(reference) = &asked.changed_since {
                root.changed = Some(changed_since(reference, &root.folder, &self.machine)?);
            }
            roots.push(root);
            sources.push(source);
        }
        Ok(AuditJob { workspace: self, roots, options, _sources: sources })
    }

    fn doctor_options(&self, asked: &AuditOptions) -> Result<Options, Error> {
        let found = self.settings::<Settings>("doctor")?;
        let mut settings = found.value;
        settings.folder = found.folder;
        settings.listing_budget = asked.listing_budget.or(settings.listing_budget);
        let configured = settings.baseline.as_ref().zip(settings.folder.as_ref());
        let baseline =
            asked.baseline.clone().or(configured.map(|(path, folder)| folder.join(path)));
        let baseline = baseline.filter(|_| !asked.ignore_baseline);
        Ok(Options {
            baseline: baseline.map(|path| Baseline::read(&self.absolute(&path))).transpose()?,
            only: asked.rules.clone(),
            harness: asked.harness,
            shard: asked.shard,
            settings,
            confine: false,
        })
    }
}

impl AuditJob<'_> {
    /// Runs every rule on the files as they are now.
    pub fn run(&self) -> Result<Report, Error> {
        let audit = self.find()?;
        let tick = self.workspace.task("auditing", Some(audit.selected()));
        Ok(audit.run(&tick))
    }

    /// Finds the skills and reads none, for a caller that streams the findings.
    pub fn find(&self) -> Result<Audit<'_>, Error> {
        let _task = self.workspace.task("looking for skills", None);
        Ok(Audit::find(&self.roots, &self.options)?)
    }

    /// The targets on the disk. A finding's `target` is an index into these.
    pub fn roots(&self) -> &[Root] {
        &self.roots
    }

    /// Whether the settings exclude the absolute `path`, which lies below the first target.
    pub(crate) fn excludes(&self, path: &Path) -> bool {
        let root = &self.roots[0];
        self.options.settings.excludes(root, &files::slashed(&files::relative(path, &root.folder)))
    }

    /// The severity from which the settings want a finding to fail the audit.
    pub fn fail_on(&self) -> Option<Severity> {
        self.options.settings.fail_on
    }
}

/// A bundled file stands for its skill, so that a commit hook can pass the files that changed.
fn skill_of(source: &Source) -> Result<&Path, Error> {
    let path = source.path.as_path();
    if !path.is_file() || path.file_name().is_some_and(|n| n.eq_ignore_ascii_case(SKILL_FILE)) {
        return Ok(path);
    }
    let is_markdown = path.extension().is_some_and(|end| end.eq_ignore_ascii_case("md"));
    let holder = path.ancestors().skip(1).find(|folder| folder.join(SKILL_FILE).is_file());
    let holder = holder.filter(|folder| !source.is_clone() || folder.starts_with(&source.root));
    holder.or(is_markdown.then_some(path)).ok_or_else(|| Error::NotASkill(source.written.clone()))
}
