//! Parameters: which ones a contract uses, and the contract with their values put in.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use skillspec_parser::text::shell_quote;

use super::{Additions, RequirementAdditions};
use crate::boundary::{PatternKind, check_pattern};
use crate::model::{Requirement, Spec};

/// The value of each parameter, by its name.
pub type Values = BTreeMap<String, String>;

/// The skill's folder.
pub const SKILL: &str = "skill";
/// Claude Code's name for the skill's folder. It is expanded in every version of the format.
pub const SKILL_DIR: &str = "CLAUDE_SKILL_DIR";
/// The repository's default branch.
pub const DEFAULT_BRANCH: &str = "default_branch";

/// The parameters that need no declaration, each with its value where there is no project, as in a
/// contract's own tests.
pub(crate) const BUILT_IN: [(&str, &str); 8] = [
    (SKILL, "skill"),
    ("test", "make test"),
    ("lint", "make lint"),
    ("build", "make build"),
    ("typecheck", "make typecheck"),
    ("tests", "{test,tests}/**"),
    ("sources", "{src,lib}/**"),
    (DEFAULT_BRANCH, "main"),
];

/// The name of each `${NAME}` in `text`.
pub(crate) fn named_in(text: &str) -> impl Iterator<Item = &str> {
    text.split("${").skip(1).filter_map(|rest| Some(rest.split_once('}')?.0))
}

impl Additions {
    /// Whether `name` is a parameter of a v2 contract.
    pub(crate) fn is_param(&self, name: &str) -> bool {
        self.params.contains_key(name)
            || name == SKILL_DIR
            || BUILT_IN.iter().any(|(known, _)| *known == name)
    }

    /// The default that the contract declares for a parameter.
    pub fn default_of(&self, name: &str) -> Option<&str> {
        self.params.get(name)?.default.as_deref()
    }
}

/// The parameters that `spec` declares or uses.
pub fn used(spec: &Spec) -> BTreeSet<String> {
    let (text, additions) = (json!(spec).to_string(), spec.additions());
    let counts = |name: &&str| *name == SKILL_DIR || (spec.is_v2() && additions.is_param(name));
    named_in(&text)
        .filter(counts)
        .map(str::to_owned)
        .chain(additions.params.keys().cloned())
        .collect()
}

/// The values to use where there is no project: the defaults, and examples for the built-ins.
pub fn examples(additions: &Additions) -> Values {
    let built_in = BUILT_IN.into_iter().chain([(SKILL_DIR, "skill")]);
    let defaults = additions.params.keys();
    let defaults = defaults.filter_map(|name| Some((name.as_str(), additions.default_of(name)?)));
    built_in.chain(defaults).map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}

/// What kind of text a value is put into, which decides how it is escaped.
#[derive(Clone, Copy)]
pub enum Syntax {
    /// A shell line.
    Shell,
    /// A path pattern.
    Glob,
    /// A regular expression.
    Regex,
    /// Words for the agent.
    Text,
}

impl Syntax {
    pub(crate) fn of_field(field: &str) -> Self {
        match field {
            "check" | "template" | "run" => Self::Shell,
            "read" | "write" | "exists" | "changed" | "watch" => Self::Glob,
            "content" | "output" | "contains" => Self::Regex,
            _ => Self::Text,
        }
    }
}

/// `text` with each `${NAME}` replaced by its value. A name without one is left as it is.
pub fn expand(text: &str, syntax: Syntax, values: &Values) -> String {
    let mut pieces = text.split("${");
    let mut expanded = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let found = piece.split_once('}');
        match found.and_then(|(name, rest)| Some((name, values.get(name)?, rest))) {
            Some((name, value, rest)) => {
                expanded += &escaped(name, value, syntax, &expanded);
                expanded += rest;
            }
            None => expanded.extend(["${", piece]),
        }
    }
    expanded
}

/// `value` as it must be written after `before`. A folder or a branch is only a name, whatever
/// characters it has. The other parameters hold commands and globs, which go in as they are.
fn escaped<'a>(name: &str, value: &'a str, syntax: Syntax, before: &str) -> Cow<'a, str> {
    let with_backslashes = |special: &str| {
        let marked = |c| [special.contains(c).then_some('\\'), Some(c)];
        value.chars().flat_map(marked).flatten().collect()
    };
    let is_name = [SKILL, SKILL_DIR, DEFAULT_BRANCH].contains(&name);
    let closes_quote = |quote: char| shlex::split(&format!("{before}{quote}")).is_some();
    match syntax {
        Syntax::Regex => regex::escape(value).into(),
        Syntax::Glob if is_name => with_backslashes("*?[]{}\\"),
        Syntax::Shell if is_name && closes_quote('"') => with_backslashes("\"$`\\"),
        Syntax::Shell if is_name && closes_quote('\'') => value.replace('\'', r"'\''").into(),
        Syntax::Shell if is_name => shell_quote(value),
        _ => value.into(),
    }
}

