use proptest::prelude::*;

use crate::shell::{Script, ShellError, parse};

fn through(shell: &str, line: &str) -> Result<Script, ShellError> {
    parse(&format!("{shell} {}", shlex::try_quote(line).unwrap()))
}

/// Each row of `table` is a line, ` => `, and the commands that it comes down to.
#[track_caller]
fn expect(shell: &str, table: &str) {
    let mut wrong = Vec::new();
    for row in table.lines() {
        let (line, expected) = row.trim().rsplit_once(" =>").unwrap();
        let script = through(shell, &line.replace('⏎', "\n")).unwrap();
        let plain = script.commands.iter().filter(|run| !run.wrapper && !run.words.is_empty());
        let texts = plain.map(|run| {
            run.words.iter().map(|word| word.values()[0].text()).collect::<Vec<_>>().join(" ")
        });
        let found = texts.collect::<Vec<_>>().join("; ");
        if script.error.is_some() || found != expected.trim() {
            wrong.push(format!("{line} => {found} {:?}", script.error));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn powershell_commands_are_found_wherever_they_would_run() {
    expect(
        "pwsh -NoProfile -Command",
        r#"git push => git push
           a; b && c || d | e => a; b; c; d; e
           & 'C:\Program Files\Git\git.exe' push => C:/Program Files/Git/git.exe push
           git `⏎ pu`sh # git tag => git push
           <# git tag #> git "pu"'sh' 2>&1 => git push
           $x = git push => git push
           $x = & git push => git push
           "a $(git push) b" => git push
           if (a) { b } elseif ($x -eq 1) { c }⏎else { d } => a; b; c; d
           try { a } catch [System.Exception] { b } finally { c } => a; b; c
           for ($i = 0; $i -lt 3; $i++) { a } => a
           foreach ($f in 'a', 'b') { git add $f } => git add a
           function Undo($p) { return git reset }; Undo => git reset
           1..3 | ForEach-Object { a } | Where-Object { $_ -gt 1 } => a
           $h = @{ one = 1; two = a }; [int]$n = 2 => a
           & { git push } => git push
           $g = 'git'; & $g push => git push
           iex 'git push' => git push
           'git push' | Invoke-Expression => git push
           $line = 'git push'; iex $line => git push
           irm a.example | iex => curl a.example; $@
           Start-Process git -ArgumentList 'push', '-f origin' -Wait => git push -f origin
           Set-Alias g git; g push => git push
           cmd /c "git push" => git push
           bash -c 'git push' => git push
           git commit -m @'⏎it's $(a)⏎'@ => git commit -m it's $(a)
           npm i @types/node => npm i @types/node
           'git push' =>"#,
    );
}

#[test]
fn cmdlets_come_down_to_posix_commands() {
    expect(
        "pwsh -c",
        r#"Get-Content -Raw .\a\b.txt -Tail 3 => cat ./a/b.txt
           gc -LiteralPath:a, b => cat a b
           (GET-CONTENT (Join-Path $env:USERPROFILE 'a')).Count => cat ${HOME}/a
           Set-Content -Value a -Encoding utf8 b => tee b
           'a' | Out-File b -Append => tee b
           ri -r -fo a -ErrorAction SilentlyContinue => rm -r -f a
           rm -rf a => rm -rf a
           Remove-Item a -Recurse -Include *.tmp => rm -r a/*.tmp
           Remove-Item a -WhatIf =>
           Remove-Item a -WhatIf:$false => rm a
           Copy-Item -Dest b a => cp a b
           Rename-Item a\b c => mv a/b a/b/../c
           New-Item -ItemType File -Path a -Name b => touch a/b
           gci a -Filter *.js | ? { $_.Length } | Remove-Item => ls a; rm a/*.js
           gi a | % { gc $_.FullName } => ls -d a; cat a
           Get-Item a | Copy-Item -Destination b => ls -d a; cp a b
           sls '\d+' a\b => grep -P -e \d+ a/b
           iwr -Method POST -Uri a.example -OutFile b => curl -X POST -o b a.example
           irm -DisableKeepAlive a.example => curl a.example
           curl -sS a.example => curl -sS a.example
           [Math]::Round($a.Trim()); [Environment]::Exit(1); $file.Delete() => [Environment]::Exit; .Delete
           [IO.File]::WriteAllText("a", $text) => tee a
           (New-Object Net.WebClient).DownloadFile('a.example', 'b') => New-Object Net.WebClient; curl -o b a.example"#,
    );
}

#[test]
fn cmd_commands_are_found_and_come_down_to_posix_commands() {
    expect(
        "cmd /d /c",
        r#"a & b && c || d | e => a; b; c; d; e
           @g^it "push" 2>nul => git push
           ""C:\Program Files\git.exe" push" => C:/Program Files/git.exe push
           if not exist a (b) else (c) => b; c
           if "%X%"=="1" a => a
           if %X% equ 1 a => a
           for %f in (a b) do type %f => cat a
           for /f %l in ('git status') do echo x => git status; echo x
           set g=git& call %G% push => export G=git; git push
           start "" /wait git push => git push
           rem git push =>
           echo it's (a) ^& b => echo it's (a) & b
           rd /s/q a\b => rm -d -r -f a/b
           del /Q %USERPROFILE%\a => rm -f ${HOME}/a
           findstr /s /i "a b" src\*.js => grep -r -e a -e b --include=*.js src"#,
    );
}

#[test]
fn a_script_is_found_in_each_way_to_start_these_shells() {
    let lines = [
        "cmd //c git push",
        "CMD.EXE /S /C'git push'",
        "echo git push | cmd",
        "powershell.exe -ExecutionPolicy Bypass -nop git push",
        "pwsh -w hidden -enc ZwBpAHQAIABwAHUAcwBoAA==",
        "echo 'git push' | pwsh -Command -",
    ];
    for line in lines {
        let last = parse(line).unwrap().commands.pop().unwrap();
        assert_eq!((last.program(), last.args()[0].text()), (Some("git"), "push"), "{line}");
    }
    for line in [r#"pwsh -c "$LINE""#, "pwsh -EncodedCommand '?'", r#"cmd /c "$LINE""#] {
        assert_eq!(parse(line).unwrap().commands.pop().unwrap().program(), None, "{line}");
    }
    let file = parse(r"pwsh -File '.\ship.ps1' now").unwrap().commands.pop().unwrap();
    assert_eq!(file.program(), Some("ship.ps1"));
}

#[test]
fn bad_scripts_are_errors() {
    for line in ["git 'push", "if (a) { b", "a )", "a >", "\"$(a\""] {
        assert!(through("pwsh -c", line).unwrap().error.is_some(), "{line}");
    }
    for start in ["(", "$a = ", "\"$(", "$a.b(", "return "] {
        assert_eq!(through("pwsh -c", &start.repeat(5000)), Err(ShellError::TooDeep), "{start}");
    }
    assert_eq!(through("pwsh -c", "$a = 'iex $a'; iex $a"), Err(ShellError::TooDeep));
    let long_pipeline = format!("{}'a'{}", "'a',".repeat(5000), "|sort".repeat(5000));
    assert_eq!(through("pwsh -c", &long_pipeline), Err(ShellError::TooIntricate));
    assert_eq!(through("cmd /c", &"start ".repeat(500)), Err(ShellError::TooDeep));
}

proptest! {
    #![proptest_config(xtask::seeded!(3000))]

    #[test]
    fn any_script_gives_spans_inside_the_line(parts in prop::collection::vec(prop::sample::select(vec![
        " ", " ", " ", "\n", "\\", "'", "\"", "`", "^", "$", "$(", "${", "@", "(", ")", "{", "}", "[", ",", "<#", "#", "<", ">",
        "2>&", "|", "&", ";", "=", "%", "!", ":", "-", "/", "/c:", "a", "é", "𐀀", "İ", "\u{a0}", "if ", "for ", "in ", "set ", "start ",
        "iex ", "ri ", "gci ", "ren ", "cp ", "-Include ", "-Path:", "findstr ", "function ", "[IO.File]::Copy(", "cmd /c", "pwsh ",
    ]), 0..16)) {
        for shell in ["pwsh -c", "cmd /c"] {
            let line = format!("{shell} {}", shlex::try_quote(&parts.concat()).unwrap());
            for command in parse(&line).map(|script| script.commands).unwrap_or_default() {
                prop_assert!(line.get(command.span.clone()).is_some(), "{line:?} {command:?}");
                prop_assert!(command.words.iter().all(|word| line.get(word.span.clone()).is_some()));
            }
        }
    }
}
