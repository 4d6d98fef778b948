//! `skillspec trace show`.

use std::path::PathBuf;

use askama::Template;
use schemars::JsonSchema;
use serde::Serialize;
use skillspec_align::{Against, Moment, Report, Status as Verdict, Tone, align, timeline};
use skillspec_runtime::Context;

use super::{locate, utc};
use crate::env::Env;
use crate::error::CliError;
use crate::output::style::{BAD, BOLD, DIM, GOOD, WARN};
use crate::output::{self, Document};
use crate::run::completion;
use crate::{Status, contract, escape, table};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The run's folder or id; by default the latest
    run: Option<PathBuf>,
    /// The contract, for a skillspec/v0 run that does not say where it is
    #[arg(long, value_name = "SPEC")]
    spec: Option<PathBuf>,
    /// Print one self-contained HTML page
    #[arg(long, conflicts_with = "json")]
    html: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// What happened in a run, and the verdict on it.
#[derive(Serialize, JsonSchema, Template)]
#[template(path = "run.html")]
pub(crate) struct Timeline {
    run_id: String,
    title: String,
    input: String,
    started_unix_ms: u64,
    moments: Vec<Moment>,
    report: Report,
}

impl Document for Timeline {
    const SCHEMA: &'static str = "skillspec.timeline/v1";
}

pub(super) fn run(args: &Args, env: &Env, context: &Context) -> Result<Status, CliError> {
    let contract = contract::spec_arg::load_named(args.spec.as_deref(), env)?;
    let record = super::read(&locate(args.run.as_deref(), context)?, contract.as_ref(), context)?;
    let report = align(&record, Against::Current, false)?;
    let brief = record.run.brief().ok();
    let timeline = Timeline {
        run_id: report.run_id.clone(),
        title: brief.as_ref().map_or(&report.summary.skill_id, |brief| &brief.spec.title).clone(),
        input: brief.map(|brief| brief.decision.input).unwrap_or_default(),
        started_unix_ms: record.rows.first().map_or(0, |row| row.at_unix_ms),
        moments: timeline(&record),
        report,
    };
    if args.json {
        output::json(&timeline);
    } else if args.html {
        output::raw(crate::html::render(&timeline)? + "\n");
    } else {
        timeline.print();
        completion::print(&timeline.report, &record.run, env);
    }
    Ok(Status::Done)
}

impl Timeline {
    fn started(&self) -> String {
        utc(self.started_unix_ms, "%F %T UTC")
    }

    /// The time since the start: `4:07`, `2h05` or `3d`.
    fn offset(&self, moment: &Moment) -> String {
        let seconds = moment.at_unix_ms.saturating_sub(self.started_unix_ms) / 1000;
        match seconds / 3600 {
            0 => format!("{}:{:02}", seconds / 60, seconds % 60),
            hours @ ..100 => format!("{hours}h{:02}", seconds / 60 % 60),
            hours => format!("{}d", hours / 24),
        }
    }

    /// The moments, in stretches that each lie in one phase.
    fn stretches(&self) -> impl Iterator<Item = &[Moment]> {
        self.moments.chunk_by(|a, b| a.phase == b.phase)
    }

    fn print(&self) {
        outln!(
            "{BOLD}{}{BOLD:#}  {DIM}{}, {}{DIM:#}",
            escape::line(&self.title),
            escape::line(&self.run_id),
            self.started()
        );
        if !self.input.is_empty() {
            outln!("Request: {}", escape::short(&self.input, 200));
        }
        outln!();
        let row = |(index, moment): (usize, &Moment)| {
            let (mark, style) = match moment.tone {
                Tone::Good => ('✓', GOOD),
                Tone::Bad => ('✗', BAD),
                Tone::Notable => ('!', WARN),
                Tone::Plain => ('·', DIM),
            };
            let phase = moment.phase.as_deref().filter(|_| index == 0).unwrap_or_default();
            let grade =
                moment.grade.map_or(String::new(), |grade| format!(" {DIM}[{grade}]{DIM:#}"));
            let text =
                format!("{style}{mark}{style:#} {}{grade}", escape::short(&moment.text, 140));
            [
                table::cell(DIM, self.offset(moment)),
                table::cell(BOLD, escape::short(phase, 28)),
                text,
            ]
        };
        table::print(
            "  ><<",
            self.stretches().flat_map(|stretch| stretch.iter().enumerate()).map(row),
        );
        outln!();
    }
}
