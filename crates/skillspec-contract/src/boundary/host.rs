//! The host that an address names, and `fetch` patterns.

use skillspec_parser::glob;
use skillspec_parser::shell::{Piece, Word};

use super::Match;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Host {
    /// In lower case. The name is empty for a web search, which only `*` matches.
    Named { name: String, port: Option<u16> },
    /// Computed at run time, or written so that programs disagree on it.
    Unknown,
}

impl Host {
    /// From a URL, or from `host/path` or `user@host:path`.
    pub(super) fn of(address: &str) -> Host {
        let address = address.trim();
        let (scheme, rest) = split_scheme(address).unwrap_or(("", address));
        let authority =
            rest.trim_start_matches('/').split(['/', '?', '#']).next().unwrap_or_default();
        let server = authority.rsplit('@').next().unwrap_or_default();
        let (name, port) = match server.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            Some((address, port)) => (address, port.trim_start_matches(':')),
            None => server.split_once(':').unwrap_or((server, "")),
        };
        if authority.contains(['\\', '\0']) || name.contains(['%', '{', '[', '\t', '\n']) {
            return Host::Unknown;
        }
        let usual = [("http", 80), ("https", 443)]
            .into_iter()
            .find(|(name, _)| scheme.eq_ignore_ascii_case(name));
        let port = port.parse().ok().or(usual.map(|(_, port)| port));
        Host::Named { name: name.trim_end_matches('.').to_lowercase(), port }
    }

    pub(super) fn of_word(word: &Word) -> Host {
        let known = |piece| if let Piece::Text(text) = piece { text } else { "\0" };
        let text: String = word.pieces().map(known).collect();
        // In `localhost:$PORT` only the port is unknown.
        Host::of(
            &text
                .replace(":\0/", "/")
                .trim_end_matches(":\0")
                .replace(":\0@", "@")
                .replace("//\0@", "//"),
        )
    }

    pub(super) fn matches(&self, pattern: &str) -> Match {
        let Host::Named { name, port } = self else { return Match::Maybe };
        let with_port = pattern
            .split_once(':')
            .and_then(|(host, port)| Some((host, port.parse::<u16>().ok()?)));
        let (host, wanted) = with_port.map_or((pattern, None), |(host, port)| (host, Some(port)));
        let hosts =
            glob::expand_braces(&host.trim_end_matches('.').to_lowercase()).unwrap_or_default();
        Match::when(
            hosts.iter().any(|host| glob::matches_name(host, name))
                && (wanted.is_none() || wanted == *port),
        )
    }

    pub(super) fn describe(&self) -> String {
        match self {
            Host::Named { name, .. } if name.is_empty() => "searching the web".to_owned(),
            Host::Named { name, .. } => format!("fetching from {name}"),
            Host::Unknown => "fetching from a computed address".to_owned(),
        }
    }
}

pub(super) fn split_scheme(address: &str) -> Option<(&str, &str)> {
    let (scheme, rest) = address.split_once("://")?;
    scheme
        .bytes()
        .all(|b| b.is_ascii_alphanumeric() || b"+-.".contains(&b))
        .then_some((scheme, rest))
}

/// Whether `text` is a URL or `user@host:path`, rather than a local path or a name.
pub(super) fn is_remote(text: &str) -> bool {
    match split_scheme(text) {
        Some((scheme, _)) => scheme != "file",
        None => text.split_once(':').is_some_and(|(host, _)| host.len() > 1 && !host.contains('/')),
    }
}
