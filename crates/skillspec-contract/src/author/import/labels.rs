//! What a heading or a list item says about its part in a procedure.

use super::words::{Token, among, mentions, opens_with, tokens};

const STEP_WORDS: &str = "step phase stage";
const ALTERNATIVE_WORDS: &str = "workflow mode path route track scenario option";
const PROCEDURE_WORDS: &str = "workflow process steps procedure instructions runbook playbook
    walkthrough protocol methodology step-by-step sequence loop task execution";
const ADVICE_WORDS: &str = "principles practices tips rules guidelines pitfalls mistakes patterns
    concepts capabilities examples example features troubleshooting anti-patterns recommendations
    questions considerations issues workflows cases notes resources references output template
    strategies techniques checklist philosophy constraints limitations";
const VERBS: &str =
    "add analyze analyse apply ask assess assemble audit build bump calculate call capture
    check choose clarify classify clean clone collect commit compare compile compute conduct
    configure confirm connect convert copy create decide define deliver deploy describe design
    detect determine diagnose discover document download draft edit enable ensure establish evaluate
    examine execute explain explore export extract fetch fill finalize find fix flag format gather
    generate get identify implement import initialize inspect install interview investigate iterate
    launch list load locate look make map mark measure merge migrate monitor move offer open parse pick plan
    prepare present prioritize produce propose provide publish pull push read recommend record
    refine register remove render repeat replace report reproduce research resolve return review
    run save scan score search select send set show start state stop submit suggest summarize
    synthesize tag tell test trace understand update upload validate verify wait wire write";

/// A numbered title: `Step 2b: Tag`, `Workflow A — Audit`, `3. Verify`.
#[derive(Debug, PartialEq)]
pub(super) struct Label {
    /// The word before the number, in lower case; empty if there is none.
    pub(super) word: String,
    /// In lower case.
    pub(super) number: String,
    pub(super) title: String,
}

impl Label {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
        let (word, rest) = match text.starts_with(|c: char| c.is_ascii_digit()) {
            true => (String::new(), text),
            false => text.split_once(' ').map(|(word, rest)| (word.to_lowercase(), rest))?,
        };
        let end = rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '.').unwrap_or(rest.len());
        let number = rest[..end].trim_end_matches('.');
        let is_number = number.starts_with(|c: char| c.is_ascii_digit()) && number.len() <= 5;
        let is_letter = number.len() == 1 && number.starts_with(|c: char| c.is_ascii_uppercase());
        let fits = match word.as_str() {
            "" => is_number && rest[number.len()..].starts_with(['.', ')', ':']),
            _ => (is_number || is_letter) && (among(&word, STEP_WORDS) || is_alternative(&word)),
        };
        let title = rest[end..].trim_start_matches([':', ')', '-', '–', '—', '·', '*', ' ']);
        let title = if title.is_empty() { text } else { title };
        fits.then(|| Self { word, number: number.to_lowercase(), title: title.trim().to_owned() })
    }

    pub(super) fn is_step(&self) -> bool {
        among(&self.word, STEP_WORDS)
    }

    pub(super) fn is_alternative(&self) -> bool {
        is_alternative(&self.word)
    }

    /// Whether this continues the numbering of `previous`.
    pub(super) fn follows(&self, previous: &Self) -> bool {
        self.word == previous.word && self.order() > previous.order()
    }

    fn order(&self) -> Vec<(u32, &str)> {
        fn part(text: &str) -> (u32, &str) {
            let letters = text.trim_start_matches(|c: char| c.is_ascii_digit());
            (text[..text.len() - letters.len()].parse().unwrap_or(0), letters)
        }
        self.number.split('.').map(part).collect()
    }
}

fn is_alternative(word: &str) -> bool {
    among(word, ALTERNATIVE_WORDS)
}

/// Whether a heading announces steps to take in order.
pub(super) fn announces_procedure(heading: &str) -> bool {
    let lower = heading.to_lowercase();
    let says_how = ["how it works", "how this skill works", "what to do"].contains(&lower.as_str());
    let is_follow_up = lower.contains("next steps");
    (says_how || mentions(heading, PROCEDURE_WORDS)) && !is_follow_up && !announces_advice(heading)
}

/// Whether a heading says only "Workflow" or the like, and so introduces the skill's main steps.
pub(super) fn names_the_procedure(heading: &str) -> bool {
    let is_bare = |word: &Token| word.is(PROCEDURE_WORDS) || word.is("the core main");
    announces_procedure(heading) && tokens(heading).iter().all(is_bare)
}

/// Whether a heading introduces independent points, such as tips, which are not steps even if they
/// are numbered.
pub(super) fn announces_advice(heading: &str) -> bool {
    mentions(heading, ADVICE_WORDS) || opens_with(heading, "when")
}

/// Whether each subsection of a heading is a way to use the skill.
pub(super) fn announces_alternatives(heading: &str) -> bool {
    tokens(heading).last().is_some_and(|word: &Token| word.is("workflows modes"))
        && !mentions(heading, "failure error example")
}

/// Whether at least `percent` of the titles begin with an order.
pub(super) fn are_orders<'a>(titles: impl Iterator<Item = &'a str>, percent: usize) -> bool {
    let (mut orders, mut all) = (0, 0);
    for title in titles {
        orders += usize::from(opens_with(title, VERBS));
        all += 1;
    }
    orders * 100 >= all * percent
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_are_split_and_ordered() {
        let parse =
            |text| Label::parse(text).map(|l| format!("{}|{}|{}", l.word, l.number, l.title));
        assert_eq!(parse("⚠️ STEP 2b — Tag it").unwrap(), "step|2b|Tag it");
        assert_eq!(parse("3. Verify").unwrap(), "|3|Verify");
        assert_eq!(parse("Phase 1").unwrap(), "phase|1|Phase 1");
        assert_eq!(["5-Phase Workflow", "Step types", "2024 notes"].map(parse), [None, None, None]);
        let steps = ["Step 2", "Step 2b", "Step 3.9", "Step 3.10", "Step 10"];
        let steps = steps.map(|text| Label::parse(text).unwrap());
        assert!(steps.windows(2).all(|two| two[1].follows(&two[0]) && !two[0].follows(&two[1])));
    }
}
