//! Masks what may be a secret in a command line.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use skillspec_parser::text::truncate;

const MASK: &str = "***";
/// How much of a call is shown, and how much of it is searched.
const MAX_CHARS: usize = 200;
const MAX_SEARCHED_CHARS: usize = 2_000;

/// Each has a group for the words that announce a secret, and then matches the secret.
static ANNOUNCED: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    const NAME: &str = r"[a-z0-9_.-]*(?:token|secret|passw|pwd|passphrase|credential|auth|cookie|key|sig)[a-z0-9_.-]*";
    const VALUE: &str = r#"(?:"[^"]*"?|'[^']*'?|[^ \t\n"'&;|]+)"#;
    let patterns = [
        r"((?:bearer|basic) +)[a-z0-9._~+/=-]{6,}".to_owned(),
        format!(r#"({NAME}\\?"?(?:=|: *))(?:(?:bearer|basic|token) +)?{VALUE}"#),
        format!(
            r"((?: --{NAME}|[ .](?:_authtoken|[a-z_]*(?:secret|password|access_key|token)[a-z_]*)) +){VALUE}"
        ),
        format!(r"((?: -u| --user) +[^ :]+:){VALUE}"),
        format!(r"((?:mysql|mariadb|sshpass|login|redis-cli)[^;|&\n]* -[pa] ?){VALUE}"),
        r"(://[^/ :@]*:)[^/ ]+(@)".to_owned(),
        r"(?s)(-----BEGIN[a-z ]*KEY-----).*".to_owned(),
    ];
    patterns.iter().flat_map(|pattern| Regex::new(&format!("(?i){pattern}"))).collect()
});
static LONG_WORD: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new("[A-Za-z0-9+_]{20,}={0,2}").ok());

/// The start of `call`, without its secrets.
pub(super) fn masked(call: &str) -> String {
    let mut text = truncate(call, MAX_SEARCHED_CHARS, "");
    for regex in ANNOUNCED.iter() {
        text = regex.replace_all(&text, format!("${{1}}{MASK}${{2}}")).into_owned();
    }
    // Names and paths are seldom this long with digits in them, or with this many capitals.
    let unless_name = |found: &Captures| {
        let count = |is: fn(&u8) -> bool| found[0].bytes().filter(is).count();
        let (upper, lower) = (count(u8::is_ascii_uppercase), count(u8::is_ascii_lowercase));
        let is_random =
            count(u8::is_ascii_digit) > 0 || upper.min(lower) >= 7 || found[0].starts_with("AKIA");
        if is_random { MASK.to_owned() } else { found[0].to_owned() }
    };
    let text =
        LONG_WORD.as_ref().map_or(MASK.into(), |regex| regex.replace_all(&text, unless_name));
    truncate(&text, MAX_CHARS, "…")
}

#[test]
fn secrets_are_masked_and_the_rest_of_a_command_stays() {
    assert_eq!(ANNOUNCED.len(), 7);
    for (line, shown) in [
        ("GH_TOKEN=abc git push", "GH_TOKEN=*** git push"),
        ("export DB_PASSWORD='a b'; make", "export DB_PASSWORD=***; make"),
        (
            "git push https://me:hunter2@example.com/a.git",
            "git push https://me:***@example.com/a.git",
        ),
        (
            "curl -H 'Authorization: Bearer abcdefgh' -u me:pw x",
            "curl -H 'Authorization: ***' -u me:*** x",
        ),
        ("npm publish --otp-token 123456 --tag next", "npm publish --otp-token *** --tag next"),
        ("mysql -uroot -phunter2 db", "mysql -uroot -p*** db"),
        (r#"curl -d '{"api_key": "abc"}'"#, r#"curl -d '{"api_key": ***}'"#),
        ("deploy tok_0aB1cD2eF3gH4iJ5kL6mN7", "deploy ***"),
        (
            "git push --force origin feature/add-the-new-login-page",
            "git push --force origin feature/add-the-new-login-page",
        ),
    ] {
        assert_eq!(masked(line), shown);
    }
}
