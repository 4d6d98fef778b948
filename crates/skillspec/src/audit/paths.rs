//! Where a finding is, in terms that a user knows.

use skillspec_doctor::{Finding, Report, Root, SkillReport};
use skillspec_parser::{Position, files, git};

use crate::env::Env;
use crate::snippet::Diagnostic;

/// Spells a report's paths, which start from their targets, for a reader.
#[derive(Clone, Copy)]
pub(super) struct Paths<'a> {
    pub(super) roots: &'a [Root],
    pub(super) env: &'a Env,
}

impl Paths<'_> {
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

    /// The file of `finding` for SARIF and annotations.
    pub(super) fn for_scanner(&self, finding: &Finding, report: &Report) -> String {
        let (root, file) = (&self.roots[finding.target], finding.file_to_show(report, self.roots));
        let path = root.join(&file);
        match root.foreign || git::repository_of(&path).is_none() {
            true => self.file(finding.target, &file),
            false => files::slashed(&path),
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
    Diagnostic {
        severity: finding.severity,
        code: finding.rule,
        message: &finding.message,
        help: Some(&finding.help),
        file,
        start: finding.line.zip(finding.column).map(|(line, column)| Position { line, column }),
    }
}
