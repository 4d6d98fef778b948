//! The draft as commented YAML.

use rustc_hash::FxHashSet;
use serde_json::{Value, json};
use skillspec_parser::commands::IMPORT_SKILL;

use super::content::{Content, Jump, Limits, OPEN_ROUTE, Phase, Route};
use super::scenarios;
use super::words::IdGenerator;
use crate::author::draft::{Action, block_yaml};
use crate::author::quote::{flow_list, flow_scalar, yaml_scalar};
use crate::v2;

/// What the agent is told where no rule has picked one of several workflows.
const CHOOSE: &str =
    "Take the route that fits the request. If none does, read the skill's full text and follow it.";

pub(super) fn yaml(content: &Content) -> String {
    let mut writer = Writer { content, out: String::new() };
    writer.head();
    writer.review();
    writer.routes();
    writer.choice();
    writer.tools();
    writer.requirements();
    writer.quotes();
    writer.dependencies();
    writer.metadata();
    writer.tests();
    writer.out
}

struct Writer<'a> {
    content: &'a Content,
    out: String,
}

/// Writes a line at an indentation.
macro_rules! put {
    ($writer:expr, $indent:expr, $($text:tt)*) => {{
        $writer.out.extend(std::iter::repeat_n(' ', $indent));
        $writer.out.push_str(&format!($($text)*));
        $writer.out.push('\n');
    }};
}

