//! What a heading or a list item says about its part in a procedure.

use super::numerals;
use super::words::{Token, among, mentions, opens_with, tokens};
use crate::author::language::{self, ALTERNATIVE, STEP, VERBS, has_word};

/// What may stand between a label and its title.
const SEPARATORS: &str = ":.)-–—·*：．、） \u{a0}\u{3000}";
/// How a point of advice opens.
const COUNSEL: &str = "always never prefer avoid keep don't do be use no";
const PROCEDURE_WORDS: &str = "workflow process steps procedure instructions runbook playbook
    walkthrough protocol methodology step-by-step sequence loop task execution";
const ADVICE_WORDS: &str = "principles practices tips rules guidelines pitfalls mistakes patterns
    concepts capabilities examples example features troubleshooting anti-patterns recommendations
    questions considerations issues workflows cases notes resources references output template
    strategies techniques checklist philosophy constraints limitations";

/// A numbered title: `Step 2b: Tag`, `Workflow A — Audit`, `3. Verify`.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Label {
    /// The word beside the number, in lower case; empty if there is none.
    pub(super) word: String,
    /// In lower case.
    pub(super) number: String,
    pub(super) title: String,
}

impl Label {
    /// Reads a label that is a bare number, a step or an alternative.
    pub(super) fn parse(text: &str) -> Option<Self> {
        Self::parse_any(text).filter(|it| it.word.is_empty() || it.is_step() || it.is_alternative())
    }

    /// Reads a label with any word.
    pub(super) fn parse_any(text: &str) -> Option<Self> {
        let text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
        let (word, number, rest) = Self::number_first(text).or_else(|| Self::word_first(text))?;
        let title = rest.trim_start_matches(|c| SEPARATORS.contains(c) && c != '.');
        let title = title.strip_prefix(". ").unwrap_or(title).trim();
        let title = if title.is_empty() || title == "." { text } else { title };
        Some(Self { word, number, title: title.to_owned() })
    }

    /// `3. Verify`, `三、验证`, `3단계`, `第三步` and `3. Schritt:`.
    fn number_first(text: &str) -> Option<(String, String, &str)> {
        let text = text.strip_prefix('第').unwrap_or(text);
        let (number, rest) =
            numerals::any(text).filter(|_| text.starts_with(numerals::starts_number))?;
        let after = rest.trim_start_matches(['.', ' ']);
        let (word, title) =
            after.split_at(after.find(|c| SEPARATORS.contains(c)).unwrap_or(after.len()));
        let word = word.to_lowercase();
        let is_set_off = after == rest || title.is_empty() || title.starts_with([':', '：']);
        if STEP.has(&word) && is_set_off {
            return Some((word, number, title));
        }
        let title = rest.strip_prefix(['.', ')', ':', '：', '．', '、', '）'])?;
        Some((String::new(), number, title))
    }

    /// `Step 3`, `Phase C` and `ステップ3`.
    fn word_first(text: &str) -> Option<(String, String, &str)> {
        let (word, rest) =
            text.split_at(text.find(|c: char| c.is_whitespace() || numerals::starts_number(c))?);
        let (number, rest) = numerals::any(rest.trim_start())?;
        (!word.is_empty()).then(|| (word.to_lowercase(), number, rest))
    }

    /// The numbers of the labels with `word` that `text` mentions.
    pub(super) fn mentioned(text: &str, word: &str) -> Vec<String> {
        if word.is_empty() {
            return Vec::new();
        }
        let lower = text.to_lowercase();
        let number = |(at, _): (usize, &str)| {
            let (before, after) = (&lower[..at], lower[at + word.len()..].trim_start());
            let before = &before[before.trim_end_matches(numerals::starts_number).len()..];
            let after = Some(after).filter(|after| after.starts_with(numerals::starts_number));
            numerals::any(before).or_else(|| numerals::any(after?)).map(|(number, _)| number)
        };
        lower.match_indices(word).filter_map(number).collect()
    }

    pub(super) fn is_step(&self) -> bool {
        STEP.has(&self.word)
    }

    pub(super) fn is_alternative(&self) -> bool {
        ALTERNATIVE.has(&self.word)
    }

