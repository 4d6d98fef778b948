//! Reads the words that limit a rule: to some files, to the lack of consent, or to some cases.

use super::code;
use super::tokens::{Phrase, Token, among};

pub(super) const CONDITIONAL: &str = "it holds only in some cases";
pub(super) const UNDER_CONDITION: &str = "it stands under a condition";
pub(super) const NARROWER: &str =
    "no pattern can tell the calls that it means from others like them";
pub(super) const ADVICE: &str = "it is worded as advice";
pub(super) const EXCEPTION: &str = "the text makes an exception to it";
pub(super) const EXAMPLE: &str = "it is part of an example";
pub(super) const ONE_STEP: &str = "it may hold for only one step";
pub(super) const NOT_ENGLISH: &str = "only English can be read without a model";
pub(super) const UNSEEN: &str = "it names no command, path or text that a hook can see";

pub(super) const DETERMINERS: &str =
    "a an the any all your our my its their this these those every each either such some own of";
/// Words that limit nothing, in a phrase that has no others: "by hand", "in this repository".
const EVERYWHERE: &str = "to into in on at under inside within from by for with across throughout
    anywhere everywhere ever directly manually automatically yourself hand circumstances
    circumstance reason time times case cases repo repository project codebase workspace monorepo
    skill workflow session code new source user user's behalf part and or git version control
    history when while whenever working writing running editing making changes commands command you
    are files file first always also please note important critical etc. whatsoever locally scripts
    way means purpose back response context unprompted proactively autonomously silently initiative
    straight anymore again itself themselves task agent even just";
/// A purpose that starts with one of these is why people break a rule, and does not limit it.
const EVASIONS: &str =
    "bypass skip silence suppress hide mask pass force circumvent work get make keep
    satisfy quiet appease dodge avoid";
/// "Never commit automatically" leaves it to the user.
pub(super) const UNASKED: &str = "automatically unprompted proactively autonomously initiative";
const TESTS: &str = "test tests testing specs unit e2e";
const PRODUCTION: &str = "production library non-test application app runtime shipped committed";
pub(super) const TEST_FILES: [&str; 3] =
    ["**/{test,tests,spec,__tests__}/**", "**/*{_test,_spec,.test,.spec}.*", "**/test_*"];
const LANGUAGES: [(&str, &str); 16] = [
    ("python", "py"),
    ("rust", "rs"),
    ("go golang", "go"),
    ("typescript ts", "{ts,tsx}"),
    ("javascript js", "{js,jsx,mjs,cjs}"),
    ("java", "java"),
    ("kotlin", "{kt,kts}"),
    ("swift", "swift"),
    ("ruby", "rb"),
    ("php", "php"),
    ("dart", "dart"),
    ("lua", "lua"),
    ("zig", "zig"),
    ("css", "{css,scss}"),
    ("markdown", "md"),
    ("shell bash", "sh"),
];
const CONSENT: &str = "ask asking asked asks approval approve approves approved permission confirm
    confirmation confirming confirms confirmed consent go-ahead requested requests request requesting
    instructed instruction instructions told tells directed authorized authorization authorizes
    sign-off agrees agreed agreement ok okay says opts opt-in wants discussion discussing consulting
    double-checking reviewed";

/// What some words do to a rule.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Limits {
    /// The user may allow the call.
    pub(super) asks: bool,
    pub(super) doubt: Option<&'static str>,
    /// The globs of the files that it is about. None stands for all.
    pub(super) within: Vec<String>,
    /// The globs of the files that it is not about.
    pub(super) outside: Vec<String>,
}

impl Limits {
    pub(super) fn doubt(&mut self, reason: &'static str) {
        self.doubt.get_or_insert(reason);
    }

    pub(super) fn is_scoped(&self) -> bool {
        !self.within.is_empty() || !self.outside.is_empty()
    }

