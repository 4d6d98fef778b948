//! The paragraphs at the top of a gate: an introduction to the run, the skill's prose, and the
//! files to read.

use std::ops::RangeInclusive;

use skillspec_contract::prose::{Library, Section};
use skillspec_contract::v2::params::SKILL_DIR;
use skillspec_contract::{Load, Use, UseKind};
use skillspec_parser::commands::{ABORT, BLOCK, CHOOSE_ROUTE};
use skillspec_parser::text::{join, one_line, truncate};
use skillspec_parser::tokens;

use super::{GateInputs, actions};
use crate::Mode;

/// The most bytes of prose that a gate quotes for its phase or route. For longer prose, it gives
/// the file and the line numbers.
const OWN_PROSE: usize = 2_400;
/// The same for prose that applies to the whole skill.
const SHARED_PROSE: usize = 900;
const MAX_MISSING: usize = 6;

/// The paragraphs, and the estimated tokens of the prose that they tell the agent to read from a
/// file.
pub(super) fn context(inputs: &GateInputs<'_>) -> (Vec<String>, usize) {
    if !inputs.state.is_open() {
        return (Vec::new(), 0);
    }
    let (mut library, mut paragraphs) = (Library::new(&inputs.brief.dir), Vec::new());
    let (introduces, route) = (inputs.options.introduces, inputs.brief.route());
    if introduces {
        paragraphs.extend(introduction(inputs));
        paragraphs.extend(shared_prose(inputs, &mut library));
    }
    // An agent that has already been shown this gate does not need its prose again.
    let arrives = introduces || !inputs.state.gate_seen();
    let of_route = route.filter(|_| introduces || inputs.is_whole_route()).map(|route| &route.read);
    let (mut room, mut assigned) = (OWN_PROSE, 0);
    let reads = of_route.into_iter().chain(inputs.phase.map(|phase| &phase.read));
    for reference in reads.flat_map(|read| read.iter()).filter(|_| arrives) {
        paragraphs.push(match library.resolve(reference) {
            Ok(section) if section.text.len() <= room => {
                room -= section.text.len();
                inputs.brief.expand(&section.text)
            }
            Ok(Section { file, heading, first_line, last_line, text, .. }) => {
                assigned += tokens::estimate(&text);
                let heading = heading.map_or(String::new(), |heading| format!(" ({heading})"));
                let file = inputs.skill_file(file);
                format!(
                    "Read now: {file}, lines {first_line}-{last_line}{heading}{}",
                    folder_note(&text)
                )
            }
            Err(error) => format!("This step's prose is not where the contract says: {error}"),
        });
    }
    if introduces || (arrives && inputs.is_whole_route()) {
        paragraphs.extend(actions::walk(inputs));
    }
    if introduces {
        paragraphs.extend(
            [actions::unreferenced_recipes(inputs), materials(inputs), missing(inputs)]
                .into_iter()
                .flatten(),
        );
    }
    paragraphs.extend(next_cycle(inputs).filter(|_| arrives));
    let paused = inputs.state.paused().map(one_line);
    paragraphs
        .extend(paused.map(|why| format!("Paused: {why}\nOnce that is resolved, carry on below.")));
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    (paragraphs, assigned)
}

