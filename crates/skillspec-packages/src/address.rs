//! The ways to write down a repository, a ref and a path in it.

use percent_encoding::percent_decode_str;

const SCHEMES: [&str; 5] = ["https", "http", "ssh", "git", "file"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Address {
    /// What `git` is given.
    pub(crate) url: String,
    /// What the user wrote, without credentials.
    pub(crate) written: String,
    pub(crate) inside: RefAndPath,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum RefAndPath {
    /// From `URL#REF:PATH`; either may be empty.
    Split { reference: String, path: String },
    /// `REF/PATH` from a web page's address. A ref may hold slashes, so only the repository
    /// can say where it ends.
    Joined(String),
}

impl Address {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (base, fragment) = text.split_once('#').unwrap_or((text, ""));
        let url = expand(base)?;
        let (url, inside) = match web_page(&url) {
            Some((url, rest)) => {
                (url, RefAndPath::Joined(percent_decode_str(&rest).decode_utf8_lossy().into()))
            }
            None => {
                let fragment = if fragment == "readme" { "" } else { fragment };
                let (reference, path) = fragment.split_once(':').unwrap_or((fragment, ""));
                (url, RefAndPath::Split { reference: reference.into(), path: path.into() })
            }
        };
        Some(Self { url, written: redact(text), inside })
    }

    /// The whole repository at `url`, at `reference`, or at its default branch if that is empty.
    pub(crate) fn of(url: &str, reference: &str) -> Option<Self> {
        let inside = RefAndPath::Split { reference: reference.to_owned(), path: String::new() };
        Some(Self { url: expand(url)?, written: redact(url), inside })
    }

    /// Host and path, without scheme, user or `.git`.
    pub(crate) fn repository(&self) -> String {
        let plain = match self.url.split_once("://") {
            Some((_, rest)) => rest.to_owned(),
            None => self.url.replacen(':', "/", 1),
        };
        let authority = plain.split('/').next().unwrap_or_default();
        let plain = &plain[authority.rfind('@').map_or(0, |at| at + 1)..];
        plain.trim_end_matches(".git").trim_end_matches('/').to_owned()
    }

    /// The folder name that `git clone` would choose.
    pub(crate) fn name(&self) -> &str {
        let url = self.url.trim_end_matches('/').trim_end_matches("/.git");
        let name = url.rsplit(['/', ':', '\\']).next().unwrap_or(url).trim_end_matches(".git");
        if name.trim_matches('.').is_empty() { "repository" } else { name }
    }
}

fn expand(text: &str) -> Option<String> {
    let is_name = |part: &str| {
        !part.is_empty()
            && !part.starts_with('-')
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    if let Some((scheme, _)) = text.split_once("://") {
        let url = if scheme.starts_with("http") { text.split('?').next()? } else { text };
        return SCHEMES.contains(&scheme).then(|| url.trim_end_matches('/').to_owned());
    }
    if let Some((user, host)) = text.split_once(':').and_then(|(login, _)| login.split_once('@')) {
        return (is_name(user) && is_name(host)).then(|| text.to_owned());
    }
    match text.trim_end_matches('/').split_once('/')? {
        ("github.com" | "www.github.com", _) => expand(&format!("https://{text}")),
        (owner, repo) if is_name(owner) && !owner.contains('.') && is_name(repo) => (!repo
            .eq_ignore_ascii_case("SKILL.md"))
        .then(|| format!("https://github.com/{owner}/{repo}")),
        _ => None,
    }
}

/// Splits the address of a forge's page into the repository and `REF/PATH`.
fn web_page(url: &str) -> Option<(String, String)> {
    let (scheme, rest) = url.split_once("://").filter(|(scheme, _)| scheme.starts_with("http"))?;
    let parts: Vec<_> = rest.split('/').collect();
    if let ["raw.githubusercontent.com", owner, repo, place @ ..] = &parts[..] {
        let place = place.strip_prefix(&["refs", "heads"]).unwrap_or(place);
        return Some((format!("https://github.com/{owner}/{repo}"), place.join("/")));
    }
    let view = (3..parts.len().saturating_sub(1)).find(|&n| matches!(parts[n], "tree" | "blob"))?;
    let repository = parts[..view].strip_suffix(&["-"]).unwrap_or(&parts[..view]);
    Some((format!("{scheme}://{}", repository.join("/")), parts[view + 1..].join("/")))
}

/// Drops `user:token@` from an HTTP URL, so that it reaches no report or log.
pub(crate) fn redact(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://").filter(|(s, _)| s.starts_with("http")) else {
        return url.to_owned();
    };
    let authority = rest.split('/').next().unwrap_or(rest);
    format!("{scheme}://{}", &rest[authority.rfind('@').map_or(0, |at| at + 1)..])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(text: &str) -> String {
        match Address::parse(text).map(|address| (address.url, address.inside)) {
            Some((url, RefAndPath::Joined(rest))) => format!("{url} {rest}"),
            Some((url, RefAndPath::Split { reference, path })) => {
                format!("{url} {reference}|{path}")
            }
            None => "local".to_owned(),
        }
    }

    #[test]
    fn every_form_names_its_repository_and_place() {
        for (text, expected) in [
            ("acme/skills", "https://github.com/acme/skills |"),
            ("acme/skills#v2:pdf", "https://github.com/acme/skills v2|pdf"),
            ("github.com/acme/skills/?tab=readme", "https://github.com/acme/skills |"),
            ("git@example.com:acme/skills.git", "git@example.com:acme/skills.git |"),
            ("https://github.com/a/tree/tree/x/my%20skill", "https://github.com/a/tree x/my skill"),
            ("https://github.com/a/b/blob/v1/SKILL.md#L3", "https://github.com/a/b v1/SKILL.md"),
            ("https://example.com/a/b/c/-/tree/main/d", "https://example.com/a/b/c main/d"),
            ("https://raw.githubusercontent.com/a/b/refs/heads/c/d", "https://github.com/a/b c/d"),
            ("./acme/skills", "local"),
            ("pdf/SKILL.md", "local"),
            ("ext::sh -c id", "local"),
            ("-oProxyCommand=x@host:repo", "local"),
        ] {
            assert_eq!(parsed(text), expected, "{text}");
        }
    }

    #[test]
    fn a_repository_has_one_spelling() {
        for text in ["a/b#v2", "git@github.com:a/b.git", "https://me:x@github.com/a/b/tree/v1/c"] {
            assert_eq!(Address::parse(text).unwrap().repository(), "github.com/a/b");
        }
    }

    #[test]
    fn credentials_are_not_kept_for_display() {
        assert_eq!(redact("https://me:s3cret@example.com/a@b"), "https://example.com/a@b");
    }
}
