//! Reads the cases of `claude plugin eval`: folders with a `prompt.md`, a `case.yaml` or both.

use std::path::Path;

use serde_json::Value;
use skillspec_parser::text::{one_line, shell_quote};
use skillspec_parser::{Skill, Source, files, yaml};
use walkdir::WalkDir;

use super::assertion::{Assertion, Calls, Entries, Haystack, NONE, SOME, Test, first, number};
use super::pattern::{Pattern, Place};
use super::{Case, Label, Problem, Subject, children};

const PROMPT: &str = "prompt.md";
const CASE: &str = "case.yaml";

pub(super) fn cases(evals: &Path, skills: &[Subject], problems: &mut Vec<Problem>) -> Vec<Case> {
    let mut walk = WalkDir::new(evals).min_depth(1).max_depth(4).sort_by_file_name().into_iter();
    let mut cases = Vec::new();
    while let Some(entry) = walk.next() {
        let Some(entry) = entry.ok().filter(|entry| entry.file_type().is_dir()) else { continue };
        let folder = entry.path();
        let has_graders = folder.join(PROMPT).is_file() && folder.join("graders").is_dir();
        if has_graders || folder.join(CASE).is_file() {
            let id = files::slashed(&files::relative(folder, evals));
            cases.extend(Reader { problems, text: String::new() }.case(folder, id, skills));
            walk.skip_current_dir();
        }
    }
    cases
}

struct Reader<'a> {
    problems: &'a mut Vec<Problem>,
    /// All of the case's files.
    text: String,
}

impl Reader<'_> {
    fn case(mut self, folder: &Path, id: String, skills: &[Subject]) -> Option<Case> {
        let [prompt_file, case_file] = [PROMPT, CASE].map(|name| folder.join(name));
        let (stated, mut assertions) = match case_file.is_file() {
            true => self.case_file(&case_file)?,
            false => Default::default(),
        };
        let (fields, body) =
            if prompt_file.is_file() { self.markdown(&prompt_file)? } else { Default::default() };
        let file = if body.is_empty() && case_file.is_file() { case_file } else { prompt_file };
        let prompt = Some(&*body).filter(|body| !body.is_empty());
        let Some(prompt) = prompt.or(stated["execution"]["prompt"].as_str()) else {
            return self.fault(&file, 1, "this case has no prompt");
        };
        let graders = children(&folder.join("graders")).into_iter();
        for file in graders.filter(|file| file.extension().is_some_and(|it| it == "md")) {
            let name = file.file_stem().unwrap_or_default().to_string_lossy();
            assertions.push(match self.markdown(&file) {
                Some((fields, body)) => self.grader(&name, &fields, &body, (&file, 1)),
                None => {
                    Assertion::new(name.into(), Test::Unusable("its file cannot be read".into()))
                }
            });
        }
        let setting =
            |key| [&fields, &stated["execution"], &stated].iter().find_map(|it| it[key].as_u64());
        let script = stated["context"]["scaffold_script"].as_str().map(|name| folder.join(name));
        script.iter().filter(|it| it.is_file()).for_each(|script| drop(self.source(script)));
        let has = |key: &str| !stated["context"][key].is_null();
        let (subject, label) = label(&assertions, skills);
        Some(Case {
            id,
            file,
            line: 1,
            prompt: prompt.to_owned(),
            subject,
            label,
            assertions,
            setup: script.map(|script| format!("bash {}", shell_quote(&script.to_string_lossy()))),
            unsupported: (has("history_file").then_some("continue an earlier conversation"))
                .or(has("add_dirs").then_some("need `add_dirs`")),
            runs: setting("runs"),
            max_turns: setting("max_turns"),
            timeout_seconds: setting("timeout_seconds"),
            source: self.text,
            ..Case::default()
        })
    }

    fn case_file(&mut self, file: &Path) -> Option<(Value, Vec<Assertion>)> {
        let source = self.source(file)?;
        let node = match yaml::parse(source.text()) {
            Ok(node) => node,
            Err(error) => return self.fault(file, source.line(error.span.start), &error.message),
        };
        let items = node.get("graders").map_or(&[][..], yaml::Node::items).iter();
        let graders = items.map(|item| {
            let fields = item.to_json();
            let name = first(&fields, "name type").as_str().unwrap_or("grader");
            self.grader(name, &fields, "", (file, source.line(item.span.start)))
        });
        Some((node.to_json(), graders.collect()))
    }

    /// The frontmatter and the body.
    fn markdown(&mut self, file: &Path) -> Option<(Value, String)> {
        let page = Skill::parse(file.to_owned(), self.source(file)?);
        let top = page.frontmatter();
        if let Some(problem) =
            top.problems.first().filter(|_| page.source().text().starts_with("---"))
        {
            return self.fault(file, page.source().line(problem.span.start), &problem.message);
        }
        let fields = top.fields.iter().map(|field| (field.key.clone(), field.value.to_json()));
        Some((fields.collect(), page.body().trim().to_owned()))
    }

    fn source(&mut self, file: &Path) -> Option<Source> {
        super::read(file, self.problems).inspect(|source| self.text.push_str(source.text()))
    }

    fn grader(
        &mut self,
        name: &str,
        fields: &Value,
        body: &str,
        (file, line): (&Path, usize),
    ) -> Assertion {
        let test = test(fields, body).unwrap_or_else(|why| {
            self.fault::<()>(file, line, &format!("the grader `{name}` cannot be used: {why}"));
            Test::Unusable(why)
        });
        let is_activation = matches!(&test, Test::Calls(calls, _) if calls.tool == "Skill");
        let needs_skill = fields["arm"].as_str().map_or(is_activation, |arm| arm != "both");
        let criteria = fields["criteria"].as_str().unwrap_or(body);
        let text = if matches!(test, Test::Prose) { one_line(criteria) } else { name.to_owned() };
        Assertion { text, test, needs_skill }
    }

    fn fault<T>(&mut self, file: &Path, line: usize, message: &str) -> Option<T> {
        self.problems.push(Problem::new(file, Some(line), message));
        None
    }
}