/// What an agent that knows nothing about the run needs first.
fn introduction(inputs: &GateInputs<'_>) -> Vec<String> {
    let spec = &inputs.brief.spec;
    let mut lines = vec![format!("Skill folder: {}", inputs.skill_file(""))];
    let (resume, block) = (inputs.resume_command(), inputs.progress_command(BLOCK));
    lines.push(format!("Lost your place: `{resume}`. Stuck: `{block} --reason TEXT`."));
    if inputs.context.watch == Some(Mode::Enforce) {
        let idle = match inputs.state.idle_limit_minutes() {
            0 => String::new(),
            minutes => format!(", idles for {minutes} minutes"),
        };
        let abort = inputs.progress_command(ABORT);
        lines.push(format!(
            "Hooks apply these limits until the run finishes{idle}, or the user runs `{abort}`."
        ));
    }
    lines.extend(other_routes(inputs));
    if inputs.options.resumed {
        let input = one_line(&inputs.brief.decision.input);
        let cut = input.floor_char_boundary(300);
        let more = if cut < input.len() { "…" } else { "" };
        lines.push(format!("The request: {}{more}", &input[..cut]));
        let answers =
            inputs.state.answers().iter().filter(|(_, answer)| !answer.choices.is_empty());
        lines.extend(
            answers.map(|(id, answer)| format!("Answered: {id} = {}", answer.choices.join(", "))),
        );
    }
    let route = inputs.brief.route().filter(|_| !inputs.is_whole_route());
    let prompt = spec.entry.as_ref().and_then(|entry| entry.prompt.as_deref());
    let words = [
        prompt,
        route.and_then(|route| route.description.as_deref()),
        inputs.brief.decision.reason.as_deref(),
    ];
    let paragraphs = words.into_iter().flatten().map(|text| text.trim().to_owned());
    [lines.join("\n")].into_iter().chain(paragraphs).collect()
}

/// Consecutive lines of a file, under one heading.
struct Part<'a> {
    lines: RangeInclusive<usize>,
    text: Vec<&'a str>,
}

/// The lines of `entry.read` that neither the route nor its phases include, so that the agent
/// misses no part of the skill. They are quoted while there is room, and referred to by line number
/// after that.
fn shared_prose(inputs: &GateInputs<'_>, library: &mut Library) -> Vec<String> {
    let references = inputs.brief.spec.entry.as_ref().map_or(&[][..], |entry| &entry.read);
    let route = inputs.brief.route().filter(|_| !references.is_empty());
    let own = route
        .iter()
        .flat_map(|r| r.read.iter().chain(r.phases().iter().flat_map(|p| p.read.iter())));
    let own: Vec<Section> = own.filter_map(|reference| library.resolve(reference).ok()).collect();
    let (mut paragraphs, mut room) = (Vec::new(), SHARED_PROSE);
    for section in references.iter().filter_map(|reference| library.resolve(reference).ok()) {
        let is_own = |line| {
            own.iter()
                .any(|o| o.file == section.file && (o.first_line..=o.last_line).contains(&line))
        };
        let mut pointers = Vec::new();
        for part in parts(&section, is_own) {
            let text = part.text.join("\n");
            if pointers.is_empty() && text.len() <= room {
                room -= text.len();
                paragraphs.push(inputs.brief.expand(text.trim_end()));
            } else {
                pointers.push(part);
            }
        }
        if !pointers.is_empty() {
            let file = inputs.skill_file(&section.file);
            paragraphs.push(format!(
                "More in {file}; read a part when it bears on your step:{}{}",
                pointer_list(&pointers),
                folder_note(&section.text)
            ));
        }
    }
    paragraphs
}

/// Splits a section at its first- and second-level headings, leaving out the lines for which
/// `is_own` is true.
fn parts(section: &Section, is_own: impl Fn(usize) -> bool) -> Vec<Part<'_>> {
    let (mut parts, mut continues, mut fenced) = (Vec::<Part<'_>>::new(), false, false);
    for (number, line) in (section.first_line..).zip(section.text.lines()) {
        fenced ^= line.trim_start().starts_with("```") || line.trim_start().starts_with("~~~");
        let is_heading = !fenced && (line.starts_with("# ") || line.starts_with("## "));
        match parts.last_mut() {
            _ if is_own(number) => continues = false,
            Some(part) if continues && !is_heading => {
                part.text.push(line);
                if !line.trim().is_empty() {
                    part.lines = *part.lines.start()..=number;
                }
            }
            _ if line.trim().is_empty() => {}
            _ => {
                parts.push(Part { lines: number..=number, text: vec![line] });
                continues = true;
            }
        }
    }
    // Drop a heading that has no text left under it.
    parts.retain(|part| part.lines.start() < part.lines.end() || !part.text[0].starts_with('#'));
    parts
}

