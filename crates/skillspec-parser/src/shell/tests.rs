use proptest::prelude::*;

use super::*;

/// The commands of `line` that are not wrappers, with `|` between their words.
fn commands(line: &str) -> Vec<String> {
    let script = parse(line).unwrap();
    assert_eq!(script.error, None, "{line}");
    let plain =
        script.commands.iter().filter(|command| !command.wrapper && !command.words.is_empty());
    plain
        .map(|command| command.words.iter().map(Word::text).collect::<Vec<_>>().join("|"))
        .collect()
}

#[test]
fn a_command_is_found_wherever_the_shell_would_run_it() {
    let lines = [
        "git push",
        "g'i't \"pu\"sh",
        "gi\\\nt pu\\\nsh",
        "ls\n\\git push",
        "git $'\\x70ush'",
        "git {push,}",
        "git >/dev/null push",
        "2>&1 git push",
        "a | b | c\ngit push > log",
        "ls\r\ngit push\r\n",
        "! git push &",
        "if a; then b; elif git push; then c; fi",
        "case $1 in a) git push;; esac",
        "f() { git push; }",
        "x=$(git push)",
        "export x=\"a $(git push)\"",
        "x=(a $(git push))",
        "echo `a` `git push`",
        "echo `echo \\`git push\\``",
        "echo ${x:-$(git push)}",
        "echo ${x#$(git push)}",
        "echo $((1 + $(git push)))",
        "[[ -n $(git push) ]]",
        "diff <(git push) b",
        "cat > $(git push)",
        "cat <<EOF\n  $(git push)\nEOF",
        "cat <<EOF\n`git push`\nEOF",
        "cat <<EOF && git push\nx\nEOF",
        "cat <<EOF > f && git push\nx\nEOF",
        "bash <<'EOF'\ngit push\nEOF",
        "cat <<EOF | sudo sh\ngit push\nEOF",
        "sh <<< 'git push'",
        "echo 'git push' | bash -s",
        "bash -euo pipefail -lc 'a; git push'",
        "bash +x -c \"sh -c 'git push'\"",
        "eval git push",
        "trap 'git push' EXIT",
        "sudo -u me -E env -i A=1 nice -n 5 timeout -s KILL 3 git push",
        "env -S 'git push'",
        "time (git push)",
        "time { git push; }",
        "flock /tmp/l -c 'git push'",
        "watch -n 1 'git push'",
        "su me -c 'git push'",
        "find . -type d -exec git push \\;",
        "uv run --with x git push",
        "npx -y git@2 push",
        "python3 -m git push",
        "git submodule foreach --recursive 'git push'",
        "git -c alias.p=push p",
        "/usr/lib/git-core/git-push",
        "alias g=git\ng push",
        "alias ls='ls -l; git push'; ls",
        "git config --global alias.up push && git up",
        "echo 'git push' > s.sh; sh s.sh",
        "cat > s <<'EOF'\n#!/bin/sh\ngit push\nEOF\nchmod +x s && ./s",
        "ssh -p 22 box 'cd app && git push'",
        "docker compose exec -w /app web git push",
        "kubectl -n a exec pod -- git push",
        "runuser -u me -- fakeroot git push",
        "skillspec progress check pushed -- git push",
        "rtk -v git push",
        "rtk proxy git push",
        "rtk err 'git push'",
        "hub push",
        "wsl.exe -d Ubuntu -e git push",
        "bash.exe -c 'git push'",
        "nix develop . --command git push",
        "dotenvx run -f .env.ci -- git push",
        "concurrently -n a,b 'npm test' 'git push'",
        "tmux new-session -d -s ship 'git push'",
        "tmux send-keys -t ship 'git push' Enter",
    ];
    let missed = lines.iter().filter(|line| {
        let script = parse(line).unwrap();
        let pushes = |command: &Command| command.words.iter().map(Word::text).eq(["git", "push"]);
        script.error.is_some() || !script.commands.iter().any(pushes)
    });
    assert_eq!(missed.collect::<Vec<_>>(), [&""; 0]);
}

#[test]
fn text_is_not_a_command() {
    assert_eq!(commands("echo 'git push' \"\\$(a)\" # $(b)"), ["echo|git push|$(a)"]);
    assert_eq!(commands("cat <<'EOF' > notes\n$(git push)\nEOF"), ["cat"]);
    assert_eq!(commands("command -v git"), ["command|-v|git"]);
    let message = "git commit -m \"$(cat <<'EOF'\nDon't (ever) `git push`)\nEOF\n)\"";
    assert_eq!(commands(message)[1..], ["cat"]);
}

#[test]
fn a_heredoc_may_share_its_line_with_anything() {
    let line = "python3 - <<'A' 2>&1 | tail -3; cat <<-B >out\nA1\n A\nA\n\t$x\n\tB\nls";
    assert_eq!(commands(line), ["python3|-", "tail|-3", "cat", "ls"]);
    let script = parse(line).unwrap();
    let texts = [0, 2].map(|at| script.commands[at].redirects[0].target.text());
    assert_eq!(texts, ["A1\n A\n", "\t$x\n"]);
    assert_eq!(commands("x=$(cat <<A\nit's\nA) && ls"), ["cat", "ls"]);
    assert!(parse("cat <<A\nnever closed").unwrap().error.is_some());
}

#[test]
fn valid_shell_that_the_grammar_rejects_is_read() {
    let lines = [
        "grep a$|wc",
        "echo ${a:$b:$c} $((10#$a))",
        r"[ \( a \> b \) ]",
        "a=$(b) 2>/dev/null || c",
        "a=1 >f",
    ];
    assert_eq!(lines.map(|line| parse(line).unwrap().error), [const { None }; 5]);
}

