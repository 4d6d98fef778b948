//! Finds the words in a prompt that may be a skill's name, and whether the prompt asks for that
//! skill or only talks about it. The caller looks them up in the catalogue.

use skillspec_parser::text::is_unspaced;

const MAX_MENTIONS: usize = 24;
const MAX_NAME_WORDS: usize = 5;
/// Between one of these and one of [`AFTER_A_NAME`], even a plain word is a name.
const VERBS: &str = "use using load invoke activate apply";
const AFTER_A_NAME: &str = "to for on and please";
/// These too ask for the skill whose name follows.
const ASKING: &str = "run rerun start launch execute call trigger follow try do perform let with via \
    usa usar utiliza utilise utilisez ejecuta lance benutze nutze verwende starte используй запусти";
/// These may stand between the verb and the name.
const DETERMINERS: &str = "the a an my our your skill el la le den die das o";
/// Before the verb, these make it a report and not a request: "when I run", "a problem with".
const REPORTING: &str = "i we they it i'm i’m we're am was were been tried stop stopped when whenever \
    after while since problem problems issue issues bug bugs error errors trouble wrong up \
    happened happening going fails failed crashes";
/// Before "I" or "we", these make it a request again: "can we use".
const MODALS: &str = "can could shall should may";
/// After a name that opens the line, these make it the verb: "code-review this branch".
const OBJECTS: &str = "this these that the my our all it on for please";
const NEGATIONS: &str = "not don't don’t dont never without instead";
/// The same words in scripts without spaces.
const UNSPACED: [(&str, &str); 7] = [
    ("不要", " not "),
    ("不用", " not "),
    ("别", " not "),
    ("用", " use "),
    ("运行", " run "),
    ("を使って", " please "),
    ("を実行して", " please "),
];

#[derive(PartialEq)]
pub(super) struct Mention {
    pub(super) name: String,
    /// Whether the prompt asks for the skill to be used. A question or a complaint about it does not.
    pub(super) is_request: bool,
}

/// A name of one plain word counts only where the prompt marks it as a name: `$pdf`, `/pdf`,
/// "the pdf skill", "use pdf to…", or nothing else in the prompt.
pub(super) fn find(prose: &[&str]) -> Vec<Mention> {
    let mut found = Vec::new();
    let bare =
        |token: &str| token.trim_matches(|c| "`\"'“”‘’*()[],.;:!?".contains(c)).to_lowercase();
    for line in prose {
        if prose.len() == 1 && line.split_whitespace().count() <= MAX_NAME_WORDS {
            let name = line.split_whitespace().map(bare).collect::<Vec<_>>().join("-");
            found.push(Mention { name, is_request: true });
        }
        let marks = UNSPACED.iter().filter(|_| !line.is_ascii());
        let line = marks.fold((*line).to_owned(), |line, (mark, word)| line.replace(mark, word));
        let tokens =
            line.split(|c: char| c.is_whitespace() || is_unspaced(c) || "，。、".contains(c));
        let words: Vec<String> = tokens.map(bare).filter(|word| !word.is_empty()).collect();
        (0..words.len()).for_each(|at| found.extend(mentions_at(&words, at)));
    }
    found.dedup();
    found.sort_by_key(|mention| !mention.is_request);
    found.truncate(MAX_MENTIONS);
    found
}

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// The names that could end with the word at `at`.
fn mentions_at(words: &[String], at: usize) -> Vec<Mention> {
    let near = |offset: isize| words.get(at.checked_add_signed(offset)?).map(String::as_str);
    let word = &words[at];
    let mention = |start: usize, after: usize| Mention {
        name: words[start..=at].join("-"),
        is_request: is_request(&words[..start], &words[after..]),
    };
    let is_used = || {
        near(-1).is_some_and(|verb| is_in(VERBS, verb))
            && near(1).is_none_or(|next| is_in(AFTER_A_NAME, next))
    };
    let is_compound = word.contains(['-', ':']) && !word.starts_with('-');
    let found = if let Some(name) = word.strip_prefix(['$', '/']) {
        vec![Mention { name: name.to_owned(), is_request: true }]
    } else if near(1) == Some("skill") {
        (at.saturating_sub(MAX_NAME_WORDS - 1)..=at).map(|start| mention(start, at + 2)).collect()
    } else if is_compound || near(-1) == Some("skill") || is_used() {
        vec![mention(at, at + 1)]
    } else {
        return Vec::new();
    };
    let is_negated = (-3..0).filter_map(near).any(|word| is_in(NEGATIONS, word));
    if is_negated { Vec::new() } else { found }
}

/// Whether a name between these words is asked for.
fn is_request(before: &[String], after: &[String]) -> bool {
    let mut earlier = before.iter().rev().skip_while(|word| is_in(DETERMINERS, word));
    let next = after.first().map(String::as_str);
    match (earlier.next(), earlier.next(), earlier.next()) {
        _ if next == Some("please") && after.len() == 1 && before.len() < 2 => true,
        (None, ..) => next.is_none_or(|next| is_in(OBJECTS, next)),
        (Some(first), None, _) if first == "please" => true,
        (Some(verb), subject, modal) => {
            // In "check it with…" the pronoun is no subject.
            let is_object =
                subject.is_some_and(|word| word == "it") && is_in("with via using", verb);
            let is_report = subject.is_some_and(|word| is_in(REPORTING, word))
                && !is_object
                && !modal.is_some_and(|word| is_in(MODALS, word));
            (is_in(VERBS, verb) || is_in(ASKING, verb)) && !is_report
        }
    }
}

#[cfg(test)]
mod tests {
    /// Whether `text` asks for `name`, or `None` if it does not name it.
    fn asks_for(text: &str, name: &str) -> Option<bool> {
        super::find(&[text]).iter().find(|found| found.name == name).map(|found| found.is_request)
    }

    #[test]
    fn only_marked_words_are_names() {
        for text in ["pdf", "$pdf it", "/pdf x", "try the `pdf` skill", "Use PDF to read it"] {
            assert_eq!(asks_for(text, "pdf"), Some(true), "{text}");
        }
        for text in
            ["merge the pdf files", "see src/pdf", "use pdf output", "don't use the pdf skill"]
        {
            assert_eq!(asks_for(text, "pdf"), None, "{text}");
        }
    }

    #[test]
    fn talk_about_a_skill_is_no_request_for_it() {
        for text in [
            "Code review",
            "run code-review.",
            "use the code review skill",
            "请用code-review看看",
            "code-reviewを使って",
            "code-review this branch",
            "can we do a code-review of it?",
            "check it with code-review",
            "I want to use code-review here",
        ] {
            assert_eq!(asks_for(text, "code-review"), Some(true), "{text}");
        }
        for text in [
            "code-review hangs on large diffs",
            "what does code-review do?",
            "uninstall code-review",
            "when I run code-review it crashes",
            "there is a problem with the code review skill",
            "I tried using code-review and got nothing",
        ] {
            assert_eq!(asks_for(text, "code-review"), Some(false), "{text}");
        }
    }
}