/// Lists the parts by title and line numbers.
fn pointer_list(parts: &[Part<'_>]) -> String {
    let line = |part: &Part<'_>| {
        let title = one_line(part.text[0].trim_start_matches('#'));
        let title = &title[..title.floor_char_boundary(60)];
        format!("\n- {title} (lines {}-{})", part.lines.start(), part.lines.end())
    };
    parts.iter().map(line).collect()
}

/// For prose that the agent reads from its file, where no variable is expanded.
fn folder_note(prose: &str) -> String {
    let variable = format!("${{{SKILL_DIR}}}");
    if prose.contains(&variable) {
        format!("\nThere, {variable} stands for the skill folder.")
    } else {
        String::new()
    }
}

/// Names the routes that the agent may choose instead.
fn other_routes(inputs: &GateInputs<'_>) -> Option<String> {
    let (brief, command) = (inputs.brief, inputs.progress_command(CHOOSE_ROUTE));
    let others =
        brief.spec.routes.iter().filter(|route| Some(&route.id) != brief.decision.route.as_ref());
    let others = join(
        others
            .map(|route| format!("{} ({})", route.id, truncate(&one_line(&route.label), 60, "…"))),
        "; ",
    );
    let own = brief.route().filter(|_| !others.is_empty())?;
    Some(format!(
        "This is the route {}. If another fits the request better, take it with `{command} ID`: {others}",
        own.id
    ))
}

/// Says how the next cycle begins, in the last phase of a plan that repeats and after it.
fn next_cycle(inputs: &GateInputs<'_>) -> Option<String> {
    let first = inputs.state.outline().phase_id(0)?;
    let globs = join(inputs.state.cycle_globs().iter().map(|glob| format!("`{glob}`")), " or ");
    let when =
        if inputs.phase.is_some() { "Once this step's requirements are met, a" } else { "A" };
    (!globs.is_empty())
        .then(|| format!("{when} change to {globs} begins another cycle at {first}."))
}

/// The imports and resources that the contract ties to this route or to a rule that matched.
fn materials(inputs: &GateInputs<'_>) -> Option<String> {
    let (spec, decision) = (&inputs.brief.spec, &inputs.brief.decision);
    let applies = |uses: &[Use]| {
        uses.iter().any(|by| match by.kind {
            UseKind::Route => decision.route.as_deref() == Some(&by.id),
            UseKind::Rule => decision.matched_rules.iter().any(|rule| rule.id == *by.id),
            _ => false,
        })
    };
    let line = |path: &String, section: Option<&String>, when: &[String]| {
        let section = section.map_or(String::new(), |section| format!(", under \"{section}\""));
        let when = if when.is_empty() {
            String::new()
        } else {
            format!(" (when: {})", one_line(&when.join("; ")))
        };
        format!("\n- {}{section}{when}", inputs.skill_file(path))
    };
    let imports = spec.imports.values().filter(|i| i.load == Load::Always || applies(&i.used_by));
    let imports = imports.map(|i| line(&i.path, i.section.as_ref(), &i.load_when));
    let resources = spec.resources.values().filter(|resource| applies(&resource.used_by));
    let resources = resources.map(|resource| line(&resource.path, None, &resource.load_when));
    let lines: String = imports.chain(resources).collect();
    (!lines.is_empty()).then(|| format!("Material for this route:{lines}"))
}

/// Names the contract's dependencies that this machine lacks.
fn missing(inputs: &GateInputs<'_>) -> Option<String> {
    let missing = &inputs.options.missing;
    let named = missing.iter().take(MAX_MISSING).map(|id| {
        let dependency = inputs.brief.spec.dependencies.get(id.as_str());
        dependency.map_or(id.as_str(), |dependency| dependency.target(id))
    });
    let named = join(named.collect::<indexmap::IndexSet<_>>(), ", ");
    let more = if missing.len() > MAX_MISSING { ", …" } else { "" };
    let advice = "Ask the user before installing what a step needs.";
    (!missing.is_empty()).then(|| format!("Not on this machine: {named}{more}. {advice}"))
}
