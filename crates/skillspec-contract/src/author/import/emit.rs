//! The draft as commented YAML.

use skillspec_parser::commands::IMPORT_SKILL;
use skillspec_parser::text::truncate_words;

use super::bind::Enforcement;
use super::content::{Content, Forbid, Limits, OPEN_ROUTE, Phase, Route};
use super::words::IdGenerator;
use super::workflows::Scope;
use crate::author::quote::{flow_list, flow_scalar, yaml_scalar};

/// How many of a description's triggers become tests.
const TESTED_TRIGGERS: usize = 2;

pub(super) fn yaml(content: &Content) -> String {
    let mut writer = Writer { content, out: String::new() };
    writer.head();
    writer.review();
    writer.routes();
    writer.choice();
    writer.tools();
    writer.requirements();
    writer.dependencies();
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
        let Content { id, name, title, description, description_line: line, .. } = self.content;
        put!(self, 0, "# Drafted by `{IMPORT_SKILL}`. Settle `review_required`, then compile.");
        put!(
            self,
            0,
            "# Line numbers are those of the skill's prose, the file under `entry.read`."
        );
        put!(self, 0, "schema: skillspec/v1\nid: {}", yaml_scalar(id));
        put!(self, 0, "title: {}", yaml_scalar(title));
        put!(self, 0, "description: {}  # line {line}", yaml_scalar(description));
        put!(self, 0, "metadata: {{ name: {} }}", flow_scalar(name));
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
            put!(self, 2, "- {{ id: {OPEN_ROUTE}, label: Choose a workflow }}  # the default");
        }
        for route in &content.routes {
            put!(self, 2, "- id: {}  # line {}", yaml_scalar(&route.id), route.line);
            put!(self, 4, "label: {}", yaml_scalar(&route.label));
            self.read(4, &route.read);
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
        self.list(10, "requires", &phase.requires);
        self.list(10, "forbid", &phase.limits.forbid);
        self.boundary(10, &Limits { forbid: Vec::new(), ask: phase.limits.ask.clone() });
        if !phase.jumps.is_empty() {
            put!(self, 10, "jumps:");
        }
        for (to, line) in &phase.jumps {
            put!(self, 12, "- {{ when: redo_{to}, to_phase: {} }}  # line {line}", flow_scalar(to));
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

    /// The rules that pick a workflow, and the question for when none does.
    fn choice(&mut self) {
        let routes = &self.content.routes;
        if routes.len() < 2 {
            return;
        }
        if routes.iter().any(|route| route.phrase.is_some()) {
            put!(self, 0, "\nrules:  # the last one that matches picks the route");
        }
        for Route { id, line, phrase, .. } in routes.iter().filter(|r| r.phrase.is_some()) {
            put!(self, 2, "- id: asks_for_{id}  # line {line}");
            put!(self, 4, "when: {{ user_says_any: {} }}", flow_list(phrase));
            put!(self, 4, "prefer: {}", yaml_scalar(id));
        }
        put!(self, 0, "\nelicitations:\n  workflow:");
        put!(self, 4, "question: Which workflow fits the request?");
        put!(self, 4, "required_when: [{{ route: {OPEN_ROUTE} }}]\n    choices:");
        for route in routes {
            let (id, label) = (flow_scalar(&route.id), flow_scalar(&route.label));
            put!(self, 6, "- {{ id: {id}, label: {label}, route: {id} }}  # line {}", route.line);
        }
        put!(self, 6, "- {{ id: {OPEN_ROUTE}, label: None of these }}");
    }

    fn tools(&mut self) {
        if !self.content.forbids.is_empty() {
            put!(
                self,
                0,
                "\ntools:  # one with patterns is enforced by hooks; one without is advice"
            );
        }
        for forbid in &self.content.forbids {
            let prefix = if forbid.is_bound() { "" } else { "# " };
            let patterns = forbid.calls.lines().map(|line| format!("{prefix}{line}"));
            self.item(&forbid.name, &forbid.description, forbid.line, patterns.collect());
        }
    }

    fn requirements(&mut self) {
        if !self.content.requirements.is_empty() {
            put!(self, 0, "\nrequirements:  # with `check`, `exists` or `changed` it is verified");
        }
        for item in &self.content.requirements {
            let check = item.check.iter().map(|check| format!("# check: {}", yaml_scalar(check)));
            self.item(&item.name, &item.description, item.line, check.collect());
        }
    }

    fn item(&mut self, name: &str, description: &str, line: usize, more: Vec<String>) {
        put!(self, 2, "{}:  # line {line}", yaml_scalar(name));
        put!(self, 4, "description: {}", yaml_scalar(description));
        more.iter().for_each(|text| put!(self, 4, "{text}"));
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

    fn tests(&mut self) {
        let content = self.content;
        let line = content.description_line;
        let fallback = [format!("use {}", content.name)];
        let requests = if content.triggers.is_empty() { &fallback[..] } else { &content.triggers };
        let requests = requests.iter().take(TESTED_TRIGGERS).map(|input| (input, line));
        let phrases = content.routes.iter().filter_map(|r| Some((r.phrase.as_ref()?, r.line)));
        let mut inputs = rustc_hash::FxHashSet::default();
        let mut detailed = rustc_hash::FxHashSet::default();
        put!(self, 0, "\ntests:");
        for (input, line) in requests.chain(phrases).filter(|(input, _)| inputs.insert(*input)) {
            let route = content.route_for(input);
            let id = route.map_or(OPEN_ROUTE, |route| &route.id);
            let name = format!("{} takes {id}", truncate_words(input, 60));
            put!(self, 2, "- name: {}  # line {line}", yaml_scalar(&name));
            put!(self, 4, "input: {}", yaml_scalar(input));
            match route.filter(|route| !route.phases.is_empty() && detailed.insert(&route.id)) {
                Some(route) => self.expect_plan(route),
                None => put!(self, 4, "expect: {{ route: {} }}", flow_scalar(id)),
            }
        }
    }

    fn expect_plan(&mut self, route: &Route) {
        put!(self, 4, "expect:\n      route: {}", yaml_scalar(&route.id));
        let phases: Vec<_> = route.phases.iter().map(|phase| phase.id.clone()).collect();
        self.list(6, "plan_phases", &phases);
        let mut denies: Vec<Vec<String>> = vec![Vec::new(); phases.len()];
        let is_denied = |forbid: &&Forbid| forbid.is_bound() && forbid.force == Enforcement::Forbid;
        for forbid in self.content.forbids.iter().filter(is_denied) {
            let at = match forbid.scope {
                Scope::Everywhere => 0,
                Scope::Workflow(index) if self.content.routes[index].id == route.id => 0,
                Scope::Step(index, step) if self.content.routes[index].id == route.id => step,
                _ => continue,
            };
            denies[at].extend(forbid.calls.run.first().map(|run| run.replace(" * ", " origin ")));
        }
        if denies.iter().any(|commands| !commands.is_empty()) {
            put!(self, 6, "denies:");
        }
        for (phase, commands) in phases.iter().zip(denies).filter(|(_, c)| !c.is_empty()) {
            put!(self, 8, "{}: {}", yaml_scalar(phase), flow_list(commands));
        }
    }
}
