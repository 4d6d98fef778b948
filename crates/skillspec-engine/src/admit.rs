//! Judging skills before they are installed.

use std::path::{Path, PathBuf};

use skillspec_discovery::admit::{
    Admission, AdmitError, Concern, Gate, Offer, Policy, Register, Standing,
};
use skillspec_harness::changes::Manifest;
use skillspec_harness::destinations::Destination;
use skillspec_harness::loader::Installation;
use skillspec_harness::{Harness, Scope};
use skillspec_packages::builds::{self, Builds, UnknownName};
use skillspec_parser::files;

use crate::{Error, Workspace};

/// How to judge a source, and whether to install from it.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct AdmitOptions {
    /// If there are any, only the skills with these names or paths are judged.
    pub skills: Vec<String>,
    /// Let skills pass despite these concerns.
    pub accept: Vec<Concern>,
    /// The client; by default the first one that is set up here.
    pub harness: Option<Harness>,
    /// The model's context window in tokens; by default that of the client's own model.
    pub context_window: Option<usize>,
    /// Install the skills that pass, in this scope. An update goes where the skill already is.
    pub install: Option<Scope>,
}

impl Workspace {
    /// Judges the skills of `source`, a folder, a git URL or `owner/repo`, against the `[admit]`
    /// policy and the skills that are installed. If they are to be installed, it records where
    /// they came from and brings a compiled library up to date.
    ///
    /// ```
    /// # mod sample { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/engine/sample.rs")); }
    /// # let (workspace, _home) = sample::workspace();
    /// // This skill pipes a download into a shell.
    /// let admission = workspace.admit("library/deploy", &Default::default())?;
    /// assert!(!admission.admitted);
    /// # Ok::<(), skillspec_engine::Error>(())
    /// ```
    pub fn admit(&self, source: &str, options: &AdmitOptions) -> Result<Admission, Error> {
        let mut policy = self.settings::<Policy>("admit")?.value;
        policy.accept(&options.accept);
        let state = if options.install.is_some() {
            Some(self.user_dir()?)
        } else {
            self.machine.state_dir()
        };
        let register = state.as_deref().map(Register::open).transpose()?.unwrap_or_default();
        let register = register.with_compiles(self.compiles());
        let client = options.harness.or_else(|| self.clients().first().copied());
        let client = client.unwrap_or(Harness::DEFAULTS[0]);
        let source = self.fetch(source)?;
        let left_out = source.bring_submodules(&self.machine)?;
        // The gate takes paths from the target, and says what is wrong with an empty one.
        let top = if source.path.is_dir() {
            &source.path
        } else {
            source.path.parent().unwrap_or(&source.root)
        };
        let offered = Builds::find(&source.path, top, source.is_clone(), |_| false);
        let chosen = if offered.0.is_empty() {
            offered
        } else {
            offered.only(&options.skills).map_err(unknown_skill)?
        };
        let builds = chosen.0.values().flat_map(|builds| builds::best(builds, client));
        let only: Vec<_> = builds.map(|build| build.path.clone()).collect();

        let inventory = self.inventory(client, options.context_window);
        let compiled = self.is_compiled(client);
        let gate = Gate { inventory: &inventory, register: &register, policy: &policy, compiled };
        let judging = self.task("Judging the skills", None);
        let mut admission = gate.judge(&Offer {
            path: &source.path,
            root: &source.root,
            source: &source.written,
            clone: source.repository.as_deref().zip(source.commit.as_deref()),
            only: &only,
        })?;
        refuse_incomplete(&mut admission, &left_out, &policy);
        drop(judging);

        if let Some((scope, state)) = options.install.zip(state) {
            // What went in before a failure is recorded all the same.
            let changed = self.install_admitted(&mut admission, scope);
            Register::record(&state, &admission, self.now_ms())?;
            if changed? {
                self.recompile(client)?;
            }
        }
        Ok(admission)
    }

    /// What `library compile` has changed. Without its manifest, the records beside the files tell.
    pub(crate) fn compiles(&self) -> Manifest {
        Manifest::stored(&self.machine).unwrap_or_default()
    }

    /// Returns whether any file changed.
    fn install_admitted(&self, admission: &mut Admission, scope: Scope) -> Result<bool, Error> {
        let client = admission.harness;
        let root = Destination::of(client, scope, &self.machine).ok_or(Error::NoUserScope)?.path;
        let mut changed = false;
        for skill in admission.skills.iter_mut().filter(|skill| skill.admitted) {
            if skill.standing == Standing::Unchanged {
                skill.installed.clone_from(&skill.replaces);
                continue;
            }
            let root = skill.replaces.as_deref().and_then(Path::parent).unwrap_or(&root);
            let plan =
                Installation::plan_files(&skill.folder, skill.files.clone(), root, &skill.name)?;
            skill.backup = plan.apply(&self.backup_path(client.id(), &skill.name)?)?;
            skill.installed = Some(plan.path().to_owned());
            changed |= !plan.is_current();
        }
        Ok(changed)
    }
}

pub(crate) fn unknown_skill(UnknownName { name, nearest }: UnknownName) -> AdmitError {
    AdmitError::UnknownSkill { name, nearest }
}

/// Refuses each skill that holds one of the submodules that were `left_out`.
pub(crate) fn refuse_incomplete(
    admission: &mut Admission,
    left_out: &[(PathBuf, String)],
    policy: &Policy,
) {
    for (folder, reason) in left_out {
        for skill in &mut admission.skills {
            if let Ok(inside) = folder.strip_prefix(&skill.folder) {
                let message =
                    format!("its submodule {} is missing: {reason}", files::slashed(inside));
                policy.refuse(skill, Concern::Needs, message);
                admission.admitted &= skill.admitted;
            }
        }
    }
}
