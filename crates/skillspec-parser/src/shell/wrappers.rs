//! The programs that run another command, and where they keep it.

use super::launch::{self, Language, Launch};
use super::{Argument, Arguments, Command, Word, listed};

/// What a command runs.
#[derive(Default)]
pub(super) struct Wrapped {
    pub(super) inner: Vec<Inner>,
    /// Whether the command does nothing but run `inner`.
    pub(super) only: bool,
    pub(super) directory: Option<Word>,
    pub(super) assignments: Vec<(String, Word)>,
}

pub(super) enum Inner {
    Words(Vec<Word>),
    /// Words that a shell joins and parses again.
    Script(Vec<Word>),
    /// A script for PowerShell or `cmd`.
    Windows(Language, Word),
}

/// A program whose arguments end in a command.
struct Prefix {
    programs: &'static str,
    /// One of these must be its first operand, if there are any.
    subcommands: &'static str,
    /// Its options that take a value.
    valued: &'static str,
    /// How many operands of its own come before the command.
    operands: usize,
}

const fn prefix(
    programs: &'static str,
    subcommands: &'static str,
    valued: &'static str,
    operands: usize,
) -> Prefix {
    Prefix { programs, subcommands, valued, operands }
}

const UV: &str = "-p -w --python --with --with-editable --with-requirements --from --project --directory --package \
    --extra --group --env-file --index --index-url";

const CONTAINER: &str = "-e -f -h -l -m -p -u -v -w --env --env-file --file --hostname --label --memory --cpus --gpus \
    --publish --user --volume --mount --workdir --name --network --net --platform --entrypoint --restart --add-host \
    --cap-add --cap-drop --security-opt --shm-size --tmpfs --device --pull --ulimit --project-name --profile";

/// Programs that run their command on another machine or in a container.
const ELSEWHERE: &str = "ssh docker podman docker-compose kubectl oc";

#[rustfmt::skip]
const PREFIXES: &[Prefix] = &[
    prefix("sudo doas", "", "-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir --chroot", 0),
    prefix("env", "", "-u -C -S -a --unset --chdir --split-string --argv0", 0),
    prefix("command builtin nohup setsid unbuffer chronic busybox coproc noglob cross-env corepack", "", "", 0),
    prefix("fakeroot torsocks proxychains proxychains4 valgrind eatmydata winpty unshare entr", "", "", 0),
    prefix("pkexec runuser systemd-run nsenter", "", "-u -g -t -p --user --group --unit --target --property", 0),
    prefix("sshpass", "", "-p -f -d -P", 0),
    prefix("gosu su-exec", "", "", 1),
    prefix("ssh", "", "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -R -S -W -w", 1),
    prefix("docker podman docker-compose", "run exec", CONTAINER, 1),
    prefix("exec", "", "-a", 0),
    prefix("time", "", "-f -o --format --output", 0),
    prefix("timeout gtimeout", "", "-s -k --signal --kill-after", 1),
    prefix("nice ionice", "", "-n -c --adjustment --class --classdata", 0),
    prefix("stdbuf", "", "-i -o -e --input --output --error", 0),
    prefix("caffeinate", "", "-t -w", 0),
    prefix("chroot taskset chrt", "", "--userspec --groups", 1),
    prefix("flock", "", "-w -E --wait --timeout --conflict-exit-code", 1),
    prefix("strace ltrace", "", "-e -o -p -s -u -E -P", 0),
    prefix("xvfb-run", "", "-n -s -e -f --server-num --server-args", 0),
    prefix("watch", "", "-n --interval", 0),
    prefix("xargs", "", "-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars", 0),
    prefix("parallel", "", "-j -n -N -a -I --jobs", 0),
    prefix("npx pnpx bunx", "", "-p -c -w --package --call --workspace", 0),
    prefix("npm pnpm yarn bun", "exec dlx x", "-p -c -C -w -F --package --call --prefix --dir --cwd --filter", 0),
    prefix("uvx", "", UV, 0),
    prefix("uv", "run", UV, 0),
    prefix("poetry pipenv pdm pipx hatch rye pixi op doppler", "run", "-C -e --spec --directory --env-file", 0),
    prefix("conda mamba micromamba", "run", "-n -p --name --prefix --cwd", 0),
    prefix("bundle asdf rbenv pyenv", "exec", "", 0),
    prefix("direnv aws-vault", "exec", "", 1),
    prefix("rustup", "run", "", 1),
    prefix("gsudo run0 nocorrect arch firejail setpriv prlimit dbus-run-session ssh-agent systemd-inhibit", "", "-u --user", 0),
    prefix("wsl", "", "-d -u --distribution --user --cd --shell-type", 0),
    prefix("xcrun", "", "-sdk --sdk --toolchain", 0),
    prefix("cpulimit", "", "-l --limit", 0),
    prefix("envchain", "", "", 1),
    prefix("chamber", "exec", "", 1),
    prefix("dotenvx infisical devbox", "run", "-e -f --env --env-file --path", 0),
    prefix("volta", "run", "--node --npm --yarn", 0),
    prefix("fnm opam stack cabal composer nodenv goenv jenv", "exec", "--using --switch", 0),
    prefix("watchexec", "", "-e -w -i -f --exts --watch --ignore --filter", 0),
];

