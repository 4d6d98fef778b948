//! Binds a cmdlet's arguments to its parameters, as PowerShell does.

use super::Argument;
use crate::shell::Word;

/// The switches of the known cmdlets. Any other parameter is taken to have a value. Where a
/// shortened name fits several, the first wins.
const SWITCHES: &str = "Recurse Force WhatIf Confirm Raw Append PassThru NoNewline NoClobber NoNewWindow Wait Verbose \
    Debug File Directory Hidden Name CaseSensitive SimpleMatch NotMatch Quiet List AllMatches NoEmphasis \
    UseBasicParsing UseDefaultCredentials SkipCertificateCheck SkipHttpErrorCheck NoProxy Resume AsByteStream \
    NoTypeInformation Container Update Resolve Relative UseCulture IncludeTotalCount SkipLimitCheck NoHeader \
    IncludeTypeInformation AllowUnencryptedAuthentication DisableKeepAlive SkipHeaderValidation FollowRelLink \
    AllowInsecureRedirect PreserveAuthorizationOnRedirect PreserveHttpMethodOnRedirect ProxyUseDefaultCredentials \
    Stack FollowSymlink ReadOnly System IsValid NoEnumerate LoadUserProfile UseNewEnvironment";

/// Other names of parameters, with the usual one first.
const SYNONYMS: [[&str; 2]; 8] = [
    ["Path", "LiteralPath"],
    ["Path", "LP"],
    ["Path", "PSPath"],
    ["Path", "FilePath"],
    ["Destination", "DestinationPath"],
    ["ArgumentList", "Args"],
    ["WhatIf", "wi"],
    ["Value", "Target"],
];

/// The parameters of one call, each under its full name.
pub(super) struct Parameters {
    given: Vec<(String, Vec<Word>)>,
    /// The arguments in their order, with each parameter's name in full.
    pub(super) written: Vec<Word>,
    /// Whether some option is written as for a POSIX program, such as `-rf` or `--force`.
    pub(super) has_foreign_option: bool,
}

impl Parameters {
    /// `positional` lists the parameters that arguments without a name go to, in order. `named`
    /// lists the cmdlet's other parameters of interest that take a value.
    pub(super) fn bind(arguments: &[Argument], positional: &str, named: &str) -> Self {
        let mut bound = Self { given: Vec::new(), written: Vec::new(), has_foreign_option: false };
        let mut unnamed = Vec::new();
        let mut arguments = arguments.iter();
        while let Some(argument) = arguments.next() {
            let Some((first, name)) = argument.first().and_then(|w| Some((w, parameter(w)?)))
            else {
                bound.written.extend_from_slice(argument);
                unnamed.push(argument);
                continue;
            };
            let known = full_name(name, &format!("{positional} {named}"));
            let is_short = name.len() < 4 && !name.eq_ignore_ascii_case("ea");
            bound.has_foreign_option |= known.is_none() && (is_short || name.starts_with('-'));
            let (full, is_switch) = known.unwrap_or((name.to_owned(), false));
            let attached =
                (first.prefix().len() > name.len() + 1).then(|| first.skip(name.len() + 2));
            let value = match attached.filter(|value| !value.text().is_empty()) {
                Some(value) => [&[value], &argument[1..]].concat(),
                None if is_switch => Vec::new(),
                None => arguments.next().cloned().unwrap_or_default(),
            };
            if !is_switch || value.first().is_none_or(|value| value.text() == "true") {
                bound.written.push(Word::quoted(&format!("-{full}")));
                bound.written.extend(value.iter().filter(|_| !is_switch).cloned());
                bound.given.push((full, value));
            }
        }
        let open: Vec<&str> =
            positional.split_whitespace().filter(|name| !bound.has(name)).collect();
        for (at, argument) in unnamed.into_iter().enumerate() {
            let name = open.get(at).or(open.last());
            bound.given.extend(name.map(|name| ((*name).to_owned(), argument.clone())));
        }
        bound
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.given.iter().any(|(given, _)| given == name)
    }

    pub(super) fn values(&self, name: &str) -> Vec<Word> {
        let named = self.given.iter().filter(|(given, _)| given == name);
        named.flat_map(|(_, words)| words).cloned().collect()
    }

    /// Gives the parameter `name` what the pipeline holds, unless it has a value already.
    pub(super) fn take_input(&mut self, name: &str, input: &[Word]) {
        if !self.has(name) && !input.is_empty() {
            self.given.push((name.to_owned(), input.to_vec()));
        }
    }
}

/// The name in `-Name` or `-Name:value`. In quotes, such a word is a value.
fn parameter(word: &Word) -> Option<&str> {
    let name = word.prefix().strip_prefix('-').filter(|_| word.starts_bare())?.split(':').next()?;
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '-').then_some(name)
}

/// The parameter that `name` is or begins, and whether it is a switch.
fn full_name(name: &str, valued: &str) -> Option<(String, bool)> {
    let switches = SWITCHES.split_whitespace().map(|full| (full, full, true));
    let own = valued.split_whitespace().map(|full| (full, full, false));
    let synonyms = SYNONYMS.iter().map(|[usual, other]| (*other, *usual, *usual == "WhatIf"));
    let (early, late) = (switches.clone().take(2), switches.skip(2));
    let known: Vec<_> = early.chain(own).chain(synonyms).chain(late).collect();
    let begins = |full: &str| full.get(..name.len()).is_some_and(|s| s.eq_ignore_ascii_case(name));
    let exact = known.iter().find(|(full, ..)| full.eq_ignore_ascii_case(name));
    let (_, usual, is_switch) = exact.or_else(|| known.iter().find(|(full, ..)| begins(full)))?;
    Some(((*usual).to_owned(), *is_switch))
}
