//! Bare `skillspec`: what the project has, and the next step.

use skillspec_engine::survey::Survey;
use skillspec_parser::text::series;

use crate::env::Env;
use crate::output::count;
use crate::output::style::BOLD;
use crate::table;

pub(super) fn print(env: &Env) {
    let survey = env.survey();
    let mut found: Vec<_> = survey.instructions.iter().map(|file| env.show(file)).collect();
    found.extend((!survey.skills.is_empty()).then(|| count(survey.skills.len(), "skill")));
    outln!(
        "skillspec enforces the rules in AGENTS.md and in skills, and audits and installs skills.\n"
    );
    match &found[..] {
        [] => outln!("This folder has no AGENTS.md and no skills."),
        found => outln!("This project has {}.{}", series(found), state(&survey)),
    }
    outln!("\n{BOLD}Next{BOLD:#}");
    let row = |(command, job): (&str, &str)| [format!("  skillspec {command}"), job.to_owned()];
    table::print("<<", steps(&survey).take(3).map(row));
    outln!("\n`skillspec --help` lists the commands.");
}

fn state(survey: &Survey) -> &'static str {
    match (survey.has_contract, survey.has_hook) {
        (false, _) => " No rule is enforced yet.",
        (true, false) => " It has a contract, and no hook enforces it yet.",
        (true, true) => " It has a contract, and the hook is installed.",
    }
}

/// The commands that suit the project, the most useful first, each with what it does.
fn steps(survey: &Survey) -> impl Iterator<Item = (&'static str, &'static str)> {
    let Survey { has_contract, has_hook, has_runs, .. } = *survey;
    let has_skills = !survey.skills.is_empty();
    let has_prose = has_skills || !survey.instructions.is_empty();
    let steps = [
        (survey.missing_skills > 0, "sync", "install the skills that skillspec.lock pins"),
        (has_prose && !has_contract, "guard --dry-run", "see which rules a hook can enforce"),
        (has_prose && !has_contract, "guard --install", "enforce them"),
        (has_contract && !has_hook, "hook install", "enforce the contract in your agent"),
        (has_runs, "trace align", "see the verdict on the latest run"),
        (has_skills, "doctor", "find what is wrong with the skills"),
        (has_contract, "check", "run the checks that belong in CI"),
        (!has_prose, "add OWNER/REPO", "install skills, and pin them for your team"),
        (!has_prose, "init my-skill", "start a skill of your own"),
        (true, "budget", "see which installed skills your agent cannot see"),
    ];
    steps.into_iter().filter(|step| step.0).map(|(_, command, job)| (command, job))
}
