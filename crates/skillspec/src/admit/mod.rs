//! `skillspec admit`.

mod text;

use std::path::Path;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use skillspec_discovery::admit::{
    Admission, AdmitError, Concern, Gate, Offer, Policy, Register, RegisterError, Standing,
};
use skillspec_harness::Harness;
use skillspec_harness::loader::Installation;

use crate::cli::harness_parser;
use crate::env::Env;
use crate::error::CliError;
use crate::output::{self, Document, count};
use crate::schema::Format;
use crate::{Status, author, budget, library, target};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Judge a skill or plugin before it is installed, and install what passes
    #[command(
        after_help = "Examples:\n  skillspec admit owner/repo\n  skillspec admit owner/repo --skill pdf --install\n  skillspec admit ./my-skill --accept name --install"
    )]
    Admit(Args),
}

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A folder, a SKILL.md, a git URL, owner/repo, or a GitHub tree or blob URL
    target: String,
    /// Install the skills that pass, and record where they came from
    #[arg(long)]
    install: bool,
    /// Only this skill of the target, by name or path; repeat for more
    #[arg(long = "skill", value_name = "NAME")]
    skills: Vec<String>,
    /// Let skills pass despite this concern; repeat for more
    #[arg(long, value_name = "CONCERN", value_delimiter = ',', value_parser = concern_parser())]
    accept: Vec<Concern>,
    /// The client; by default the first one that is set up here
    #[arg(long, value_parser = harness_parser())]
    harness: Option<Harness>,
    /// Install for this project or for the user; an update goes where the skill is
    #[arg(long, value_enum, default_value = "user")]
    scope: author::Scope,
    /// The model's context window in tokens, such as 200k; by default that of the client's model
    #[arg(long, value_name = "N", value_parser = budget::token_count)]
    context_window: Option<usize>,
    /// Show every skill in full, not only the first few
    #[arg(long)]
    all: bool,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

fn concern_parser() -> impl TypedValueParser<Value = Concern> {
    PossibleValuesParser::new(Concern::ALL.iter().map(|concern| concern.id()))
        .try_map(|id| serde_json::from_value::<Concern>(id.into()))
}

impl Document for Admission {
    const SCHEMA: &'static str = "skillspec.admit/v1";
}

pub(crate) fn schemas() -> Vec<Format> {
    vec![Format::of::<Admission>()]
}

pub(crate) fn run(Command::Admit(args): Command, env: &Env) -> Result<Status, CliError> {
    let mut policy = env.settings::<Policy>("admit")?.value;
    policy.accept(&args.accept);
    let state = if args.install { Some(env.require_user_dir()?) } else { env.user_dir() };
    let register = state.as_deref().map(Register::open).transpose()?.unwrap_or_default();
    let present = || budget::present(env).first().copied();
    let harness = args.harness.or_else(present).unwrap_or(Harness::Claude);
    let target = target::fetch(&args.target, env)?;

    let spinner = output::progress("Judging the skills", None);
    let mut inventory = harness.inventory(&env.machine);
    inventory.limits.context_window =
        args.context_window.unwrap_or(inventory.limits.context_window);
    let compiled = library::is_compiled(env, harness);
    let gate = Gate { inventory: &inventory, register: &register, policy: &policy, compiled };
    let mut admission = gate.judge(&Offer {
        path: target.path(),
        root: target.root(),
        source: target.source(),
        clone: target.repository().zip(target.commit()),
        only: &args.skills,
    })?;
    drop(spinner);

    if let Some(state) = state.filter(|_| args.install) {
        // What went in before a failure is recorded all the same.
        let installed = install(&mut admission, args.scope, env);
        Register::record(&state, &admission, env.now_ms())?;
        if installed? {
            library::recompile(env, harness)?;
        }
    }
    if args.json {
        output::json(&admission);
    } else {
        text::print(env, &admission, args.all);
        conclude(&admission, args.install);
    }
    Ok(Status::passed_if(admission.admitted))
}

/// Returns whether any file changed.
fn install(admission: &mut Admission, scope: author::Scope, env: &Env) -> Result<bool, CliError> {
    let root = scope.root(admission.harness, env)?;
    let mut changed = false;
    for skill in admission.skills.iter_mut().filter(|skill| skill.admitted) {
        if skill.standing == Standing::Unchanged {
            skill.installed.clone_from(&skill.replaces);
            continue;
        }
        let root = skill.replaces.as_deref().and_then(Path::parent).unwrap_or(&root);
        let plan = Installation::plan(&skill.folder, root, &skill.name)?;
        skill.backup =
            plan.apply(&author::backup_path(env, admission.harness.id(), &skill.name)?)?;
        skill.installed = Some(plan.path().to_owned());
        changed |= !plan.is_current();
    }
    Ok(changed)
}

fn conclude(admission: &Admission, installed: bool) {
    let passed = admission.skills.iter().filter(|skill| skill.admitted).count();
    let refused = admission.skills.len() - passed;
    let done = if installed { "installed" } else { "passed" };
    outln!("{} {done}, {} refused.", count(passed, "skill"), output::number(refused));
    if installed && passed > 0 && !admission.plugins.is_empty() {
        outln!("A plugin's hooks, servers and commands come only with the client's own installer.");
    }
    let objections = admission.skills.iter().flat_map(|skill| &skill.objections);
    if let Some(first) = objections.into_iter().find(|objection| objection.refuses) {
        let concern = first.concern;
        notice!("hint: `--accept {concern}` overrules that concern; docs/admit.md has the policy");
    } else if !installed {
        notice!("hint: add --install to install");
    }
}

impl From<AdmitError> for CliError {
    fn from(error: AdmitError) -> Self {
        if let AdmitError::Copy(error) = error {
            return error.into();
        }
        let hint = match &error {
            AdmitError::UnknownSkill { nearest: Some(name), .. } => {
                format!("did you mean `{name}`?")
            }
            AdmitError::UnknownSkill { .. } => {
                "run it with --all and no --skill for the names".into()
            }
            AdmitError::Empty(_) => "a skill is a folder with a SKILL.md; check the path".into(),
            _ => "check the path and its permissions".into(),
        };
        Self::new(error, hint)
    }
}

impl From<RegisterError> for CliError {
    fn from(error: RegisterError) -> Self {
        let hint = match error {
            RegisterError::Read(error) => return error.into(),
            RegisterError::Write { path, cause } => return Self::write(&path, cause),
            RegisterError::Format { .. } => "upgrade skillspec",
            _ => "correct that line, or move the file away to forget where skills came from",
        };
        Self::new(error, hint)
    }
}