const SHELLS: &str = "sh bash zsh dash ksh ash mksh fish";

/// What `command` runs, if it is a known wrapper. `input` gives its standard input, where the line
/// shows that.
pub(super) fn runs(command: &Command, input: &dyn Fn() -> Option<Word>) -> Option<Wrapped> {
    let program = match command.words.first()?.values() {
        [value] => value
            .base_name()
            .or_else(|| matches!(value.text(), "$SHELL" | "${SHELL}" | "$BASH").then_some("sh")),
        _ => command.program(),
    }?;
    if let Some((launch, directory)) = launch::launched(program, command.args(), input) {
        let inner = match launch {
            Launch::Script(language, script) => Inner::Windows(language, script),
            Launch::File(words) => Inner::Words(words),
        };
        return Some(Wrapped { directory, ..only(inner)? });
    }
    let program =
        [".exe", ".cmd"].iter().find_map(|end| program.strip_suffix(end)).unwrap_or(program);
    let runs = by_program(program, command.args(), input)?;
    if listed(ELSEWHERE, program) {
        let directory = Some(Word::unknown(command.span.clone()));
        return Some(Wrapped { only: false, directory, ..runs });
    }
    Some(runs)
}

fn by_program(program: &str, args: &[Word], input: &dyn Fn() -> Option<Word>) -> Option<Wrapped> {
    match program {
        _ if listed(SHELLS, program) => shell(args, input),
        "source" | "." => script_file(args, input),
        "eval" => only(Inner::Script(
            args.iter().skip_while(|word| word.text() == "--").cloned().collect(),
        )),
        "trap" if args.len() > 1 && !args[0].text().starts_with('-') => {
            only(Inner::Script(args[..1].to_vec()))
        }
        "su" | "runuser" | "sg" | "script" | "nix-shell" if option(args, "-u").is_none() => {
            only(Inner::Script(vec![option(args, "-c --command --run")?]))
        }
        "docker" | "podman" if args.first()?.text() == "compose" => {
            by_program(program, &args[1..], input)
        }
        _ if program.starts_with("git-") => {
            let words = program.splitn(2, '-').map(Word::quoted);
            only(Inner::Words(words.chain(args.iter().cloned()).collect()))
        }
        "find" | "fd" => find(program, args),
        "git" => git(args),
        "hub" => only(Inner::Words([&[Word::quoted("git")], args].concat())),
        "rtk" => rtk(args),
        "nix" => {
            let at = args.iter().position(|word| listed("-c --command", word.text()))?;
            only(Inner::Words(args[at + 1..].to_vec()))
        }
        "nodemon" => each_a_script(vec![option(args, "-x --exec")?]),
        "concurrently" => {
            each_a_script(operands(args, "-n -c -p -m -s --names --prefix-colors --prefix"))
        }
        "hyperfine" => {
            each_a_script(operands(args, "-w -r -m -M -n --warmup --runs --export-json"))
        }
        "tmux" => tmux(args),
        "skillspec" | "mise" | "dotenv" | "kubectl" | "oc" => after_dashes(args),
        _ if program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') == "python" => {
            module(args)
        }
        _ => prefixed(
            program,
            PREFIXES.iter().find(|row| listed(row.programs, program))?,
            args,
            input,
        ),
    }
}

