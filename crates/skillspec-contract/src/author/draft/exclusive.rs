//! The targets of a rule that allows one thing, and so forbids the rest.

use super::clause::Act;
use super::code;
use super::document::Passage;
use super::limits::{CONDITIONAL, DETERMINERS};
use super::objects::{CONTENTS, KINDS};
use super::targets::{self, PATH_NOUNS, Target};
use super::tokens::Phrase;

/// A tool, and the commands that it replaces.
const RIVALS: [(&str, &[&str]); 9] = [
    ("pnpm", &["npm install", "npm ci", "yarn"]),
    ("yarn", &["npm install", "npm ci", "pnpm"]),
    ("bun", &["npm install", "npm ci", "yarn", "pnpm"]),
    ("uv", &["pip install", "poetry"]),
    ("uv run", &["pytest"]),
    ("poetry run", &["pytest"]),
    ("bundle exec", &["rspec", "rake"]),
    ("./gradlew", &["gradle"]),
    ("./mvnw", &["mvn"]),
];
/// Commands that run another in the project's own environment.
const RUNNERS: [&str; 7] =
    ["uv run ", "poetry run ", "pdm run ", "bundle exec ", "pnpm exec ", "mise exec -- ", "fvm "];

/// The targets of "only edit `a`" and "only use pnpm".
pub(super) fn all_but(act: &Act, passage: &Passage) -> Vec<Target> {
    if act.has("use") {
        let [chosen] = act.object.skip("the") else { return Vec::new() };
        let inner = RUNNERS.iter().find_map(|runner| chosen.text.strip_prefix(runner));
        let inner = inner.and_then(|it| it.split(' ').next()).and_then(code::run_pattern);
        let rivals = RIVALS
            .iter()
            .filter(|(name, _)| chosen.text == *name)
            .flat_map(|it| it.1.iter().copied());
        let is_general = act.rest.only(&[
            DETERMINERS,
            super::choices::OWN_PURPOSE,
            "for to in commands project repo repository python tests",
        ]);
        return rivals
            .chain(inner.as_deref())
            .filter(|_| is_general)
            .map(Target::command)
            .collect();
    }
    let words = [act.object, act.rest].concat();
    let is_plain = words.only(&[
        DETERMINERS,
        KINDS,
        CONTENTS,
        PATH_NOUNS,
        "in under inside within to outside or and",
    ]);
    let globs = words.codes().into_iter().map(|code| code::path_glob(&code, words.has(PATH_NOUNS)));
    let globs: Option<Vec<_>> = globs.collect();
    let Some(globs) = globs.filter(|globs| is_plain && !globs.is_empty()) else {
        return Vec::new();
    };
    let mut target = Target::write("**".to_owned(), true);
    target.name = code::name("edit_outside", &globs.join(" "));
    target.passes = vec![format!("echo text >> {}", targets::quoted_example(&globs[0]))];
    target.calls.except.write = globs;
    target.is_ordinary = true;
    // A project has more files than one rule of its instructions is about.
    target.doubt = (!passage.document.is_skill()).then_some(CONDITIONAL);
    vec![target]
}