impl Writer<'_> {
    fn head(&mut self) {
        let Content { id, title, description, description_line: line, .. } = self.content;
        put!(self, 0, "# Drafted by `{IMPORT_SKILL}`. Settle `review_required`, then compile.");
        put!(
            self,
            0,
            "# Line numbers are those of the skill's prose, the file under `entry.read`."
        );
        put!(self, 0, "schema: {}\nid: {}", v2::VERSION, yaml_scalar(id));
        put!(self, 0, "title: {}", yaml_scalar(title));
        put!(self, 0, "description: {}  # line {line}", yaml_scalar(description));
        if !self.content.triggers.is_empty() {
            put!(self, 0, "activation:  # line {line}\n  summary: {}", yaml_scalar(title));
            put!(self, 2, "keywords: {}", flow_list(&self.content.triggers));
        }
    }

    fn review(&mut self) {
        if !self.content.notes.is_empty() {
            put!(self, 0, "\nreview_required:  # delete each line once it is settled");
        }
        for note in &self.content.notes {
            put!(self, 2, "- {}", yaml_scalar(&format!("Line {}: {}.", note.line, note.text)));
        }
    }

    fn routes(&mut self) {
        let content = self.content;
        put!(self, 0, "\nentry:");
        put!(self, 2, "read: {}  # serves what no phase reads", yaml_scalar(&content.prose));
        self.boundary(2, &content.limits);
        put!(self, 0, "\nroutes:");
        if content.routes.len() > 1 {
            put!(self, 2, "- id: {OPEN_ROUTE}  # the default");
            put!(self, 4, "label: Choose a workflow\n    description: {CHOOSE}");
        }
        for route in &content.routes {
            put!(self, 2, "- id: {}  # line {}", yaml_scalar(&route.id), route.line);
            put!(self, 4, "label: {}", yaml_scalar(&route.label));
            match route.read.is_empty() {
                // An update fills this in when the prose gains such a section.
                true => put!(self, 4, "read: []  # sections that hold in every step"),
                false => self.read(4, &route.read),
            }
            self.boundary(4, &route.limits);
            if !route.phases.is_empty() {
                put!(self, 4, "execution_plan:\n      phases:");
            }
            route.phases.iter().for_each(|phase| self.phase(phase));
        }
    }

    fn phase(&mut self, phase: &Phase) {
        put!(self, 8, "- id: {}  # line {}", yaml_scalar(&phase.id), phase.line);
        put!(self, 10, "description: {}", yaml_scalar(&phase.description));
        self.read(10, &phase.read);
        put!(self, 10, "optional: true");
        self.list(10, "requires", &phase.requires);
        self.list(10, "forbid", &phase.limits.forbid);
        self.boundary(10, &Limits { forbid: Vec::new(), ask: phase.limits.ask.clone() });
        if !phase.jumps.is_empty() {
            put!(self, 10, "jumps:");
        }
        for Jump { when, to, reason, line } in &phase.jumps {
            put!(self, 12, "- when: {when}  # line {line}");
            put!(self, 14, "to_phase: {}", yaml_scalar(to));
            reason.iter().for_each(|reason| put!(self, 14, "reason: {}", yaml_scalar(reason)));
        }
    }

    fn read(&mut self, indent: usize, references: &[String]) {
        match references {
            [only] => put!(self, indent, "read: {}", yaml_scalar(only)),
            all => self.list(indent, "read", all),
        }
    }

    fn boundary(&mut self, indent: usize, limits: &Limits) {
        if !limits.forbid.is_empty() || !limits.ask.is_empty() {
            put!(self, indent, "tool_boundary:");
            self.list(indent + 2, "forbid", &limits.forbid);
            self.list(indent + 2, "permission_required_for", &limits.ask);
        }
    }

    /// Writes a list, on one line if that is short enough.
    fn list(&mut self, indent: usize, key: &str, items: &[String]) {
        let flow = flow_list(items);
        if indent + key.len() + flow.len() > 100 {
            put!(self, indent, "{key}:");
            items.iter().for_each(|item| put!(self, indent + 2, "- {}", yaml_scalar(item)));
        } else if !items.is_empty() {
            put!(self, indent, "{key}: {flow}");
        }
    }

    /// The rules that pick a workflow.
    fn choice(&mut self) {
        let routes = &self.content.routes;
        if routes.iter().any(|route| route.phrase.is_some()) {
            put!(self, 0, "\nrules:  # the last one that matches picks the route");
        }
        for Route { id, line, phrase, .. } in routes.iter().filter(|r| r.phrase.is_some()) {
            put!(self, 2, "- id: asks_for_{id}  # line {line}");
            put!(self, 4, "when: {{ user_says_any: {} }}", flow_list(phrase));
            put!(self, 4, "prefer: {}", yaml_scalar(id));
        }
    }

    fn tools(&mut self) {
        let tools = self.content.rules.iter().filter_map(|placed| match &placed.rule.action {
            Action::Deny(calls) | Action::Ask(calls) if !placed.rule.is_built_in() => {
                Some((&placed.rule.name, placed.rule.quote.line as usize, calls.fields()))
            }
            _ => None,
        });
        self.section("tools", tools.collect());
    }

    fn requirements(&mut self) {
        let rules = self.content.rules.iter().map(|placed| &placed.rule);
        let checks = rules.filter(|rule| matches!(rule.action, Action::Check(_))).map(|rule| {
            let fields = rule.fragment()["requirements"][&rule.name].take();
            (&rule.name, rule.quote.line as usize, fields)
        });
        let others = self.content.requirements.iter().map(|item| {
            let mut fields = json!({ "description": item.description });
            if item.user_turn {
                fields["user_turn"] = true.into();
            }
            (&item.name, item.line, fields)
        });
        self.section("requirements", checks.chain(others).collect());
    }

    fn quotes(&mut self) {
        let mut seen = FxHashSet::default();
        let rules = self.content.rules.iter().map(|placed| &placed.rule);
        let quotes = rules.filter(|rule| seen.insert(&rule.name));
        let quotes: Value = quotes.map(|rule| (rule.name.clone(), json!(rule.quote))).collect();
        if !seen.is_empty() {
            put!(self, 0, "\nquotes:  # what a denial repeats");
            self.block(2, &quotes);
        }
    }

    /// Writes a map whose entries each cite their line. Of two with one name, the first is kept.
    fn section(&mut self, key: &str, entries: Vec<(&String, usize, Value)>) {
        if !entries.is_empty() {
            put!(self, 0, "\n{key}:");
        }
        let mut seen = FxHashSet::default();
        for (name, line, fields) in entries.into_iter().filter(|(name, ..)| seen.insert(*name)) {
            put!(self, 2, "{}:  # line {line}", yaml_scalar(name));
            self.block(4, &fields);
        }
    }

    fn block(&mut self, indent: usize, map: &Value) {
        block_yaml(map).lines().for_each(|line| put!(self, indent, "{line}"));
    }

    fn dependencies(&mut self) {
        if !self.content.dependencies.is_empty() {
            put!(self, 0, "\ndependencies:");
        }
        let mut names = IdGenerator::default();
        for (program, line) in &self.content.dependencies {
            let (id, command) = (names.claim(&program.to_lowercase()), flow_scalar(program));
            put!(
                self,
                2,
                "{}: {{ kind: cli, command: {command} }}  # line {line}",
                yaml_scalar(&id)
            );
        }
    }

    fn metadata(&mut self) {
        put!(self, 0, "\nmetadata:\n  name: {}", yaml_scalar(&self.content.name));
    }

    fn tests(&mut self) {
        put!(self, 0, "\ntests:");
        for test in scenarios::of(self.content) {
            put!(self, 2, "- name: {}  # line {}", yaml_scalar(&test.name), test.line);
            self.block(4, &json!({ "input": test.input, "expect": test.expect }));
        }
    }
}