fn only(inner: Inner) -> Option<Wrapped> {
    let is_empty = matches!(&inner, Inner::Words(words) | Inner::Script(words) if words.is_empty());
    (!is_empty).then(|| Wrapped { inner: vec![inner], only: true, ..Wrapped::default() })
}

/// The value of the first of the options `names`.
fn option(args: &[Word], names: &str) -> Option<Word> {
    Arguments::new(args, names).find_map(|argument| match argument {
        Argument::Option { name, value } if listed(names, &name) => value,
        _ => None,
    })
}

/// The options before the first operand, and the words from that operand on.
fn leading<'a>(args: &'a [Word], valued: &'a str) -> (Vec<(String, Option<Word>)>, &'a [Word]) {
    let (mut options, mut arguments) = (Vec::new(), Arguments::new(args, valued));
    loop {
        match arguments.next() {
            Some(Argument::Option { name, value }) => options.push((name, value)),
            Some(Argument::Operand(_)) => {
                return (options, &args[args.len() - arguments.rest().len() - 1..]);
            }
            None => return (options, &[]),
        }
    }
}

fn prefixed(
    program: &str,
    row: &Prefix,
    args: &[Word],
    input: &dyn Fn() -> Option<Word>,
) -> Option<Wrapped> {
    let (mut options, mut rest) = leading(args, row.valued);
    if !row.subcommands.is_empty() {
        rest.first().filter(|word| listed(row.subcommands, word.text()))?;
        let (more, after) = leading(&rest[1..], row.valued);
        options.extend(more);
        rest = after;
    }
    let has = |names: &str| options.iter().any(|(name, _)| listed(names, name));
    let value = |names: &str| {
        options.iter().find(|(name, _)| listed(names, name)).and_then(|(_, value)| value.clone())
    };
    rest = rest.get(row.operands..)?;
    let mut assignments = Vec::new();
    while let Some(word) = rest.first() {
        match word.assignment() {
            Some(assignment) => assignments.push(assignment),
            None if matches!(word.text(), "-" | "--" | "!" | "{") => {}
            None => break,
        }
        rest = &rest[1..];
    }
    let mut words = rest.to_vec();
    let inner = match program {
        "command" if has("-v -V") => return None,
        "sudo" if has("-l -e --list --edit") => return None,
        "env" if has("-S --split-string") => {
            Inner::Script(value("-S --split-string").into_iter().chain(words).collect())
        }
        "npx" | "npm" if has("-c --call") => Inner::Script(vec![value("-c --call")?]),
        "flock" if matches!(words.first()?.text(), "-c" | "--command") => {
            Inner::Script(words.split_off(1))
        }
        "watch" | "ssh" | "watchexec" => Inner::Script(words),
        "parallel" => Inner::Script(
            words.into_iter().take_while(|word| !word.text().starts_with(":::")).collect(),
        ),
        "xargs" => {
            let placeholder = value("-I -J --replace")
                .or_else(|| has("-i --replace").then(|| Word::quoted("{}")));
            Inner::Words(xargs(words, placeholder, input())?)
        }
        _ => Inner::Words(without_version(words)),
    };
    let directory = value(match program {
        "sudo" => "-D --chdir",
        "env" => "-C --chdir",
        _ => "--directory --cwd --dir",
    });
    Some(Wrapped { directory, assignments, ..only(inner)? })
}

fn operands(args: &[Word], valued: &str) -> Vec<Word> {
    let operand = |argument| match argument {
        Argument::Operand(word) => Some(word.clone()),
        Argument::Option { .. } => None,
    };
    Arguments::new(args, valued).filter_map(operand).collect()
}

/// For a program that runs each of `lines` in a shell, and does more than that.
fn each_a_script(lines: Vec<Word>) -> Option<Wrapped> {
    let inner = lines.into_iter().map(|line| Inner::Script(vec![line])).collect();
    Some(Wrapped { inner, ..Wrapped::default() })
}

