//! Which skill a prompt asks for: one, a few, or none.

mod exclusions;
mod file_names;
mod fitted;
mod inflections;
mod language;
mod mentions;
mod model;
mod paste;
mod phrases;
mod prior;
mod prompt;
mod relatives;
mod signals;
mod term;

use fitted::MODEL;
use language::Language;
use mentions::Mention;
use model::{Context, Match, RIVALS, SHORTLIST, probability};
use prompt::Prompt;
use signals::MatchTable;

use crate::store::{SkillRow, Snapshot, Stamp};
use crate::{Entry, Error};

/// How many skills are looked up for each candidate wanted, since some may be twins: near copies of
/// a better skill.
const TWINS_PER_PLACE: usize = 12;
const MAX_TERMS_SHOWN: usize = 8;
/// A foreign prompt with less weight than this is a turn of chat, and not worth translating.
const LEAST_WEIGHT_TO_TRANSLATE: f32 = 2.5;
/// How many descriptions are read to learn whether the library has English skills.
const LANGUAGE_SAMPLE: u32 = 100;

/// How strongly the router recommends its candidates.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Band {
    /// Use this one skill.
    Directive,
    /// One of up to three may fit.
    Hint,
    /// No skill fits well enough to mention.
    Silence,
}

/// What decided the band.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    /// The prompt names the first skill that is offered.
    Named,
    /// The band follows from how well the terms match.
    Matched,
    /// No skill holds any term of the prompt.
    NoMatch,
}

/// The router's answer to one prompt.
#[derive(Debug, Clone)]
pub struct Answer {
    /// Whether to use one skill, consider a few, or say nothing.
    pub band: Band,
    /// What decided the band.
    pub reason: Reason,
    /// The estimated probability that the first candidate is right.
    pub confidence: f32,
    /// The best matches, best first. They are listed even when the band is silence.
    pub candidates: Vec<Candidate>,
    context: Context,
    offered: usize,
    retry_in_english: bool,
}

impl Answer {
    /// The number of skills that could have been suggested.
    pub fn skills(&self) -> usize {
        self.context.skills as usize
    }

    /// What was measured of the prompt, by name. The names may change with the ranker.
    pub fn evidence(&self) -> serde_json::Value {
        serde_json::json!(self.context)
    }

    /// Whether a translation of the prompt may get a better answer: it is not in English, some
    /// skills are, and none was a sure match.
    pub fn retry_in_english(&self) -> bool {
        self.retry_in_english
    }

    /// The candidates of the directive or the hint.
    pub fn offered(&self) -> &[Candidate] {
        &self.candidates[..self.offered]
    }
}

/// A skill that matches the prompt.
#[derive(Debug, Clone)]
pub struct Candidate {
    /// The skill, as the catalogue has it.
    pub entry: Entry,
    /// Higher is better. Scores compare only within one answer.
    pub score: f32,
    /// The prompt's words that the skill has, the most significant first.
    pub terms: Vec<String>,
    /// Whether it is a near copy of a better candidate. Such a copy does not lower the confidence.
    pub twin: bool,
    found: Match,
    stamp: Stamp,
}

impl Candidate {
    /// What its score was computed from, by name. The names may change with the ranker.
    pub fn evidence(&self) -> serde_json::Value {
        serde_json::json!(self.found)
    }

    pub(crate) fn is_unchanged(&self) -> bool {
        Stamp::of(&self.entry.path) == self.stamp
    }
}

struct Scored {
    row: SkillRow,
    found: Match,
    score: f32,
    twin: bool,
}

impl Scored {
    fn new(row: SkillRow, table: &MatchTable<'_>) -> Self {
        let found = table.found(row.doc);
        Self { row, found, score: MODEL.score(&found), twin: false }
    }

    fn order(&self, other: &Self) -> std::cmp::Ordering {
        other.score.total_cmp(&self.score).then(self.row.place.cmp(&other.row.place))
    }
}