/// `spec` with `values` put in. A requirement that still lacks a value can then only be claimed,
/// and a tool loses the patterns that lack one. Their descriptions say how to set it.
pub fn resolve(spec: &Spec, values: &Values) -> Spec {
    let mut resolved = spec.clone();
    if !values.is_empty() {
        let mut json = json!(spec);
        expand_all(&mut json, "", values);
        resolved = serde_json::from_value(json).expect("only free text has changed");
    }
    if spec.is_v2() {
        let mut additions = resolved.additions();
        unbind_tools(spec, &mut resolved, &mut additions);
        unbind_requirements(&mut resolved, &mut additions);
        resolved.set_additions(&additions);
    }
    resolved
}

fn expand_all(value: &mut Value, field: &str, values: &Values) {
    match value {
        // The decision must not depend on the project.
        Value::Object(_) if field == "when" => {}
        // A quote stays as its author wrote it.
        Value::Object(_) if field == "quotes" => {}
        Value::String(text) => *text = expand(text, Syntax::of_field(field), values),
        Value::Array(items) => items.iter_mut().for_each(|item| expand_all(item, field, values)),
        Value::Object(map) => map.iter_mut().for_each(|(key, item)| expand_all(item, key, values)),
        _ => {}
    }
}

fn add_advice(description: &mut Option<String>, lead: &str, param: &str) {
    let advice = format!("{lead} until the user sets `{param}` under [params] in skillspec.toml.");
    *description = Some(description.iter().fold(advice, |advice, own| format!("{own} {advice}")));
}

fn unbind_requirements(spec: &mut Spec, additions: &mut Additions) {
    for (id, requirement) in &mut spec.requirements {
        let added = additions.requirement(id).clone();
        let texts = [&requirement.check, &requirement.exists, &requirement.changed];
        let texts = texts.into_iter().chain([&added.output, &added.contains]).flatten();
        let names = texts.chain(&added.watch).flat_map(|text| named_in(text));
        let unset = names.into_iter().find(|name| additions.is_param(name)).map(str::to_owned);
        if let Some(param) = unset {
            let mut description = requirement.description.take();
            add_advice(&mut description, "This can only be claimed", &param);
            *requirement = Requirement { description, ..Requirement::default() };
            let kept = RequirementAdditions { before: added.before, ..Default::default() };
            additions.requirements.insert(id.to_string(), kept);
        }
    }
}

/// A value that makes a pattern invalid counts as no value.
fn unbind_tools(written: &Spec, spec: &mut Spec, additions: &mut Additions) {
    let written_additions = written.additions();
    let lacking = |kind, (resolved, written): (&String, &String)| {
        let unset = named_in(resolved).find(|name| written_additions.is_param(name));
        let invalid =
            || named_in(written).next().filter(|_| check_pattern(kind, resolved).is_err());
        unset.or_else(invalid).map(str::to_owned)
    };
    for ((name, tool), as_written) in spec.tools.iter_mut().zip(written.tools.values()) {
        let added = additions.tool(name);
        let (except, written_except) = (added.excepted(), written_additions.tool(name).excepted());
        let lists =
            except.patterns().into_iter().zip(written_except.patterns()).zip(PatternKind::ALL);
        let in_except = lists.flat_map(|(((_, now), (_, then)), kind)| {
            now.iter().zip(then).filter_map(move |pair| lacking(kind, pair))
        });
        let in_content = added.content.iter().flat_map(|text| named_in(text));
        let in_content = in_content.filter(|name| additions.is_param(name)).map(str::to_owned);
        // Without its exceptions or its content, the tool would deny too much.
        let mut unset = in_except.chain(in_content).next();
        let drops_all = unset.is_some();
        let lists =
            [&mut tool.run, &mut tool.read, &mut tool.write, &mut tool.fetch, &mut tool.call];
        for ((list, (_, then)), kind) in
            lists.into_iter().zip(as_written.patterns()).zip(PatternKind::ALL)
        {
            let mut then = then.iter();
            list.retain(|now| {
                let lacks = then.next().and_then(|then| lacking(kind, (now, then)));
                let is_kept = lacks.is_none() && !drops_all;
                unset = unset.take().or(lacks);
                is_kept
            });
        }
        if let Some(param) = unset {
            add_advice(&mut tool.description, "A hook cannot check all of this", &param);
            additions.tools.entry(name.to_string()).or_default().unset = Some(param);
        }
    }
}

#[test]
fn a_folder_stays_one_word_wherever_it_stands_in_a_command() {
    let folder = r#"/my "skills"/it's $HOME"#;
    let values = Values::from([(SKILL.into(), folder.into()), ("test".into(), "make test".into())]);
    for line in ["sh ${skill}/a.sh", "sh \"${skill}/a.sh\"", "sh '${skill}'/a.sh"] {
        let words = shlex::split(&expand(line, Syntax::Shell, &values)).unwrap();
        assert_eq!(words, ["sh", &format!("{folder}/a.sh")], "{line}");
    }
    assert_eq!(expand("${test} ${HOME} ${", Syntax::Shell, &values), "make test ${HOME} ${");
}