    /// Whether its word is none that the importer knows, and so may mean "step".
    pub(super) fn is_unknown(&self) -> bool {
        let is_known =
            self.is_step() || self.is_alternative() || has_word(&self.word, language::ADVICE);
        !self.word.is_empty() && !is_known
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

/// Whether a heading announces steps to take in order.
pub(super) fn announces_procedure(heading: &str) -> bool {
    let lower = heading.to_lowercase();
    let says_how = ["how it works", "how this skill works", "what to do"].contains(&lower.as_str());
    let is_follow_up = lower.contains("next steps");
    let is_named = mentions(heading, PROCEDURE_WORDS) || has_word(heading, language::PROCEDURE);
    (says_how || is_named) && !is_follow_up && !announces_advice(heading)
}

/// Whether a heading says only "Workflow" or the like, and so introduces the skill's main steps.
pub(super) fn names_the_procedure(heading: &str) -> bool {
    let is_bare = |word: &Token| word.is(PROCEDURE_WORDS) || word.is("the core main");
    let words = tokens(heading);
    announces_procedure(heading) && (words.len() == 1 || words.iter().all(is_bare))
}

/// Whether a heading introduces independent points, such as tips, which are not steps even if they
/// are numbered.
pub(super) fn announces_advice(heading: &str) -> bool {
    mentions(heading, ADVICE_WORDS)
        || opens_with(heading, "when")
        || has_word(heading, language::ADVICE)
}

/// Whether each subsection of a heading is a way to use the skill.
pub(super) fn announces_alternatives(heading: &str) -> bool {
    tokens(heading).last().is_some_and(|word: &Token| word.is("workflows modes"))
        && !mentions(heading, "failure error example")
}

/// Whether the text before a list says that one of its items is to be chosen.
pub(super) fn announces_choices(lead_in: &str) -> bool {
    mentions(lead_in, "modes options ways approaches alternatives") && !mentions(lead_in, "steps")
}

/// Whether a heading introduces a worked example, whose steps are not the reader's.
pub(super) fn announces_example(heading: &str) -> bool {
    opens_with(heading, "example examples")
}

/// Whether at least `percent` of the titles begin with an order.
pub(super) fn are_orders<'a>(titles: impl Iterator<Item = &'a str>, percent: usize) -> bool {
    share(titles, |word| VERBS.has(word)) >= percent
}

/// Whether so many of the titles open with "always", "prefer" or the like that they are tips.
pub(super) fn are_tips<'a>(titles: impl Iterator<Item = &'a str>) -> bool {
    share(titles, |word| among(word, COUNSEL)) >= 40
}

/// The percentage of `titles` whose first word passes `test`.
fn share<'a>(titles: impl Iterator<Item = &'a str>, test: impl Fn(&str) -> bool) -> usize {
    let (mut passed, mut all) = (0, 0);
    for title in titles {
        let first = tokens(title).into_iter().find(|token| !matches!(token, Token::Mark(_)));
        passed += usize::from(matches!(first, Some(Token::Word(word)) if test(&word)));
        all += 1;
    }
    passed * 100 / all.max(1)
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
        for (text, label) in [
            ("Étape 2 : Tester", "étape|2|Tester"),
            ("2. Schritt: Testen", "schritt|2|Testen"),
            ("Шаг 2. Проверка", "шаг|2|Проверка"),
            ("ステップ２：テスト", "ステップ|2|テスト"),
            ("第十二步：测试", "步|12|测试"),
            ("二、测试", "|2|测试"),
            ("2단계: 테스트", "단계|2|테스트"),
            ("الخطوة ٢: اختبار", "الخطوة|2|اختبار"),
            ("Phase IV: Ship", "phase|4|Ship"),
            ("Step two", "step|2|Step two"),
            ("2. Stage the files", "|2|Stage the files"),
        ] {
            assert_eq!(parse(text).as_deref(), Some(label));
        }
        let steps = ["Step 2", "Step 2b", "Step 3.9", "Step 3.10", "Step 10"];
        let steps = steps.map(|text| Label::parse(text).unwrap());
        assert!(steps.windows(2).all(|two| two[1].follows(&two[0]) && !two[0].follows(&two[1])));
    }
}
