//! Finds the effects that ordinary words stand for, such as "open a pull request".

use std::sync::LazyLock;

use serde::Deserialize;
use skillspec_parser::yaml;

use super::clause::Act;
use super::document::Document;
use super::limits::{DETERMINERS, NARROWER};
use super::targets::Target;
use super::tokens::{Phrase, among};
use super::{Calls, code};
use crate::model::Tool;

/// An entry of `effects.yml`, whose first lines describe the fields.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Effect {
    name: String,
    phrases: Vec<String>,
    #[serde(default)]
    with: String,
    #[serde(default)]
    about: String,
    #[serde(default)]
    ordinary: bool,
    #[serde(default)]
    tool: Tool,
    #[serde(default)]
    except: Tool,
    #[serde(default)]
    content: Vec<String>,
    #[serde(default)]
    direct: bool,
    stop: Option<String>,
    pass: Option<String>,
}

static EFFECTS: LazyLock<Vec<Effect>> = LazyLock::new(|| {
    let sources = code::SOURCE_EXTENSIONS.split_whitespace().collect::<Vec<_>>().join(",");
    let text = include_str!("effects.yml").replace("SOURCES", &sources);
    let tree = yaml::parse(&text).expect("a test reads this file");
    serde_json::from_value(tree.to_json()).expect("a test reads this file")
});

impl Effect {
    fn target(&'static self) -> Target {
        let Self { tool, except, content, direct, .. } = self;
        let (tool, except, content) = (tool.clone(), except.clone(), content.clone());
        Target {
            name: self.name.clone(),
            calls: Calls { tool, content, except, direct: *direct },
            stops: self.stop.iter().cloned().collect(),
            passes: self.pass.iter().cloned().collect(),
            doubt: None,
            is_ordinary: self.ordinary,
            known: &self.with,
        }
    }

    /// Whether `verb` with the words of its object has this effect, and if so whether the object
    /// means all such calls.
    fn reading(&self, verb: &str, object: &[String], asks: bool) -> Option<bool> {
        let phrases = self.phrases.iter().filter_map(|phrase| phrase.split_once(':'));
        let phrases = phrases.filter(|(verbs, _)| among(verb, verbs));
        let nouns: Vec<_> = phrases.flat_map(|(_, nouns)| nouns.split_whitespace()).collect();
        if object.is_empty() {
            return (nouns.contains(&"-") || asks && nouns.contains(&"?")).then_some(true);
        }
        let is_form_of = |word: &str, choices: &str| {
            let singulars = [word.strip_suffix('s'), word.strip_suffix("es"), Some(word)];
            choices.split('|').any(|noun| singulars.contains(&Some(noun)))
        };
        let adds_nothing = |word: &String| {
            among(word, &self.with)
                || among(word, "new additional actual real direct further extra manual")
                || nouns.iter().any(|noun| is_form_of(word, noun))
        };
        let reading = |term: &&str| {
            let (others, own) = object.split_at(object.len().checked_sub(term.split('+').count())?);
            let fits =
                own.iter().zip(term.split('+')).all(|(word, choices)| is_form_of(word, choices));
            fits.then(|| others.iter().all(adds_nothing))
        };
        nouns.iter().filter_map(reading).max()
    }
}

pub(super) fn named(name: &str) -> Option<Target> {
    EFFECTS.iter().find(|effect| effect.name == name).map(Effect::target)
}

/// The effects of each of `act`'s verbs.
pub(super) fn of_act(act: &Act, document: &Document, asks: bool) -> Vec<Target> {
    let words = act.object.iter().filter(|token| !token.is_punctuation());
    let words = words.flat_map(|token| token.text.split(' ')).map(str::to_lowercase);
    let object: Vec<_> = words.filter(|word| !among(word, DETERMINERS)).collect();
    // "Do not commit this" has an object, though no word is left of it.
    if object.is_empty() && !act.object.is_empty() {
        return Vec::new();
    }
    // So has "never commit to version control".
    let is_stored =
        object.is_empty() && act.has("commit") && act.rest.has("git control repository repo");
    let mut found = Vec::new();
    for verb in act.verbs.iter().filter(|_| !is_stored) {
        if let Some(target) = to_branch(verb, act, &object) {
            found.push(target);
            continue;
        }
        let fits = |effect: &&Effect| {
            let is_project_work = !document.is_skill()
                && (effect.tool.call.is_empty() || !effect.tool.run.is_empty());
            effect.about.is_empty() || is_project_work || document.mentions(&effect.about)
        };
        let readings = EFFECTS.iter().filter_map(|it| Some((it, it.reading(verb, &object, asks)?)));
        let readings: Vec<_> = readings.filter(|(effect, _)| fits(effect)).collect();
        let is_exact = readings.iter().any(|(_, is_exact)| *is_exact);
        let mut best: Vec<_> = readings.into_iter().filter(|it| it.1 == is_exact).collect();
        // Code is among the files of a project.
        if best.iter().any(|(effect, _)| effect.name == "std.edit") {
            best.retain(|(effect, _)| effect.name != "edit_code");
        }
        let doubt = (!is_exact).then_some(NARROWER);
        found.extend(best.into_iter().map(|(effect, _)| Target { doubt, ..effect.target() }));
    }
    found
}

/// "Push to main". A commit on that branch is stopped when it is pushed.
fn to_branch(verb: &str, act: &Act, object: &[String]) -> Option<Target> {
    const KNOWN: &str =
        "main master trunk develop default protected shared branch branches origin straight";
    let pushed = object.iter().all(|word| {
        among(word, "changes code commits anything work direct push pushes force-pushes")
            || among(word, KNOWN)
    });
    let words: Vec<_> = act.object.iter().chain(act.rest).map(|token| &*token.text).collect();
    let branches =
        words.iter().filter(|word| among(word, "main master trunk develop default protected"));
    let is_forced = verb == "force-push" || words.contains(&"force-pushes");
    let pushes = is_forced
        || among(verb, "push commit")
        || verb == "no" && words.iter().any(|word| among(word, "pushes push commits"));
    let branches: Vec<_> = branches.filter(|_| pushed && pushes).collect();
    let is_default = |name: &&&str| among(name, "default protected");
    let patterns = |command: &str| -> Vec<String> {
        let name = |it: &&&str| {
            if is_default(it) { "${default_branch}".to_owned() } else { (**it).to_owned() }
        };
        branches.iter().map(|branch| format!("{command} * {}", name(branch))).collect()
    };
    let first = branches.first().map(|it| if is_default(it) { "main" } else { **it })?;
    let mut target = match is_forced {
        true => {
            let all = ["git push --force", "git push --force-with-lease"].map(patterns).concat();
            Target::run(code::name("force_push", first), all)
        }
        false if !words.contains(&"develop") => named("std.push_default_branch")?,
        false => Target::run(code::name("push", first), patterns("git push")),
    };
    if !target.calls.tool.run.is_empty() {
        let force = if is_forced { " --force" } else { "" };
        target.stops = vec![format!("git push{force} origin {first}")];
        target.passes = vec![format!("git push{force} origin topic")];
    }
    Some(Target { known: KNOWN, ..target })
}

#[cfg(test)]
pub(super) fn all() -> impl Iterator<Item = Target> {
    EFFECTS.iter().map(Effect::target)
}