pub(crate) fn test(fields: &Value, body: &str) -> Result<Test, String> {
    let text = |key: &str| fields[key].as_str().ok_or_else(|| format!("it has no `{key}`"));
    Ok(match text("type")? {
        "regex" => {
            let pattern =
                text("pattern").or_else(|why| Some(body).filter(|it| !it.is_empty()).ok_or(why))?;
            let pattern = Pattern::regex(pattern, text("flags").unwrap_or_default())?;
            let bounds = match text("match").unwrap_or("contains") {
                "contains" => SOME,
                "not_contains" => NONE,
                other => {
                    let count = other.strip_prefix("count:").and_then(|n| n.trim().parse().ok());
                    count.map(|n| n..=n).ok_or(format!("`match: {other}` is not known"))?
                }
            };
            let within =
                match (fields["target"]["path"].as_str(), text("target").unwrap_or("last_message"))
                {
                    (Some(path), _) => Haystack::Files(vec![Place::new(path)?]),
                    (_, "last_message") => Haystack::Answer,
                    (_, "trace") => Haystack::Trace,
                    (_, "files") => Haystack::NewPaths,
                    (_, other) => return Ok(Test::Unusable(format!("skillspec has no `{other}`"))),
                };
            Test::Text(within, vec![pattern], bounds)
        }
        "tool_used" => {
            let max = number(&fields["max"]).unwrap_or(usize::MAX);
            Test::Calls(calls(fields)?, number(&fields["min"]).unwrap_or(max.min(1))..=max)
        }
        "tool_order" => Test::Order(calls(&fields["before"])?, calls(&fields["after"])?),
        "file_exists" => Test::Entries {
            kind: Entries::NewFiles,
            places: vec![Place::new(text("path")?)?],
            content: None,
            bounds: if fields["exists"] == false { NONE } else { SOME },
        },
        "llm" if body.is_empty() => text("criteria").map(|_| Test::Prose)?,
        "llm" => Test::Prose,
        "baseline" => {
            Test::Unusable("skillspec does not compare with a reference transcript".into())
        }
        other => return Err(format!("`type: {other}` is not known")),
    })
}

/// A tool's name, or a map with `tool` and `input_match`.
fn calls(value: &Value) -> Result<Calls, String> {
    let tool = value.as_str().or(value["tool"].as_str()).ok_or("it names no `tool`")?.to_owned();
    let input = value["input_match"].as_str().map(|text| Pattern::regex(text, "")).transpose()?;
    Ok(Calls { tool, input })
}

/// Which of a plugin's skills a case is about, going by the graders that look for its activation.
fn label(assertions: &[Assertion], skills: &[Subject]) -> (Option<usize>, Label) {
    let only = (skills.len() == 1).then_some(0);
    let labels = assertions.iter().filter_map(|assertion| {
        let Test::Calls(calls, bounds) = &assertion.test else { return None };
        let mut named = (0..skills.len()).filter(|at| calls.activates(&skills[*at].name));
        let at = named.next().filter(|_| named.next().is_none())?;
        (*bounds.start() > 0 || *bounds == NONE).then_some((*bounds == NONE, at))
    });
    match labels.min() {
        Some((is_negative, at)) => (Some(at), if is_negative { Label::NotOwn } else { Label::Own }),
        None => (only, Label::Unstated),
    }
}

impl Calls {
    /// Whether a call that activates the skill `name` is one of these. A run has a plugin's skills
    /// without the plugin, so the pattern is also tried on each `PLUGIN:name` that it spells out.
    pub(crate) fn activates(&self, name: &str) -> bool {
        let has_it = |pattern: &Pattern| {
            let is_part = |c: char| c.is_alphanumeric() || "-_".contains(c);
            let before_colons = pattern.text.split(':').rev().skip(1);
            let plugins = before_colons.filter_map(|text| text.rsplit(|c| !is_part(c)).next());
            let plugins = plugins.map(|plugin| format!("{plugin}:{name}"));
            let mut inputs =
                plugins.chain([name.to_owned()]).map(|it| serde_json::json!({ "skill": it }));
            inputs.any(|input| pattern.count(&input.to_string()).is_ok_and(|count| count > 0))
        };
        self.tool == "Skill" && self.input.as_ref().is_none_or(has_it)
    }
}
