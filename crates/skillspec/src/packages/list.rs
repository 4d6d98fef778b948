//! `skillspec list`.

use skillspec_engine::packages::{Listed, ListedSkill, SkillState};
use skillspec_engine::{Harness, Scope};
use skillspec_parser::text::list_and_more;

use crate::cli::values::{harness_parser, scope_parser};
use crate::env::Env;
use crate::error::CliError;
use crate::escape::{line, short};
use crate::output::style::{BAD, DIM, GOOD, WARN};
use crate::{Status, output, table};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Exit with 1 if a pinned skill is edited or missing
    #[arg(long)]
    check: bool,
    /// Only this client's skills; repeat for more
    #[arg(long, value_name = "H", value_delimiter = ',', value_parser = harness_parser())]
    harness: Vec<Harness>,
    /// Only the project's skills, or only the user's
    #[arg(long, value_parser = scope_parser())]
    scope: Option<Scope>,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: &Args, env: &Env) -> Result<Status, CliError> {
    let listed = env.list(args.scope, &args.harness)?;
    output::json_or(args.json, &listed, |listed| print(env, listed));
    Ok(Status::passed_if(!args.check || listed.matches_lock()))
}

fn print(env: &Env, listed: &Listed) {
    if listed.skills.is_empty() {
        outln!("No skill is installed. `skillspec add SOURCE` installs some.");
    } else {
        let titles = ["skill", "state", "source", "commit", "notes"];
        table::print_titled("<<<<<", DIM, titles, listed.skills.iter().map(|it| row(env, it)));
    }
    for (scope, flag) in [(Scope::Project, ""), (Scope::User, " --scope user")] {
        let has = |test: fn(&ListedSkill) -> bool| {
            listed.skills.iter().any(|it| it.scope == scope && test(it))
        };
        if has(|it| it.state == SkillState::Missing) {
            notice!("hint: `skillspec sync{flag}` installs what is missing");
        } else if has(|it| it.state == SkillState::Unmanaged && it.source.is_some()) {
            notice!("hint: `skillspec sync{flag}` adopts the skills whose source is known");
        } else if has(|it| it.state == SkillState::Edited) {
            notice!(
                "hint: `update` keeps your edits, and `skillspec sync --force{flag}` takes them back"
            );
        }
    }
    listed.warnings.iter().for_each(|warning| output::warn(warning));
    if listed.interrupted {
        output::warn("a change was cut short; `skillspec sync` finishes it");
    }
}

fn row(env: &Env, skill: &ListedSkill) -> [String; 5] {
    let style = match skill.state {
        SkillState::Clean => GOOD,
        SkillState::Edited => WARN,
        SkillState::Missing => BAD,
        _ => DIM,
    };
    [
        env.show(&skill.path),
        table::cell(style, skill.state.id()),
        line(skill.source.as_deref().unwrap_or_default().trim_start_matches("https://"))
            .into_owned(),
        format!("{:.7}", skill.commit.as_deref().unwrap_or_default()),
        short(&skill.detail.clone().unwrap_or_else(|| list_and_more(&skill.edits, 3)), 60),
    ]
}