pub(crate) fn route(snapshot: &Snapshot, text: &str, top: usize) -> Result<Answer, Error> {
    let text = paste::without_colour_codes(text);
    let mut prompt = Prompt::read(&text);
    inflections::attach(&mut prompt, &snapshot.postings)?;
    let table = MatchTable::of(&snapshot.postings, &prompt)?;
    let mut ranked = best(snapshot, &table, top.max(RIVALS))?;
    add_phrases(snapshot, &prompt, &table, &mut ranked)?;
    check_exclusions(&prompt, &table, &mut ranked);
    let (named, is_request) = named(snapshot, &prompt, &table)?;

    let rivals = distinct(&ranked);
    let (mut offered, mut directive) = MODEL.decide(&table.context, &rivals);
    let (reason, confidence) = if !named.is_empty() {
        let named_rivals = distinct(&named);
        let share = MODEL.shares(&named_rivals)[0];
        // Skills that share the name are told apart by the rest of the prompt, if it is clear.
        let one_name = named.iter().all(|other| other.row.entry.name == named[0].row.entry.name);
        directive = is_request && (named_rivals.len() == 1 || one_name && share > 0.9);
        // A prompt that only talks about a skill may need another one, so those stay on offer.
        let is_other = |other: &Scored| named.iter().all(|one| one.row.doc != other.row.doc);
        let others =
            ranked[..offered].iter().filter(|other| !is_request && is_other(other)).count();
        offered = if directive { 1 } else { (named_rivals.len() + others).min(SHORTLIST) };
        ranked.retain(is_other);
        ranked.splice(..0, named);
        ranked.sort_by_key(|skill| skill.twin);
        (Reason::Named, if is_request { share } else { share / 2.0 })
    } else if rivals.is_empty() {
        (Reason::NoMatch, 0.0)
    } else {
        (Reason::Matched, probability(&MODEL.right, &MODEL.features(&table.context, &rivals)))
    };
    let retry_in_english = !directive
        && prompt.language.is_foreign
        && table.context.written >= LEAST_WEIGHT_TO_TRANSLATE
        && has_english_skills(snapshot)?;
    let band = match (offered, directive) {
        (0, _) => Band::Silence,
        (_, true) => Band::Directive,
        _ => Band::Hint,
    };
    ranked.truncate(top.max(offered));
    Ok(Answer {
        band,
        reason,
        confidence,
        candidates: candidates(ranked, &table),
        context: table.context,
        offered,
        retry_in_english,
    })
}

/// Exclusions only withhold a directive, so they are read for the best skill, if it is near one.
fn check_exclusions(prompt: &Prompt<'_>, table: &MatchTable<'_>, ranked: &mut [Scored]) {
    let rivals = distinct(ranked);
    let Some(Scored { row, found, .. }) = ranked.first_mut() else { return };
    let confidence = probability(&MODEL.right, &MODEL.features(&table.context, &rivals));
    // The margin is for the benchmark, which decides again under other weights.
    found.excluded = confidence > MODEL.directive_from - 0.15
        && exclusions::applies(&row.entry.name, &row.entry.description, prompt);
}

/// How the skills match, without those that are twins.
fn distinct(skills: &[Scored]) -> Vec<Match> {
    skills.iter().filter(|skill| !skill.twin).map(|skill| skill.found).collect()
}

fn has_english_skills(snapshot: &Snapshot) -> Result<bool, Error> {
    let descriptions = snapshot.catalogue.descriptions(LANGUAGE_SAMPLE)?;
    Ok(descriptions.iter().any(|description| !Language::of(&[description]).is_foreign))
}

