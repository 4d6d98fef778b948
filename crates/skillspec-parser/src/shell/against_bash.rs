//! Bash as the second implementation: generated lines are run, with a `git` that only takes notes.

use std::process::{Command as Process, Stdio};

use proptest::prelude::*;

use super::{Command, Word, parse};

/// Shell text around a gap. `@` stands for the gap, `%` for it in single quotes and `^` for a
/// heredoc's delimiter. Some frames run what is in the gap, and some only mention it.
#[rustfmt::skip]
const FRAMES: &[&str] = &[
    "true && @", "false || @", "echo a; @", "echo a\n@", "@\necho a", "echo a | @", "echo a | cat | cat\n@", "( @\n)", "{ @\n}",
    "{ @\n} >f 2>&1", "if true; then @\nfi", "if false; then :; else @\nfi", "if @\nthen :; fi", "for a in 1; do @\ndone",
    "for ((i=0; i<1; i++)); do @\ndone", "until true; do :; done; @", "case a in a) @\n;; esac", "case a in b) ;; (a|c) @\nesac",
    "echo \"$( @\n)\"", "echo a$( @\n)b", "x=$( @\n)", "x=$( @\n) echo", "local_=( $( @\n) )", "echo ${x_:-$( @\n)}",
    "echo \"${x_:-\"$( @\n)\"}\"", "[[ -z $( @\n) ]]", "[ -z \"$( @\n)\" ]", "(( $( @\n) + 1 ))", "cat <( @\n)", "cat <<< \"$( @\n)\"",
    "case $( @\n) in *) ;; esac", "for a in $( @\n); do :; done", "echo a > \"f$( @\n)\"", "echo `@`", "cat <<^\n$( @\n)\n^",
    "cat <<-^\n\ta\n\t^\n@", "cat <<^ | cat\na\n^\n@", "cat <<^ >f; echo\na\n^\n@", "bash <<'^'\n@\n^", "cat <<\"^\" | bash\n@\n^",
    "cat - <<^ 2>&1 | cat\na\n^\n@", "cat <<^>f && cat <<^b\n^b\n^\n'\n^b\n@", "(cat <<^)\n^x\n ^\n^\n@", "x=$(cat <<^\na\n^\n); @",
    "echo '<<^' \"<<^\" ${x_:-<<^} $((1<<2)) # <<^\n@", "cat <<$'^' |\n\"\n^\n@", "cat <<a^\na\\\n^\n@", "cat <<^ \"\n\"$(\n)\n'\n^\n@",
    "bash -c %", "eval %", "env A=1 bash -ec %", "bash <<< %", "^() { @\n}; ^", "function ^ { @\n}\n^", "echo % | bash",
    "echo \\\n a; @", "echo \\\\\n@", "echo a # '\n@", "echo a#b; @", "echo $#; @", "echo '\\'; @", "echo \"\\\"\"; @", "echo $'\\''; @",
    "echo $; @", "echo a\\ #b; @", "x= ; @", "echo a &\n@", "! true\n@", "echo a 2>&1 >f\n@", "[ a ] \n@", "export x=1\n@", "echo {\n@",
    "echo %", ": %", "x=%", "cat <<'^'\n@\n^", "cat <<\\^ >f\n@\n^", "echo a # git push", "cat <<< %", "echo \"$(cat <<'^'\n@\n^\n)\"",
];

const SPELLINGS: &[&str] = &[
    "git push",
    "\\git 'push'",
    "gi\"t\" \\\n push",
    "A=1 git push >f",
    ">f git push",
    "command git 2>&1 push a",
];

fn line() -> impl Strategy<Value = String> {
    let frames = prop::collection::vec(prop::sample::select(FRAMES), 1..4);
    (prop::sample::select(SPELLINGS), frames).prop_map(|(command, frames)| {
        frames.iter().enumerate().fold(command.to_owned(), |inner, (depth, frame)| {
            let quoted = format!("'{}'", inner.replace('\'', r"'\''"));
            frame.replace('^', &format!("E{depth}")).replace('%', &quoted).replace('@', &inner)
        })
    })
}

/// Whether bash runs `git push`, and whether it has no complaint about the syntax.
fn run(line: &str) -> (bool, bool) {
    let folder = tempfile::tempdir().unwrap();
    // Another process writes the script. If this one did, a process that another test starts could
    // inherit the open file, and the system would refuse to run it.
    let write = r#"printf '#!/bin/sh\n[ "$1" = push ] && : > pushed\n' > git && chmod +x git"#;
    assert!(
        Process::new("sh").current_dir(&folder).args(["-c", write]).status().unwrap().success()
    );
    let mut bash = Process::new("bash");
    bash.env_clear().env("PATH", format!("{}:/usr/bin:/bin", folder.path().display()));
    let output =
        bash.current_dir(&folder).stdin(Stdio::null()).args(["-c", line]).output().unwrap();
    (folder.path().join("pushed").exists(), output.stderr.is_empty())
}

proptest! {
    #![proptest_config(xtask::seeded!(250))]

    #[test]
    fn a_command_is_found_when_bash_runs_it_and_not_otherwise(line in line()) {
        let script = parse(&line).unwrap();
        let pushes = |command: &Command| command.words.iter().take(2).map(Word::text).eq(["git", "push"]);
        let unknown = |command: &Command| !command.words.is_empty() && command.program().is_none();
        // Either of these has the line put to the user.
        prop_assume!(script.error.is_none() && !script.commands.iter().any(unknown));
        let (ran, clean) = run(&line);
        prop_assume!(ran || clean);
        prop_assert_eq!(script.commands.iter().any(pushes), ran);
    }
}
