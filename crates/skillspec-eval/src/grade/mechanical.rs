//! The assertions that need no model.

use skillspec_harness::Harness;
use skillspec_harness::headless::{Call, Ending};
use skillspec_parser::Source;
use skillspec_parser::text::{count, join, truncate};

use super::{Evidence, TRANSCRIPT};
use crate::cases::assertion::{Assertion, Bounds, Calls, Entries, Haystack, Test};
use crate::cases::pattern::{Pattern, Place};
use crate::error::in_words;
use crate::{Graded, Verdict, workspace};

/// Whether it holds and what was found, or why that cannot be told.
type Finding = Result<(bool, String), String>;

/// The tools of Claude Code that Codex has a counterpart of.
const SHARED_TOOLS: [&str; 4] = ["Bash", "Edit", "Write", "Skill"];

impl Evidence<'_> {
    pub(crate) fn grade(&self, assertion: &Assertion) -> Graded {
        let (status, evidence) = match self.find(&assertion.test) {
            Ok((true, found)) => (Verdict::Pass, found),
            Ok((false, found)) => (Verdict::Fail, found),
            Err(why) => (Verdict::Unproven, why),
        };
        Graded {
            text: assertion.text.clone(),
            status,
            evidence,
            needs_skill: assertion.needs_skill,
        }
    }

    fn find(&self, test: &Test) -> Finding {
        match test {
            Test::Text(within, patterns, bounds) => self.search(within, patterns, bounds),
            Test::Entries { kind, places, content, bounds } => {
                let found = self.entries(*kind, places, content.as_ref())?;
                let noun = if *kind == Entries::Folders { "folder" } else { "file" };
                Ok((
                    bounds.contains(&found),
                    format!("found {} for `{}`", count(found, noun), places[0].text),
                ))
            }
            Test::Calls(calls, bounds) if calls.tool == "Skill" => {
                let found = self.activated.iter().any(|name| calls.activates(name));
                Ok((
                    if found { *bounds.end() > 0 } else { *bounds.start() == 0 },
                    self.activations(),
                ))
            }
            Test::Calls(calls, bounds) => {
                let found = self.positions(calls)?.len();
                Ok((
                    bounds.contains(&found),
                    format!("{} of `{}`", count(found, "such call"), calls.tool),
                ))
            }
            Test::Order(first, second) => {
                Ok(match (self.positions(first)?.first(), self.positions(second)?.first()) {
                    (Some(a), Some(b)) => {
                        (a < b, format!("they are calls {} and {}", a + 1, b + 1))
                    }
                    (None, _) => (false, format!("no such call of `{}`", first.tool)),
                    (_, None) => (false, format!("no such call of `{}`", second.tool)),
                })
            }
            Test::Command(line, limit) => {
                let machine = self.shell.ok_or("commands run only with --allow-commands")?;
                let ended =
                    workspace::shell(line, machine, *limit, &self.folder.join("command.log"))?;
                Ok((ended.is_ok(), ended.err().unwrap_or_else(|| "exit status: 0".to_owned())))
            }
            Test::Completed => Ok(match self.session.ending {
                Ending::Completed => (true, "the agent finished".to_owned()),
                _ => (false, "the agent used up its turns".to_owned()),
            }),
            Test::Fired { skill, expected } => {
                // An assertion may give a part of the path, such as `SKILL.md`.
                let fired = self.activated.iter().any(|name| {
                    format!("skills/{name}/SKILL.md").contains(skill)
                        || skill.ends_with(&format!("/{name}/SKILL.md"))
                });
                Ok((fired == *expected, self.activations()))
            }
            Test::Prose => Err("it takes a judge: pass --judge".to_owned()),
            Test::Unusable(why) => Err(why.clone()),
        }
    }

    fn activations(&self) -> String {
        self.activated
            .first()
            .map_or("no skill was activated".to_owned(), |it| format!("`{it}` was activated"))
    }

    fn search(&self, within: &Haystack, patterns: &[Pattern], bounds: &Bounds) -> Finding {
        let (answer, files) = (self.session.answer.clone(), self.files);
        let (name, texts) = match within {
            Haystack::Answer => ("the answer".to_owned(), vec![answer]),
            Haystack::Output => {
                let changed = files.changed_files().filter_map(|path| files.text(path));
                ("the answer and the changed files".to_owned(), changed.chain([answer]).collect())
            }
            Haystack::NewPaths => {
                ("the new files' paths".to_owned(), vec![join(files.new_files(), "\n")])
            }
            Haystack::Trace if self.client != Harness::Claude => {
                return Err("it is written for the events of Claude Code".to_owned());
            }
            Haystack::Trace => {
                let trace =
                    Source::read(&self.folder.join(TRANSCRIPT), 256 << 20).map_err(in_words)?;
                ("the transcript".to_owned(), vec![trace.into_text()])
            }
            Haystack::Files(places) => {
                let found =
                    places.iter().map(|it| (it, self.files_at(it))).find(|(_, it)| !it.is_empty());
                let Some((place, paths)) = found else {
                    return Ok((false, format!("there is no file `{}`", places[0].text)));
                };
                let read = |path: &&str| files.text(path).ok_or(format!("`{path}` cannot be read"));
                (format!("`{}`", place.text), paths.iter().map(read).collect::<Result<_, _>>()?)
            }
        };
        let mut finding = (true, String::new());
        for pattern in patterns {
            let found = texts.iter().map(|text| pattern.count(text)).sum::<Result<usize, _>>()?;
            let shown = truncate(&pattern.text, 80, "…");
            finding = (
                bounds.contains(&found),
                format!("`{shown}` occurs {} in {name}", count(found, "time")),
            );
            if !finding.0 {
                break;
            }
        }
        Ok(finding)
    }

    fn files_at<'a>(&'a self, place: &'a Place) -> Vec<&'a str> {
        match self.files.file(&place.text) {
            // It may be one that is not listed, such as `.git/COMMIT_EDITMSG`.
            Some(_) => vec![&place.text],
            None => self.files.files().filter(|path| place.covers(path)).collect(),
        }
    }

    fn entries(
        &self,
        kind: Entries,
        places: &[Place],
        content: Option<&Pattern>,
    ) -> Result<usize, String> {
        let all: Vec<_> = match kind {
            Entries::Folders => self.files.folders().collect(),
            Entries::NewFiles => self.files.new_files().collect(),
            Entries::Files | Entries::FilesBelow => self.files.files().collect(),
        };
        let fits = if kind == Entries::FilesBelow { Place::covers } else { Place::matches };
        let named = all.into_iter().filter(|path| places.iter().any(|place| fits(place, path)));
        let counted = named.map(|path| match content {
            Some(pattern) => Ok(pattern.count(&self.files.text(path).unwrap_or_default())?.min(1)),
            None => Ok(1),
        });
        counted.sum()
    }

    /// Where such calls stand among the agent's.
    fn positions(&self, calls: &Calls) -> Result<Vec<usize>, String> {
        if self.client != Harness::Claude && !SHARED_TOOLS.contains(&&*calls.tool) {
            return Err(format!("{} has no tool `{}`", self.client.label(), calls.tool));
        }
        let is_one = |call: &Call| match (&*calls.tool, &calls.input) {
            ("Skill", _) => Ok(call.skill().is_some_and(|name| calls.activates(&name))),
            (tool, _) if tool != call.tool => Ok(false),
            (_, Some(pattern)) => pattern.count(&call.input.to_string()).map(|found| found > 0),
            (_, None) => Ok(true),
        };
        let all = self.session.calls.iter().enumerate();
        all.filter_map(|(at, call)| is_one(call).map(|it| it.then_some(at)).transpose()).collect()
    }
}