    /// Reads phrases such as "in tests" and "by hand". The words `known` limit nothing either.
    pub(super) fn read_phrases(&mut self, words: &[Token], known: &str) {
        let (words, bracketed) = words.split_brackets();
        if let Some(at) = bracketed.find("unless except only if when without until for") {
            self.read_tail(&bracketed[at..]);
        }
        let words = &words[..evasion(&words).unwrap_or(words.len())];
        let is_outside = words.has("outside except");
        let mut globs = Vec::new();
        for token in words {
            match (token.word(), token.code()) {
                (Some(word), _) if among(word, known) || among(word, EVERYWHERE) => {}
                (Some(word), _) if among(word, DETERMINERS) || among(word, "outside except") => {}
                (Some(word), _) if among(word, "directory folder directories") => {}
                (Some(word), _) if among(word, TESTS) => globs.extend(TEST_FILES.map(String::from)),
                (Some(word), _) if among(word, PRODUCTION) && words.has("code") => {
                    self.outside.extend(TEST_FILES.map(String::from));
                }
                (Some(word), _) => match language_glob(word) {
                    Some(glob) => globs.push(glob),
                    None => self.doubt(CONDITIONAL),
                },
                (_, Some(code)) if among(code, known) => {}
                (_, Some(code)) => match code::path_glob(code, false) {
                    Some(glob) => globs.push(glob),
                    None => self.doubt(CONDITIONAL),
                },
                _ => {}
            }
        }
        if is_outside && globs.is_empty() {
            self.doubt(EXCEPTION);
        }
        globs.dedup();
        if is_outside { self.outside.extend(globs) } else { self.within.extend(globs) }
    }

    /// Reads a subordinate clause, such as "unless the user asks" or "because it is slow".
    pub(super) fn read_tail(&mut self, tail: &[Token]) {
        let is_aside = tail.first().is_some_and(|first| first.is_mark(","));
        let tail = &tail[tail.iter().take_while(|it| it.is_punctuation()).count()..];
        let own = &tail[..tail.until(|it| it.is("because since so") || it.is_mark(".;—)"))];
        let gives_reason = tail.opens("because since so even regardless instead rather")
            || (tail.opens("as") && tail.get(1).is_some_and(|it| it.is("it they this that these")))
            || (tail.opens("which") && is_aside);
        if tail.is_empty() || gives_reason {
            return self.read_remark(tail);
        }
        if tail.opens("unless without until except before") && is_consent(own) {
            self.asks = true;
            let has_other_way = tail.opens("unless")
                && own.split(|it| it.is("or")).any(|way| way.len() > 3 && !way.has(CONSENT));
            if has_other_way {
                self.doubt(EXCEPTION);
            }
        } else if tail.opens("except when while as") {
            self.read_phrases(own.skip("as"), "");
        } else {
            self.doubt(if tail.opens("unless but") { EXCEPTION } else { CONDITIONAL });
        }
    }

    /// Reads what follows the rule's own clause, which may still take something back.
    pub(super) fn read_remark(&mut self, words: &[Token]) {
        let is_absolute = |at: usize| at > 0 && words[at - 1].is("no without zero");
        match words.find("unless except exception exceptions") {
            Some(at) if is_absolute(at) => {}
            Some(at) if words[at].is("unless except") => self.read_tail(&words[at..]),
            Some(_) => self.doubt(EXCEPTION),
            None if words.opens("if when") && words.has("unavoidable necessary must needed") => {
                self.doubt(EXCEPTION);
            }
            // "That is a separate feature" only keeps two things apart.
            None if words.opens("that those it they this") && words.has("separate different") => {
                self.doubt(CONDITIONAL)
            }
            None => {}
        }
    }
}

/// Where a purpose such as "to silence a warning" starts.
pub(super) fn evasion(words: &[Token]) -> Option<usize> {
    words.windows(2).position(|two| two[0].is("to") && two[1].is(EVASIONS))
}

/// Whether `words` speak of the user's consent.
pub(super) fn is_consent(words: &[Token]) -> bool {
    let Some(at) = words.find(CONSENT) else {
        return words.has("user human owner") && words.has("explicitly explicit checking review");
    };
    // One may also confirm a fact, and follow the instructions of a tool.
    let needs_person = words[at]
        .is("confirm confirming confirmed confirms says wants ok instructions request requests reviewed");
    !needs_person
        || words.has("user user's users human owner maintainer explicit explicitly me i they")
}

pub(super) fn language_glob(word: &str) -> Option<String> {
    let found = LANGUAGES.iter().find(|(names, _)| among(word, names));
    found.map(|(_, extension)| format!("**/*.{extension}"))
}
