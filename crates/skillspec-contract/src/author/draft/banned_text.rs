//! Turns a piece of code that must not be written into a regular expression, where one is safe.

use skillspec_parser::text::shell_quote;

use super::clause::Act;
use super::code::{self, name};
use super::document::Passage;
use super::limits::Limits;
use super::targets::{Target, quoted_example};
use super::tokens::{Phrase, among};

pub(super) const TOO_COMMON: &str = "the text is too common to be banned safely";
/// Files in which code is only talked about.
const PROSE_FILES: &str = "**/*.{md,mdx,rst,txt}";
/// Keywords that are also ordinary words: the word, its files, its expression and an example.
const KEYWORDS: [(&str, &str, &str, &str); 17] = [
    ("any", "{ts,tsx}", r"(: |<|\bas )any\b *([,;)=>\[|{]|$)", "let a: any;"),
    ("var", "{js,jsx,mjs,cjs,ts,tsx}", r"^[ \t]*var [A-Za-z_]", "var a"),
    ("enum", "{ts,tsx}", r"^[ \t]*(export |const )*enum [A-Z]", "enum A {}"),
    ("unsafe", "rs", r"\bunsafe (\{|fn |impl )", "unsafe { a() }"),
    ("unwrap", "rs", r"\.unwrap\(\)", "a.unwrap()"),
    ("panic", "{go,rs}", r"\bpanic!?\(", "panic(a)"),
    ("print", "{py,swift,dart,lua}", r"^[ \t]*print\(", "print(a)"),
    ("eval", "{py,js,jsx,ts,tsx,rb,php}", r"(^|[ =(])eval\(", "eval(a)"),
    ("Any", "py", r"(: |-> |\[|, )Any\b", "a: Any"),
    ("printf", "{c,cc,cpp,h}", r"\bprintf\(", "printf(a)"),
    ("println", "{java,kt,scala,rs,go}", r"\bprintln!?\(", "println(a)"),
    ("exec", "{py,php}", r"(^|[ =(])exec\(", "exec(a)"),
    ("require", "{js,jsx,mjs,ts,tsx}", r"(^|[ =(])require\(", "a = require(b)"),
    ("lateinit", "kt", r"\blateinit var ", "lateinit var a"),
    ("!!", "{kt,kts}", r"[A-Za-z0-9_)]!!", "a!!.b"),
    ("goto", "{c,cc,cpp,cs,go}", r"^[ \t]*goto [A-Za-z]", "goto a"),
    ("debugger", "{js,jsx,ts,tsx}", r"^[ \t]*debugger;?$", "debugger;"),
];
/// Libraries that texts name without backticks.
const LIBRARIES: &str = "asyncio unittest lodash underscore moment axios jquery enzyme gorm
    logrus testify pandas urllib sinon chai styled-components mockito powermock anyhow";

/// Whether `name` is that of a well-known library, or of one in a well-known family.
pub(super) fn is_library(name: &str) -> bool {
    let family = name.split_once('-').map(|(first, _)| first);
    among(name, LIBRARIES) || family.is_some_and(|it| among(it, "react expo vue next node"))
}

/// The target for text that `act` must not add.
pub(super) fn target(code: &str, act: &Act, passage: &Passage) -> Option<Target> {
    let word = code.trim_end_matches("()");
    if let Some((word, files, regex, example)) = KEYWORDS.iter().find(|it| it.0 == word) {
        let is_other_language =
            *word == "var" && !passage.document.mentions("javascript typescript");
        let target = with_text(word, regex, example, &format!("**/*.{files}"));
        return (!is_other_language).then_some(Target { is_ordinary: *word == "unsafe", ..target });
    }
    let is_library = act.has("import")
        || act.object.has("library package crate module gem")
        || code.starts_with("github.com/")
        || is_library(code);
    let is_name = code.chars().all(|c| c.is_ascii_alphanumeric() || "@/-_.*".contains(c));
    if is_name && (is_library || code.starts_with('@') && code.contains('/')) {
        let module = code.trim_end_matches('*');
        let end = if module.ends_with(char::is_alphanumeric) { r"([^A-Za-z0-9_-]|$)" } else { "" };
        let regex = format!(
            r#"(^[ \t]*((import|from|use|using) |")|(from |import |require\(?) ?["']){}{end}"#,
            regex::escape(module)
        );
        return Some(with_text(code, &regex, &format!("import {}", code::example(code)), "**"));
    }
    let (regex, example) = expression(code)?;
    let mut target = with_text(code, &regex, &example, "**");
    let is_word = code.chars().all(char::is_alphanumeric);
    let has_humps =
        code.chars().skip(1).any(char::is_uppercase) && code.contains(char::is_lowercase);
    let letters = code.chars().filter(|c| c.is_alphanumeric()).count();
    // A rule about one kind of XML file would reach all of them.
    let is_boilerplate = code.starts_with("<?") || code.starts_with("xmlns");
    let is_statement = code.split_once(' ').is_some_and(|(first, _)| {
        among(first, "import from export const static extern using use return as")
    });
    let is_directive =
        code.contains('-') && act.object.has("comment comments directive directives");
    let is_phrase = !is_statement
        && !is_directive
        && (code.contains(' ') || !has_humps)
        && code.chars().all(|c| c.is_alphabetic() || " -".contains(c));
    if is_word && (!has_humps || letters < 6)
        || is_phrase
        || letters < 3
        || is_boilerplate
        || super::shown::is_assignment(code)
    {
        target.doubt = Some(TOO_COMMON);
    }
    Some(target)
}