/// `rtk` runs a command and shortens its output. A few of its subcommands have names of their own.
fn rtk(args: &[Word]) -> Option<Wrapped> {
    let all = leading(args, "").1;
    let (subcommand, rest) = all.split_first()?;
    let renamed = |name| Inner::Words([&[Word::quoted(name)], rest].concat());
    only(match subcommand.text() {
        "gain" | "init" | "discover" | "config" | "rewrite" | "help" => return None,
        "proxy" | "err" | "test" | "summary" | "run" => match leading(rest, "").1 {
            [line] => Inner::Script(vec![line.clone()]),
            words => Inner::Words(words.to_vec()),
        },
        "read" | "smart" | "json" | "log" => renamed("cat"),
        "grep" => renamed("rg"),
        _ => Inner::Words(all.to_vec()),
    })
}

/// The command of a new window, or the keys that are typed into one.
fn tmux(args: &[Word]) -> Option<Wrapped> {
    let (subcommand, rest) = leading(args, "-L -S -f").1.split_first()?;
    let starts = "new new-session new-window neww split-window splitw run-shell send send-keys";
    let words = leading(rest, "-s -n -t -c -x -y -e -l -F").1.iter();
    let words = words.take_while(|word| !listed("Enter C-m ;", word.text())).cloned().collect();
    let runs = only(Inner::Script(words)).filter(|_| listed(starts, subcommand.text()))?;
    Some(Wrapped { only: false, ..runs })
}

/// `npx tool@1.2` runs `tool`.
fn without_version(mut words: Vec<Word>) -> Vec<Word> {
    let versioned = words.first().and_then(Word::literal).and_then(|text| text.rsplit_once('@'));
    if let Some((name, _)) =
        versioned.filter(|(name, version)| !name.is_empty() && !version.contains('/'))
    {
        let mut bare = Word::quoted(name);
        bare.span = words[0].span.clone();
        words[0] = bare;
    }
    words
}

fn xargs(
    mut words: Vec<Word>,
    placeholder: Option<Word>,
    input: Option<Word>,
) -> Option<Vec<Word>> {
    let end = words.last()?.span.end;
    let text = input
        .as_ref()
        .and_then(Word::literal)
        .filter(|text| !text.contains(['$', '`']))
        .unwrap_or_default();
    let items: Vec<Word> = text.split_whitespace().map(Word::quoted).collect();
    match placeholder {
        Some(placeholder) => {
            words = words.iter().map(|word| word.filled(placeholder.text(), &items)).collect()
        }
        None => words.push(Word::unknown(end..end).with_values(items)),
    }
    Some(words)
}

fn shell(args: &[Word], input: &dyn Fn() -> Option<Word>) -> Option<Wrapped> {
    // `+x` is written like an operand, but is an option as `-x` is.
    let minus =
        |word: &Word| word.text().strip_prefix('+').map(|flags| Word::quoted(&format!("-{flags}")));
    let args: Vec<Word> =
        args.iter().map(|word| minus(word).unwrap_or_else(|| word.clone())).collect();
    let (options, rest) = leading(&args, "-o -O --rcfile --init-file");
    let has = |names: &str| options.iter().any(|(name, _)| listed(names, name));
    match rest.first().map(Word::text) {
        _ if has("-n --version --help") => None,
        Some(_) if has("-c") => only(Inner::Script(rest[..1].to_vec())),
        Some(_) if !has("-s") => script_file(rest, input),
        _ => only(Inner::Script(vec![input()?])),
    }
}

/// `sh deploy.sh` runs `deploy.sh`.
fn script_file(words: &[Word], input: &dyn Fn() -> Option<Word>) -> Option<Wrapped> {
    let file = words.first()?;
    match file.text() {
        "-" | "/dev/stdin" => only(Inner::Script(vec![input()?])),
        text if text.starts_with("<(") => {
            only(Inner::Words(vec![Word::unknown(file.span.clone())]))
        }
        // Whatever file a computed name turns out to be, it is a script and no other program.
        _ => file.base_name().and_then(|_| only(Inner::Words(words.to_vec()))),
    }
}