#[test]
fn words_know_what_is_computed() {
    let script = parse("D=a; $BIN/tool \"$D/b\" $X '*' *.md ü").unwrap();
    let command = &script.commands[1];
    assert_eq!(command.program(), Some("tool"));
    let [known, unknown, star, glob, letter] = command.args() else { panic!("{command:?}") };
    assert_eq!(
        (known.literal(), known.values()[0].literal(), known.may_split()),
        (None, Some("a/b"), false)
    );
    assert_eq!(known.pieces().collect::<Vec<_>>(), [Piece::Computed("$D"), Piece::Text("/b")]);
    assert!(unknown.may_split() && !star.is_glob() && glob.is_glob());
    assert_eq!((letter.text(), letter.span.clone()), ("ü", 34..36));
}

#[test]
fn a_redirection_belongs_to_the_last_command() {
    let script = parse("cd a && sort <in 2>&1 >>out -r; (cd b); ls").unwrap();
    let sort = &script.commands[1];
    let redirects: Vec<_> =
        sort.redirects.iter().map(|redirect| (redirect.kind, redirect.target.text())).collect();
    assert_eq!(redirects, [(RedirectKind::Read, "in"), (RedirectKind::Write, "out")]);
    assert_eq!(sort.args()[0].text(), "-r");
    assert_eq!(script.commands[3].directories.iter().map(Word::text).collect::<Vec<_>>(), ["a"]);
}

#[test]
fn a_download_fed_to_a_shell_is_an_unknown_command() {
    let script = parse("curl x | sudo sh").unwrap();
    let programs: Vec<_> = script.commands.iter().map(Command::program).collect();
    assert_eq!(programs, [Some("curl"), Some("sudo"), Some("sh"), None]);
    assert_eq!((&script.commands[2].piped_from, script.commands[2].parent), (&vec![0], Some(1)));
}

#[test]
fn lines_past_a_limit_are_refused() {
    assert_eq!(parse(&"a".repeat(MAX_BYTES + 1)), Err(ShellError::TooLong));
    assert_eq!(
        parse(&format!("{}a{}", "$(".repeat(2000), ")".repeat(2000))),
        Err(ShellError::TooDeep)
    );
    assert_eq!(parse(&format!("{}a", "eval ".repeat(200))), Err(ShellError::TooDeep));
    assert_eq!(parse(&format!("{}a", "a >f && ".repeat(1000))).unwrap().commands.len(), 1001);
    assert_eq!(parse(&"a <<E &&\nE\n".repeat(20_000)), Err(ShellError::TooIntricate));
    assert!(parse("git push 'origin").unwrap().error.is_some());
}

#[test]
fn many_open_heredocs_are_an_error() {
    for width in [1, 2, 3, 5, 50, 99, 1015, 1016, 1017, 1018] {
        let line = format!("cat <<'{}' | ", "-".repeat(width)).repeat(1100 / width + 1);
        assert!(parse(&line).map_or(true, |script| script.error.is_some()));
    }
}

proptest! {
    #![proptest_config(xtask::seeded!(1500))]

    #[test]
    fn any_line_gives_spans_inside_it(parts in prop::collection::vec(prop::sample::select(vec![
        " ", " ", "\n", "\\", "'", "\"", "`", "$", "$(", "${", "$((", "$'", "(", ")", "{", "}", ",", "<<E", "E", "<", ">",
        "<(", "|", "&&", ";", "#", "=", "a", "é", "𐀀", "sh -c ", "eval ", "xargs -I", "-", "cd ", "for a in ", "do ", "done",
    ]), 0..24)) {
        let line = parts.concat();
        for command in parse(&line).map(|script| script.commands).unwrap_or_default() {
            prop_assert!(line.get(command.span.clone()).is_some(), "{line:?} {command:?}");
            prop_assert!(command.words.iter().all(|word| line.get(word.span.clone()).is_some()));
            Arguments::new(command.args(), "-a").for_each(drop);
        }
    }
}

/// A line that cannot be read is put to the user, so valid shell must almost never count as one.
#[test]
#[ignore = "needs the data set"]
fn valid_shell_in_real_skills_is_read() {
    let shared = xtask::data_set();
    let is_valid = |text: &str| {
        let mut bash = std::process::Command::new("bash");
        xtask::run_with_input(bash.env_clear().arg("-n"), text).code == 0
    };
    let (mut blocks, mut missed) = (0, Vec::new());
    for folder in xtask::corpus_skills(&shared) {
        let skill = crate::Skill::read(&folder.join("SKILL.md")).unwrap();
        for block in skill
            .outline()
            .code_blocks
            .iter()
            .filter(|block| listed("bash sh shell", &block.language))
        {
            blocks += 1;
            if !parse(&block.text).is_ok_and(|script| script.error.is_none())
                && is_valid(&block.text)
            {
                let at =
                    parse(&block.text).ok().and_then(|script| script.error).unwrap_or_default();
                let start = block.text[..at.start].rfind('\n').map_or(0, |at| at + 1);
                missed.push(block.text[start..].chars().take(130).collect::<String>());
            }
        }
    }
    assert!(missed.len() * 200 < blocks, "{} of {blocks}: {missed:#?}", missed.len());
}

proptest! {
    #![proptest_config(xtask::seeded!(512))]

    #[test]
    fn a_name_is_listed_only_as_a_whole_entry(list in "[ab \n-]{0,12}", name in "[ab -]{0,3}") {
        prop_assert_eq!(listed(&list, &name), list.split_ascii_whitespace().any(|it| it == name));
    }
}
