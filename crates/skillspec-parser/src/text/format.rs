//! Writes numbers and lists for people to read.

/// Writes a number with commas between thousands: `68,089`.
pub fn number(n: usize) -> String {
    if n < 1000 { n.to_string() } else { format!("{},{:03}", number(n / 1000), n % 1000) }
}

/// Writes a number and a noun with a regular plural: `1 rule`, `1,204 rules`.
pub fn count(n: usize, noun: &str) -> String {
    format!("{} {noun}{}", number(n), if n == 1 { "" } else { "s" })
}

/// Joins the items with `separator` between them.
pub fn join(items: impl IntoIterator<Item: AsRef<str>>, separator: &str) -> String {
    let items: Vec<_> = items.into_iter().collect();
    items.iter().map(AsRef::as_ref).collect::<Vec<_>>().join(separator)
}

/// Lists every item as a sentence would: `a`, `a and b`, `a, b and c`.
pub fn series(items: impl IntoIterator<Item: AsRef<str>>) -> String {
    match items.into_iter().collect::<Vec<_>>().as_slice() {
        [rest @ .., last] if !rest.is_empty() => {
            format!("{} and {}", join(rest, ", "), last.as_ref())
        }
        few => join(few, ""),
    }
}

/// Lists the first `shown` items and counts the others: `a, b`, `a, b, c and 9 more`.
pub fn list_and_more(items: impl IntoIterator<Item: AsRef<str>>, shown: usize) -> String {
    let mut items = items.into_iter();
    let first = join(items.by_ref().take(shown), ", ");
    match items.count() {
        0 => first,
        rest => format!("{first} and {} more", number(rest)),
    }
}

/// Lists the first `shown` items, with an ellipsis if there are others: `a, b`, `a, b, c, …`.
pub fn list_with_ellipsis(items: impl IntoIterator<Item: AsRef<str>>, shown: usize) -> String {
    let mut items = items.into_iter();
    join(items.by_ref().take(shown), ", ") + items.next().map_or("", |_| ", …")
}

/// Ends a message that names only the first of `total` things: ` (and 3 more)` for four, and
/// nothing for one.
pub fn and_more(total: usize) -> String {
    if total > 1 { format!(" (and {} more)", number(total - 1)) } else { String::new() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_have_commas_and_nouns_agree() {
        assert_eq!([number(999), number(1_000_042)], ["999", "1,000,042"]);
        assert_eq!([count(1, "rule"), count(1_204, "rule")], ["1 rule", "1,204 rules"]);
    }

    #[test]
    fn lists_mention_what_they_leave_out() {
        let names = ["a", "b", "c"];
        assert_eq!([0, 1, 3].map(|n| series(&names[..n])), ["", "a", "a, b and c"]);
        assert_eq!([2, 3].map(|n| list_and_more(names, n)), ["a, b and 1 more", "a, b, c"]);
        assert_eq!([2, 3].map(|n| list_with_ellipsis(names, n)), ["a, b, …", "a, b, c"]);
    }
}