/// `python -m pip` runs `pip`.
fn module(args: &[Word]) -> Option<Wrapped> {
    let mut arguments = Arguments::new(args, "-m -c -W -X");
    loop {
        match arguments.next()? {
            Argument::Option { name, value } if name == "-m" => {
                return only(Inner::Words(
                    value.into_iter().chain(arguments.rest().iter().cloned()).collect(),
                ));
            }
            Argument::Option { name, .. } if name != "-c" => {}
            _ => return None,
        }
    }
}

fn after_dashes(args: &[Word]) -> Option<Wrapped> {
    let at = args.iter().position(|word| word.text() == "--")?;
    args[..at]
        .iter()
        .find(|word| listed("check exec x run -e", word.text()))
        .or(args.first().filter(|_| at == 0))?;
    match &args[at + 1..] {
        [line] => only(Inner::Script(vec![line.clone()])),
        words => only(Inner::Words(words.to_vec())),
    }
}

fn find(program: &str, args: &[Word]) -> Option<Wrapped> {
    let starts =
        if program == "find" { "-exec -execdir -ok -okdir" } else { "-x -X --exec --exec-batch" };
    let found = if program == "find" { found_files(args) } else { Vec::new() };
    let commands = args.split(|word| listed(starts, word.text())).skip(1).map(|rest| {
        let words = rest.iter().take_while(|word| !matches!(word.text(), ";" | "+"));
        words.map(|word| word.filled("{}", &found)).collect::<Vec<_>>()
    });
    let inner: Vec<Inner> = commands.filter(|words| !words.is_empty()).map(Inner::Words).collect();
    (!inner.is_empty()).then(|| Wrapped { inner, ..Wrapped::default() })
}

/// A file that `find` could report from each starting folder: `src/*.js` for `find src -name '*.js'`.
pub(super) fn found_files(args: &[Word]) -> Vec<Word> {
    let negated = args.iter().any(|word| listed("! -not -prune", word.text()));
    let name = args.windows(2).find(|pair| !negated && listed("-name -iname", pair[0].text()));
    let name = name.map_or("*", |pair| pair[1].text());
    let folders = args
        .iter()
        .map_while(|word| word.literal().filter(|text| !text.starts_with(['-', '(', '!'])));
    folders.map(|folder| Word::quoted(&format!("{folder}/{name}"))).collect()
}

const GIT_VALUED: &str = "-C -c --git-dir --work-tree --namespace --config-env --attr-source";

/// Git's subcommand and its arguments.
pub(super) fn git_subcommand(args: &[Word]) -> Option<(&str, &[Word])> {
    let (subcommand, rest) = leading(args, GIT_VALUED).1.split_first()?;
    Some((subcommand.text(), rest))
}

/// The shell text that the value of a git alias stands for.
pub(super) fn git_alias(value: &str) -> String {
    value.strip_prefix('!').map_or_else(|| format!("git {value}"), str::to_owned)
}

/// The word in a form that survives being parsed again.
pub(super) fn requoted(word: &Word) -> Word {
    let quote = |text: &str| Word::quoted(&format!("'{}'", text.replace('\'', r"'\''")));
    word.literal().map_or_else(|| word.clone(), quote)
}

fn git(args: &[Word]) -> Option<Wrapped> {
    let (options, rest) = leading(args, GIT_VALUED);
    let (subcommand, rest) = rest.split_first()?;
    let alias = options.iter().filter_map(|(_, value)| value.as_ref()).find_map(|value| {
        value.text().strip_prefix("alias.")?.strip_prefix(subcommand.text())?.strip_prefix('=')
    });
    let after = |word: &str| {
        Some(leading(&rest[rest.iter().position(|arg| arg.text() == word)? + 1..], "").1.to_vec())
    };
    let inner = match (alias, subcommand.text()) {
        (Some(alias), _) => {
            let line = [Word::quoted(&git_alias(alias))];
            Inner::Script(line.into_iter().chain(rest.iter().map(requoted)).collect())
        }
        (None, "submodule") => Inner::Script(after("foreach")?),
        (None, "bisect") => Inner::Words(after("run")?),
        (None, "rebase") => Inner::Script(vec![option(rest, "-x --exec")?]),
        _ => return None,
    };
    Some(Wrapped { only: false, ..only(inner)? })
}
