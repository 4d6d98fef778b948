//! The placeholders that a client fills in when it activates a skill.

/// Fills in `$ARGUMENTS`, `$ARGUMENTS[N]`, `$N`, the declared `names` and `${VARIABLE}`, in one
/// pass, so that nothing in a value is expanded again. A `$N` without an argument is left alone, as
/// it may be a price or a shell parameter. If the body has no placeholder for the arguments, they
/// are appended.
pub(super) fn fill(
    body: &str,
    arguments: &[String],
    names: &[String],
    variables: &[(&str, String)],
) -> String {
    let (mut filled, mut placed, mut rest) = (String::new(), false, body);
    while let Some((before, after)) = rest.split_once('$') {
        filled.push_str(before);
        let argument = argument(after, arguments, names);
        placed |= argument.is_some();
        let (value, length) =
            argument.or_else(|| variable(after, variables)).unwrap_or(("$".into(), 0));
        filled.push_str(&value);
        rest = &after[length..];
    }
    filled.push_str(rest);
    if !placed && !arguments.is_empty() {
        filled.push_str(&format!("\n\nARGUMENTS: {}", arguments.join(" ")));
    }
    filled
}

/// The value of the placeholder at the start of `text`, and the placeholder's length.
fn argument(text: &str, arguments: &[String], names: &[String]) -> Option<(String, usize)> {
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len());
    let (word, after) = text.split_at(end);
    let nth = |n: usize| arguments.get(n).cloned();
    if word == "ARGUMENTS" {
        let index = after.strip_prefix('[').and_then(|rest| rest.get(..rest.find(']')?));
        return Some(match index.and_then(|index| Some((index.parse().ok()?, index.len()))) {
            Some((n, digits)) => (nth(n).unwrap_or_default(), end + digits + 2),
            None => (arguments.join(" "), end),
        });
    }
    match names.iter().position(|name| name == word) {
        Some(n) => Some((nth(n).unwrap_or_default(), end)),
        None => Some((nth(word.parse().ok()?)?, end)),
    }
}

fn variable(text: &str, variables: &[(&str, String)]) -> Option<(String, usize)> {
    let inner = text.strip_prefix('{')?;
    let closes = |name: &str| inner.strip_prefix(name).is_some_and(|rest| rest.starts_with('}'));
    variables
        .iter()
        .find(|(name, _)| closes(name))
        .map(|(name, value)| (value.clone(), name.len() + 2))
}

#[test]
fn placeholders_are_filled_once() {
    let arguments = ["$1".to_owned(), "b c".to_owned()];
    let fill = |body| fill(body, &arguments, &["first".into()], &[("DIR", "/s/$0".into())]);
    assert_eq!(fill("$ARGUMENTS|$0|$ARGUMENTS[1]|$first|${DIR}/x"), "$1 b c|$1|b c|$1|/s/$0/x");
    assert_eq!(fill("$100 $HOME ${X} $"), "$100 $HOME ${X} $\n\nARGUMENTS: $1 b c");
    assert_eq!(self::fill("[$ARGUMENTS] awk $1", &[], &[], &[]), "[] awk $1");
}
