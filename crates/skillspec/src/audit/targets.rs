//! From the targets on the command line to folders on disk, and back to paths that a user knows.

use std::path::Path;

use skillspec_doctor::{Finding, Root, SkillReport};
use skillspec_parser::{Position, SKILL_FILE, files};

use super::args::Args;
use super::changed;
use crate::env::Env;
use crate::error::CliError;
use crate::snippet::{self, Diagnostic};
use crate::target::{self, Target};

pub(super) struct Targets {
    pub(super) roots: Vec<Root>,
    /// A clone lasts as long as its target.
    _fetched: Vec<Target>,
}

impl Targets {
    pub(super) fn fetch(args: &Args, env: &Env) -> Result<Self, CliError> {
        let (mut roots, mut fetched) = (Vec::new(), Vec::new());
        for text in &args.targets {
            let target = target::fetch(text, env)?;
            let needs_checkout = (args.fix && !args.diff, args.changed_since.is_some());
            if target.is_clone() && needs_checkout != (false, false) {
                let flag = if needs_checkout.0 { "--fix" } else { "--changed-since" };
                return Err(CliError::new(
                    format!("{flag} needs a local folder, and {} is a URL", target.source()),
                    "clone it yourself first; --diff shows the repairs of any target",
                ));
            }
            let mut root = Root::new(skill_of(&target)?);
            root.source = target.source().to_owned();
            root.commit = target.commit().map(str::to_owned);
            root.foreign = target.is_clone();
            if let Some(reference) = &args.changed_since {
                root.changed = Some(changed::since(reference, &root.folder, env)?);
            }
            roots.push(root);
            fetched.push(target);
        }
        Ok(Self { roots, _fetched: fetched })
    }
}

/// A bundled file stands for its skill, so that a commit hook can pass the files that changed.
fn skill_of(target: &Target) -> Result<&Path, CliError> {
    let path = target.path();
    if !path.is_file() || path.file_name().is_some_and(|n| n.eq_ignore_ascii_case(SKILL_FILE)) {
        return Ok(path);
    }
    let mut above = path.ancestors().skip(1);
    let is_markdown = path.extension().is_some_and(|end| end.eq_ignore_ascii_case("md"));
    let holder = above.find(|folder| folder.join(SKILL_FILE).is_file());
    let holder = holder.filter(|folder| !target.is_clone() || folder.starts_with(target.root()));
    holder.or(is_markdown.then_some(path)).ok_or_else(|| {
        let error = format!("`{}` is not a skill, and is in none", target.source());
        CliError::new(error, "name a folder or a SKILL.md; unpack an archive first")
    })
}

/// Spells a report's paths, which start from their targets, for a reader.
#[derive(Clone, Copy)]
pub(super) struct Places<'a> {
    pub(super) roots: &'a [Root],
    pub(super) env: &'a Env,
}

impl Places<'_> {
    /// From the working directory if the target is below it, so that an editor, a patch or a
    /// code scanner finds the file. Otherwise from the target.
    pub(super) fn file(&self, target: usize, file: &str) -> String {
        let root = &self.roots[target];
        match root.join(file).strip_prefix(self.env.cwd()) {
            Ok(inside) if !root.foreign => files::slashed(inside),
            _ if self.roots.len() > 1 => self.through_source(target, file),
            _ => file.to_owned(),
        }
    }

    /// `file:line`.
    pub(super) fn finding(&self, finding: &Finding) -> String {
        let file = self.file(finding.target, &finding.file);
        finding.line.map_or(file.clone(), |line| format!("{file}:{line}"))
    }

    /// What tells a skill from the others of its report.
    pub(super) fn skill(&self, skill: &SkillReport) -> String {
        match skill.path.as_str() {
            path if self.roots.len() > 1 => self.file(skill.target, path),
            "." => skill.name.clone().unwrap_or_else(|| self.roots[skill.target].source.clone()),
            path => path.to_owned(),
        }
    }

    /// The targets, as they were written.
    pub(super) fn title(&self) -> String {
        match self.roots {
            [root] => root.source.clone(),
            roots => format!("{} targets", roots.len()),
        }
    }

    fn through_source(&self, target: usize, file: &str) -> String {
        let root = &self.roots[target];
        if root.foreign {
            format!("{}/{file}", root.source)
        } else {
            self.env.show(&root.join(file))
        }
    }
}

/// The finding as the terminal, SARIF and annotations take it, in `file`.
pub(super) fn diagnostic<'a>(finding: &'a Finding, file: &'a str) -> Diagnostic<'a> {
    use skillspec_doctor::Severity::{Error, Info, Warning};
    Diagnostic {
        severity: match finding.severity {
            Error => snippet::Severity::Error,
            Warning => snippet::Severity::Warning,
            Info => snippet::Severity::Info,
        },
        code: finding.rule,
        message: &finding.message,
        help: Some(&finding.help),
        file,
        start: finding.line.zip(finding.column).map(|(line, column)| Position { line, column }),
    }
}