/// An expression for `code`, and a text that it matches. The arguments of a call are left open if
/// they are only placeholders.
fn expression(code: &str) -> Option<(String, String)> {
    const MAX_LENGTH: usize = 60;
    let literal = match code.split_once('(') {
        Some((callee, rest))
            if rest == ")" || rest.starts_with(['.', '…']) || is_parameter(rest) =>
        {
            &code[..=callee.len()]
        }
        _ => code
            .split_once("...")
            .filter(|(_, end)| !end.contains(char::is_alphanumeric))
            .map_or(code, |it| it.0)
            .trim_end_matches(['…', ' ']),
    };
    // An attribute or a tag may go on with arguments.
    let name =
        literal.trim_start_matches(['#', '%', '[', '{', '<']).trim_end_matches([']', '}', '>']);
    let is_bracketed =
        !literal.starts_with(name) && name.len() > 3 && name.chars().all(char::is_alphanumeric);
    let literal = if is_bracketed { literal.trim_end_matches([']', '}', '>']) } else { literal };
    let is_template =
        literal.contains("...") || literal.contains(['…', '\n']) || literal.contains("${");
    let has_placeholder =
        literal.contains('>') && (literal.contains(" <") || literal.contains("/<"));
    if literal.is_empty()
        || literal.len() > MAX_LENGTH
        || is_template
        || has_placeholder
        || code::is_option(literal)
        || literal.starts_with('/') && !literal.starts_with("//")
    {
        return None;
    }
    let edge = |is_word: bool| if is_word { r"\b" } else { "" };
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let (start, end) = (edge(literal.starts_with(is_word)), edge(literal.ends_with(is_word)));
    let mut regex = regex::escape(literal).replace(r"\#", "#").replace(r"\-", "-");
    if literal.matches('=').count() == 1 {
        regex = regex.replace(" = ", "=").replace('=', " ?= ?");
    }
    Some((format!("{start}{regex}{end}"), literal.to_owned()))
}

/// Whether the text after a `(` is a name that stands for any argument.
fn is_parameter(rest: &str) -> bool {
    let names = rest.strip_suffix(')').unwrap_or("-");
    names.chars().all(|c| c.is_ascii_lowercase() || ", ".contains(c))
        && !among(names, "self this true false null nil")
}

fn with_text(code: &str, regex: &str, example: &str, files: &str) -> Target {
    let known = "statements statement calls call type types annotations comments method methods";
    let mut target = Target { name: name("write", code), known, ..Target::default() };
    (target.calls.content, target.calls.tool.write) =
        (vec![regex.to_owned()], vec![files.to_owned()]);
    target.stops = vec![example.to_owned()];
    target
}

/// Limits a target with `content` to some files, and turns its example text into shell lines.
pub(super) fn place(target: &mut Target, limits: &Limits, skill_name: &str) {
    let calls = &mut target.calls;
    if !limits.within.is_empty() {
        calls.tool.write.clone_from(&limits.within);
    }
    calls.except.write.extend(limits.outside.iter().cloned());
    let writes_prose = skill_name.split('-').any(|it| among(it, "markdown mdx readme"));
    if !writes_prose && calls.tool.write.iter().any(|glob| glob.ends_with('*')) {
        calls.except.write.push(PROSE_FILES.to_owned());
    }
    let file = calls.tool.write.first().map(|glob| quoted_example(glob)).unwrap_or_default();
    let text = shell_quote(&target.stops.concat()).into_owned();
    target.stops = vec![format!("echo {text} >> {file}")];
    target.passes = vec![format!("echo text >> {file}"), format!("grep -F -e {text} {file}")];
}