/// The best `count` skills that differ from each other, followed by their twins.
fn best(snapshot: &Snapshot, table: &MatchTable<'_>, count: usize) -> Result<Vec<Scored>, Error> {
    let score = |doc| MODEL.score(&table.found(doc));
    let mut docs: Vec<(f32, u32)> = table.matching().map(|doc| (score(doc), doc)).collect();
    let by_score = |a: &(f32, u32), b: &(f32, u32)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
    let limit = count.saturating_mul(TWINS_PER_PLACE);
    if docs.len() > limit {
        docs.select_nth_unstable_by(limit, by_score);
        docs.truncate(limit);
    }
    docs.sort_unstable_by(by_score);
    let (mut ranked, mut distinct) = (Vec::<Scored>::new(), 0);
    for (score, doc) in docs {
        // All skills with an equal score are kept, so that the order of the roots can decide
        // between them.
        if distinct >= count && ranked.last().is_some_and(|last| last.score > score) {
            break;
        }
        let next = Scored::new(snapshot.catalogue.skill(doc)?, table);
        distinct += usize::from(!ranked.iter().any(|s| s.row.sketch.is_twin_of(&next.row.sketch)));
        ranked.push(next);
    }
    Ok(in_order(ranked))
}

/// Adds a score for the prompt's phrases to the leading skills of `ranked`, and sorts those again.
fn add_phrases(
    snapshot: &Snapshot,
    prompt: &Prompt<'_>,
    table: &MatchTable<'_>,
    ranked: &mut [Scored],
) -> Result<(), Error> {
    let count = ranked.iter().take(RIVALS).take_while(|skill| !skill.twin).count();
    let rivals = &mut ranked[..count];
    rivals.sort_by_key(|skill| skill.row.doc);
    let docs: Vec<u32> = rivals.iter().map(|skill| skill.row.doc).collect();
    let scores = phrases::score(&snapshot.postings, prompt, &docs)?;
    for (skill, phrases) in rivals.iter_mut().zip(scores) {
        skill.found.phrases = phrases / table.context.scale();
        skill.score = MODEL.score(&skill.found);
    }
    rivals.sort_by(Scored::order);
    Ok(())
}

/// The routable skills that the prompt asks for by name, and `true`. If there are none, those whose
/// names it only mentions, and `false`.
fn named(
    snapshot: &Snapshot,
    prompt: &Prompt<'_>,
    table: &MatchTable<'_>,
) -> Result<(Vec<Scored>, bool), Error> {
    let mut found: Vec<(String, SkillRow)> = Vec::new();
    let mut any_request = false;
    for Mention { name, is_request } in mentions::find(&prompt.prose) {
        // The requests come first.
        if any_request && !is_request {
            break;
        }
        // "The code review skill" does not also name `review`.
        let is_tail = found.iter().any(|(longer, _)| longer.ends_with(&format!("-{name}")));
        for row in snapshot.catalogue.named(&name)? {
            if row.entry.routable && !is_tail && found.iter().all(|(_, known)| known.doc != row.doc)
            {
                any_request |= is_request;
                found.push((name.clone(), row));
            }
        }
    }
    let skills = found.into_iter().map(|(_, row)| Scored::new(row, table)).collect();
    Ok((in_order(skills), any_request))
}

/// Sorts by score, and moves each twin of a better skill to the end.
fn in_order(mut skills: Vec<Scored>) -> Vec<Scored> {
    skills.sort_by(Scored::order);
    for n in 1..skills.len() {
        let sketch = skills[n].row.sketch;
        skills[n].twin = skills[..n].iter().any(|better| better.row.sketch.is_twin_of(&sketch));
    }
    skills.sort_by_key(|skill| skill.twin);
    skills
}

fn candidates(ranked: Vec<Scored>, table: &MatchTable<'_>) -> Vec<Candidate> {
    let words = table.words(&ranked.iter().map(|scored| scored.row.doc).collect::<Vec<_>>());
    let candidate = |(Scored { row, found, score, twin }, mut terms): (Scored, Vec<String>)| {
        terms.truncate(MAX_TERMS_SHOWN);
        Candidate { entry: row.entry, score, terms, twin, found, stamp: row.stamp }
    };
    ranked.into_iter().zip(words).map(candidate).collect()
}
