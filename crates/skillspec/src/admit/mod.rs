//! `skillspec admit`.

pub(crate) mod text;

use skillspec_discovery::admit::{Admission, Concern};
use skillspec_engine::admit::AdmitOptions;
use skillspec_engine::{Harness, Scope};

use crate::cli::values::{concern_parser, harness_parser, scope_parser, token_count};
use crate::env::Env;
use crate::error::CliError;
use crate::output::{self, count};
use crate::{Status, signals};

#[derive(clap::Subcommand)]
#[command(defer = true)]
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
    #[arg(long, value_parser = scope_parser(), default_value = "user")]
    scope: Scope,
    /// The model's context window in tokens, such as 200k; by default that of the client's model
    #[arg(long, value_name = "N", value_parser = token_count)]
    context_window: Option<usize>,
    /// Show every skill in full, not only the first few
    #[arg(long)]
    all: bool,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

documents! {
    Admission = "skillspec.admit/v1",
}

pub(crate) fn run(Command::Admit(args): Command, env: &Env) -> Result<Status, CliError> {
    let mut options = AdmitOptions::default();
    (options.skills, options.accept) = (args.skills, args.accept);
    (options.harness, options.context_window) = (args.harness, args.context_window);
    options.install = args.install.then_some(args.scope);
    signals::clean_up_first();
    let admission = env.admit(&args.target, &options)?;
    if args.json {
        output::json(&admission);
    } else {
        text::print(env, &admission, args.all);
        conclude(&admission, args.install);
    }
    Ok(Status::passed_if(admission.admitted))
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
        notice!(
            "hint: `--accept {concern}` overrules that concern once, and `[admit]` in skillspec.toml sets the policy"
        );
    } else if !installed {
        notice!("hint: add --install to install");
    }
}
