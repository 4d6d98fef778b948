//! `skillspec trace review`.

mod html;
mod markdown;
mod terminal;
mod wording;

use std::path::PathBuf;

use skillspec_engine::review::{Review, ReviewOptions};
use skillspec_parser::files;

use crate::env::Env;
use crate::error::CliError;
use crate::output::style::BAD;
use crate::{Status, escape, output};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Transcripts, or folders of them; by default this project's sessions in every client
    transcript: Vec<PathBuf>,
    /// Grade against this contract or skill alone
    #[arg(long)]
    spec: Option<PathBuf>,
    /// Only the sessions of the last N days
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    days: Option<u32>,
    /// List every rule and every breach, and not only the first
    #[arg(long)]
    all: bool,
    /// Print one JSON document
    #[arg(long, group = "form")]
    json: bool,
    /// Print Markdown
    #[arg(long, group = "form")]
    markdown: bool,
    /// Print a self-contained page with a chart over time
    #[arg(long, group = "form")]
    html: bool,
    /// Write the page to this file
    #[arg(long, value_name = "FILE", requires = "html")]
    out: Option<PathBuf>,
}

pub(crate) fn run(args: &Args, env: &Env) -> Result<Status, CliError> {
    let mut options = ReviewOptions::default();
    (options.transcripts, options.spec, options.days) =
        (args.transcript.clone(), args.spec.clone(), args.days);
    let review = env.review(&options)?;
    print_problems(&review);
    let summary = &review.summary;
    if summary.transcripts + summary.unreadable == 0
        && !args.transcript.is_empty()
        && args.days.is_none()
    {
        return Err(CliError::new("there is no transcript there", WHERE));
    }
    match &args.out {
        Some(file) => {
            let written = files::write_atomic(&env.absolute(file), html::page(&review)?.as_bytes());
            written.map_err(|error| CliError::write(file, error))?;
            notice!("Wrote {}", env.show(&env.absolute(file)));
        }
        None if args.html => output::raw(html::page(&review)?),
        None if args.markdown => output::raw(markdown::page(&review, args.all)),
        None if args.json => output::json(&review),
        None if summary.transcripts == 0 && summary.unreadable > 0 => {}
        None => terminal::print(&review, args.all, env),
    }
    Ok(match summary {
        _ if summary.failed > 0 => Status::Failed,
        _ if summary.unreadable > 0 => Status::CouldNotRun,
        _ if summary.unproven > 0 || !review.problems.is_empty() => Status::Unproven,
        _ => Status::Done,
    })
}

const WHERE: &str =
    "name a file that a client wrote, or leave it out to find this project's sessions";

fn print_problems(review: &Review) {
    for problem in &review.problems {
        let line = problem.line.map(|line| format!(":{line}")).unwrap_or_default();
        notice!(
            "{BAD}error{BAD:#}: {}{line}: {}",
            escape::line(&problem.file),
            escape::line(&problem.message)
        );
    }
    match review.summary.unreadable {
        _ if review.problems.is_empty() => {}
        0 => notice!(
            "hint: the rest is graded, and a rule that the missing part could break is unproven"
        ),
        _ => notice!("hint: {WHERE}"),
    }
}

impl output::Document for Review {
    const SCHEMA: &'static str = "skillspec.trace-review/v1";
}
