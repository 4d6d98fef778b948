//! What `compile` says.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_contract::keyword;
use skillspec_harness::loader::{Compiled, FileChange, Target};
use skillspec_parser::text::list_with_ellipsis;
use skillspec_parser::{Position, SKILL_FILE, Skill, Source};

use super::Args;
use crate::author::{named, typed};
use crate::contract::inputs;
use crate::error::CliError;
use crate::output::style::{BOLD, DIM, WARN};
use crate::output::{self, count};
use crate::snippet::Diagnostic;
use crate::{escape, github};

/// Where a diagnostic about a whole file points.
const TOP: Position = Position { line: 1, column: 1 };

#[derive(Default, Serialize, JsonSchema)]
pub(in crate::author) struct Report {
    pub(super) skills: Vec<SkillResult>,
    /// Why each of the other contracts could not be compiled.
    errors: Vec<String>,
    /// With `--check`, a message for each file that has changed since a contract was drafted from it.
    drifted: Vec<String>,
}

#[derive(Default, Serialize, JsonSchema)]
pub(super) struct SkillResult {
    pub(super) contract: String,
    pub(super) status: FolderStatus,
    pub(super) name: Option<String>,
    pub(super) target: Option<Target>,
    /// The compiled skill's folder.
    pub(super) folder: Option<String>,
    /// The estimated o200k tokens in the body of its `SKILL.md`.
    pub(super) body_tokens: Option<usize>,
    /// The files that were changed, or would be.
    pub(super) changes: Vec<FileChange>,
    pub(super) notes: Vec<String>,
    /// What was compiled, if it went to no folder.
    pub(super) text: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum FolderStatus {
    Written,
    Printed,
    /// The folder is up to date.
    Current,
    /// It is not, and was left so.
    Stale,
    /// There is no loader beside the contract, and so nothing to check.
    #[default]
    Uncompiled,
}

impl SkillResult {
    pub(super) fn uncompiled(spec: &Path) -> Self {
        Self { contract: named(spec), ..Self::default() }
    }

    pub(super) fn new(
        spec: &Path,
        target: Target,
        compiled: &Compiled,
        status: FolderStatus,
    ) -> Self {
        let entry = Skill::parse(PathBuf::from(SKILL_FILE), Source::from_text(&compiled.entry));
        let (name, body_tokens) = (Some(compiled.name.clone()), Some(entry.body_tokens()));
        Self { status, name, target: Some(target), body_tokens, ..Self::uncompiled(spec) }
    }

    fn folder(&self) -> &str {
        self.folder.as_deref().unwrap_or_default()
    }

    fn target(&self) -> &'static str {
        self.target.map_or("", Target::id)
    }

    fn print_stale(&self, annotate: bool) {
        const LISTED: usize = 4;
        let files = list_with_ellipsis(self.changes.iter().rev().map(|c| named(&c.path)), LISTED);
        let message = format!("the compiled skill is out of date: {files}");
        let (contract, folder) = (typed(&self.contract), typed(self.folder()));
        let help =
            format!("run `skillspec compile {contract} --target {} --out {folder}`", self.target());
        let file = named(&Path::new(self.folder()).join(SKILL_FILE));
        let diagnostic = Diagnostic {
            help: Some(&help),
            ..Diagnostic::error("stale-loader", &message, &file, TOP)
        };
        notice!("{}\n", diagnostic.render(None));
        if annotate {
            github::annotate(&diagnostic);
        }
    }

    fn print_changes(&self) {
        for change in &self.changes {
            let verb = keyword(&change.action);
            outln!("{verb} {}", escape::line(&named(&Path::new(self.folder()).join(&change.path))));
        }
    }

    fn print_written(&self) {
        let name = self.name.as_deref().unwrap_or_default();
        let (name, folder) = (escape::line(name), escape::line(self.folder()));
        outln!("Compiled {BOLD}{name}{BOLD:#} for {} into {folder}", self.target());
        let written = if self.changes.is_empty() {
            "no file".to_owned()
        } else {
            count(self.changes.len(), "file")
        };
        outln!(
            "  {written} changed; SKILL.md loads about {}",
            count(self.body_tokens.unwrap_or(0), "token")
        );
        self.notes.iter().for_each(|note| outln!("  {WARN}note{WARN:#}: {}", escape::line(note)));
        let client = self.target.unwrap_or(Target::Markdown).client();
        outln!(
            "{DIM}Next:{DIM:#} skillspec install skill {} --harness {client}",
            typed(self.folder())
        );
    }
}

impl Report {
    pub(super) fn printed(spec: &Path, target: Target, compiled: &Compiled, text: String) -> Self {
        let outcome = SkillResult {
            text: Some(text),
            ..SkillResult::new(spec, target, compiled, FolderStatus::Printed)
        };
        Self { skills: vec![outcome], ..Self::default() }
    }

    pub(super) fn add_error(&mut self, contract: &Path, error: &CliError, annotate: bool) {
        let message = error.to_string();
        if annotate {
            github::annotate(&Diagnostic::error("compile", &message, &named(contract), TOP));
        }
        self.errors.push(message);
    }

    pub(super) fn add_drift(&mut self, drift: &skillspec_contract::Diagnostic, args: &Args) {
        if !args.json {
            inputs::print(drift);
        }
        if args.github {
            inputs::annotate(drift);
        }
        self.drifted.push(format!("{}: {}", named(&drift.file), drift.message));
    }

    fn with(&self, status: FolderStatus) -> impl Iterator<Item = &SkillResult> {
        self.skills.iter().filter(move |outcome| outcome.status == status)
    }

    pub(super) fn has_stale(&self) -> bool {
        self.with(FolderStatus::Stale).next().is_some() || !self.drifted.is_empty()
    }

    pub(super) fn print(&self, args: &Args) {
        let tally = |status| self.with(status).count();
        match self.skills.as_slice() {
            _ if args.json => output::json(self),
            [] => {}
            _ if args.check => {
                self.with(FolderStatus::Stale).for_each(|outcome| outcome.print_stale(args.github));
                let (current, stale) =
                    (count(tally(FolderStatus::Current), "skill"), tally(FolderStatus::Stale));
                let uncompiled = Some(tally(FolderStatus::Uncompiled)).filter(|&n| n > 0);
                let uncompiled = uncompiled.map(|n| format!(", {n} with no loader to check"));
                let drifted = Some(self.drifted.len()).filter(|&n| n > 0);
                let drifted = drifted.map(|n| format!(", {n} drifted from the prose"));
                let more: String = uncompiled.into_iter().chain(drifted).collect();
                outln!("{current} up to date, {stale} stale{more}");
            }
            all if args.dry_run => {
                all.iter().for_each(SkillResult::print_changes);
                outln!("{} would change", count(all.iter().map(|o| o.changes.len()).sum(), "file"));
            }
            [only] => only.print_written(),
            all => {
                let out = args.out.as_deref().map(named).unwrap_or_default();
                let (skills, out) = (count(all.len(), "skill"), escape::line(&out));
                outln!(
                    "Compiled {BOLD}{skills}{BOLD:#} into {out}; {} changed",
                    tally(FolderStatus::Written)
                );
                let noted = all.iter().filter(|outcome| !outcome.notes.is_empty()).count();
                if noted > 0 {
                    outln!(
                        "  `--json` has notes on {}, such as points still to review",
                        count(noted, "skill")
                    );
                }
            }
        }
    }
}
