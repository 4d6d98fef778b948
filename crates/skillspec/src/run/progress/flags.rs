//! The flags that say which run a short verb acts on, and what it prints.

use std::path::PathBuf;

use skillspec_engine::Error;
use skillspec_engine::run::{Progress, Reply};

use crate::Status;
use crate::env::Env;
use crate::error::CliError;
use crate::run::serve::{self, Form};

#[derive(clap::Args)]
pub(super) struct RunFlags {
    /// The run's folder or id; by default the open run of this session or project
    #[arg(long, value_name = "RUN")]
    pub(super) run: Option<PathBuf>,
    #[command(flatten)]
    pub(super) form: Form,
}

impl RunFlags {
    pub(super) fn find<'a>(&self, env: &'a Env) -> Result<Progress<'a>, Error> {
        env.progress(self.run.as_deref(), self.form.view())
    }

    /// Takes a step, and prints the gate that follows.
    pub(super) fn step(
        &self,
        env: &Env,
        step: impl FnOnce(Progress) -> Result<Reply, Error>,
    ) -> Result<Status, CliError> {
        serve::reply(&step(self.find(env)?)?, self.form.view())
    }
}
