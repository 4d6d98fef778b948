//! Wildcards, matched directly: compiling a glob to a regex costs more than a whole hook call.

/// Most alternatives that the braces of one pattern may give.
pub(super) const MAX_ALTERNATIVES: usize = 256;

/// Matches with `*` as the only special character.
pub(super) fn star(pattern: &str, text: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = text.strip_prefix(first).and_then(|text| text.strip_suffix(last));
    inner
        .and_then(|inner| {
            middle.split('*').try_fold(inner, |text, part| Some(text.split_once(part)?.1))
        })
        .is_some()
}

/// Matches one name with `*`, `?`, `[a-z]`, `[!a-z]` and `\`.
pub(super) fn glob(pattern: &str, name: &str) -> bool {
    let (mut pattern, mut name) = (pattern, name);
    let mut retry: Option<(&str, &str)> = None;
    loop {
        if let Some(rest) = pattern.strip_prefix('*') {
            (pattern, retry) = (rest, Some((rest, name)));
            continue;
        }
        let Some(c) = name.chars().next() else { return pattern.is_empty() };
        if let Some(rest) = one(pattern, c) {
            (pattern, name) = (rest, &name[c.len_utf8()..]);
            continue;
        }
        let Some((after_star, from)) = retry else { return false };
        (pattern, name) = (after_star, &from[from.chars().next().map_or(0, char::len_utf8)..]);
        retry = Some((pattern, name));
    }
}

/// The rest of `pattern` if its first element matches `c`.
fn one(pattern: &str, c: char) -> Option<&str> {
    let mut chars = pattern.chars();
    let matched = match chars.next()? {
        '?' => true,
        '\\' => chars.next().unwrap_or('\\') == c,
        '[' => match class(chars.as_str(), c) {
            Some((matched, rest)) => return matched.then_some(rest),
            None => c == '[',
        },
        literal => literal == c,
    };
    matched.then_some(chars.as_str())
}

fn class(after_bracket: &str, c: char) -> Option<(bool, &str)> {
    let body = after_bracket.strip_prefix(['!', '^']).unwrap_or(after_bracket);
    let (end, _) = body.char_indices().skip(1).find(|(_, c)| *c == ']')?;
    let members: Vec<char> = body[..end].chars().collect();
    let (mut rest, mut found) = (&members[..], false);
    while let [low, more @ ..] = rest {
        let (high, more) =
            if let ['-', high, more @ ..] = more { (high, more) } else { (low, more) };
        found |= (*low..=*high).contains(&c);
        rest = more;
    }
    Some((found == (body.len() == after_bracket.len()), &body[end + 1..]))
}

pub(super) fn is_literal(pattern: &str) -> bool {
    !pattern.contains(['*', '?', '[', '\\'])
}

/// `*.{pem,key}` as `*.pem` and `*.key`; `None` if a brace is unclosed or there are too many.
pub(super) fn alternatives(pattern: &str) -> Option<Vec<String>> {
    let (mut done, mut pending) = (Vec::new(), vec![pattern.to_owned()]);
    while let Some(pattern) = pending.pop() {
        let Some(open) = pattern.rfind('{') else {
            done.push(pattern);
            continue;
        };
        let (choices, tail) = pattern[open + 1..].split_once('}')?;
        pending
            .extend(choices.split(',').map(|choice| format!("{}{choice}{tail}", &pattern[..open])));
        if done.len() + pending.len() > MAX_ALTERNATIVES {
            return None;
        }
    }
    Some(done)
}
