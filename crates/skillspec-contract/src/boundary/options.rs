//! What is known of common programs' options, so that a value is never taken for an option or a subcommand.

use skillspec_parser::shell::listed;

use super::programs;

/// Options that take a value: programs, their subcommands (none for "before the subcommand,
/// and after any that is not listed"), and the options.
#[rustfmt::skip]
const VALUED: &[(&str, &str, &str)] = &[
    ("git", "commit", "-m -F -C -c -t --message --file --author --date --reuse-message --reedit-message --fixup --squash \
        --template --cleanup --trailer"),
    ("git", "push", "-o --push-option --repo --receive-pack --exec"),
    ("git", "tag merge notes stash", "-m -F -s -X --message --file --strategy --strategy-option --sort --format --points-at"),
    ("git", "log show diff shortlog whatchanged rev-list blame", "-n -S -G -L --max-count --grep --author --committer --since \
        --until --after --before --date --skip --output"),
    ("git", "grep", "-e -f -A -B -C -m --max-depth --max-count --context"),
    ("git", "branch", "-u --set-upstream-to --sort --format --points-at"),
    ("git", "config", "-f --file --type --default"),
    ("git", "checkout switch worktree", "-b -B -c -C --orphan --create --force-create"),
    ("git", "restore", "-s --source"),
    ("git", "clean", "-e --exclude"),
    ("git", "rebase cherry-pick revert", "-x -X -m --exec --onto --strategy"),
    ("git", "clone fetch pull", "-b -o -c -j --branch --origin --config --depth --jobs --filter --reference"),
    ("git", "", "-C -c --git-dir --work-tree --namespace --config-env --attr-source"),
    ("gh glab", "", "-R -t -b -B -H -X -q -F --repo --title --body --body-file --notes --base --head --method --jq --json \
        --field --raw-field --header --label --search --hostname"),
    ("npm", "", "-w -C -m --workspace --prefix --registry --tag --access --otp --loglevel --userconfig --cache --message"),
    ("pnpm", "", "-C -F --dir --filter --registry --tag --access --otp --loglevel --reporter"),
    ("yarn bun", "", "--cwd --filter --registry --tag --access --otp"),
    ("cargo", "", "-p -C -Z -F -j --package --manifest-path --config --color --features --target --registry --token"),
    ("pip uv", "", "-r -c -e -i -t --requirement --index-url --extra-index-url --python --cache-dir --log --proxy --directory \
        --project"),
    ("docker podman", "compose", "-f -p --file --project-name --profile --env-file --project-directory"),
    ("docker podman", "run exec create", "-e -v -p -w -u -l --env --volume --publish --name --workdir --user --network --env-file"),
    ("docker podman", "", "-H -c --host --context --config --log-level"),
    ("docker-compose", "", "-f -p --file --project-name --profile --env-file --project-directory"),
    ("kubectl oc helm", "", "-n -l -o -c -s --namespace --context --kube-context --kubeconfig --cluster --user --server --token \
        --as --selector --output --container --filename --values --set"),
    ("aws", "", "--profile --region --output --endpoint-url --query --color"),
    ("gcloud az", "", "-g -n -o --project --account --configuration --format --zone --region --subscription --resource-group \
        --filter --name --query"),
    ("terraform tofu", "", "--var --var-file --target --state --out"),
    ("make", "", "-C -f -I -o -W --directory --file --makefile"),
    ("systemctl", "", "-H -M -t -p --host --machine --type --property"),
    ("apt apt-get", "", "-o -t -c"),
    ("go", "", "-C -o --run --tags --ldflags"),
    ("find", "", "--name --iname --path --ipath --regex --type --newer --mtime --size --maxdepth --mindepth --printf"),
];

/// Spellings of one option: programs, subcommands (none for any), and the spellings.
const SYNONYMS: &[(&str, &str, &str)] = &[
    ("rm cp", "", "-r -R --recursive"),
    ("chmod chown chgrp", "", "-R --recursive"),
    ("rm cp mv ln", "", "-f --force"),
    ("git", "push clean checkout switch branch tag add rm mv fetch worktree", "-f --force"),
    ("git", "push branch tag", "-d --delete"),
    ("git", "branch", "-m --move"),
    ("git", "branch", "-c --copy"),
    ("git", "branch tag config", "-l --list"),
    ("git", "push", "-u --set-upstream"),
    ("git", "push", "--all --branches"),
    ("git", "push clean add rm mv", "-n --dry-run"),
    ("git", "switch", "-f --force --discard-changes"),
    ("git", "switch", "-c --create"),
    ("git", "switch", "-C --force-create"),
    ("git", "restore", "-S --staged"),
    ("git", "restore", "-W --worktree"),
    ("git", "diff", "--staged --cached"),
    ("git", "stash", "-u --include-untracked"),
    ("git", "stash", "-a --all"),
    ("git", "add", "-u --update"),
    ("git", "add checkout reset restore commit stash", "-p --patch"),
    ("git", "pull", "-r --rebase"),
    ("git", "fetch pull", "-p --prune"),
    ("git", "commit tag merge", "-m --message"),
    ("gh", "pr", "-d --delete-branch"),
    ("gh", "pr", "-s --squash"),
    ("docker podman", "system image container volume", "-a --all"),
    ("docker podman", "compose rm", "-v --volumes"),
    ("docker-compose", "", "-v --volumes"),
    ("rsync", "", "-r --recursive"),
    ("pip", "", "-U --upgrade"),
    ("apt apt-get", "", "-y --yes --assume-yes"),
    ("git", "commit", "-n --no-verify"),
    ("git", "commit", "-a --all"),
    ("git", "add stage", "-A --all"),
    ("git", "rebase add", "-i --interactive"),
    ("sed", "", "-i --in-place"),
    ("curl gh", "", "-X --request --method"),
    ("curl", "", "-k --insecure"),
    ("curl", "", "-d --data"),
    ("npm pnpm yarn bun", "", "-g --global"),
    ("npm docker podman", "", "-f --force"),
    ("kubectl oc helm", "", "-n --namespace"),
    ("kubectl oc helm", "", "-A --all-namespaces"),
];

/// Other names of a subcommand, the usual one first.
const ALIASES: &[(&str, &str)] = &[
    ("npm", "install i add in ins inst insta instal isnt isnta isntal isntall"),
    ("npm", "uninstall un remove rm r unlink"),
    ("npm", "update up upgrade udpate"),
    ("npm", "ci clean-install ic install-clean"),
    ("npm", "run run-script rum urn"),
    ("pnpm bun", "remove rm uninstall un"),
    ("pnpm", "update up upgrade"),
    ("helm", "uninstall un delete del"),
    ("brew", "uninstall remove rm"),
    ("cargo", "remove rm"),
    ("npm", "publish pu pub publ publi publis"),
    ("npm pnpm", "test t"),
    ("pnpm bun", "install i"),
    ("cargo", "build b"),
    ("cargo", "test t"),
    ("cargo", "run r"),
];

/// Options that take no value in any common program.
const SWITCHES: &str = "-v -vv -q -y -h --verbose --quiet --silent --debug --yes --help --json --force --dry-run \
    --global --recursive --offline --locked --all";

/// Words that are subcommands far more often than the value of an option.
const VERBS: &str = "run exec help get describe show list ls view info status log logs diff add install search config";

/// Programs whose long options have one dash.
const ONE_DASH: &str = "find go terraform tofu terragrunt packer vault consul nomad java javac openssl ffmpeg \
    xcodebuild sqlite3 convert magick";

/// `python3.12` and `git.exe` as `python` and `git`.
pub(super) fn program_name(name: &str) -> &str {
    let name =
        [".exe", ".cmd", ".bat"].iter().find_map(|end| name.strip_suffix(end)).unwrap_or(name);
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    if matches!(stem, "python" | "pip") { stem } else { name }
}

/// Whether `name` has the form of a PowerShell cmdlet, such as `Remove-Item`.
pub(super) fn is_cmdlet(name: &str) -> bool {
    let is_capitalised = |part: &str| part.starts_with(|c: char| c.is_ascii_uppercase());
    name.split_once('-').is_some_and(|(verb, noun)| is_capitalised(verb) && is_capitalised(noun))
}

/// The options of `program` that take a value, if it is a known one.
pub(super) fn valued(program: &str, subcommand: Option<&str>) -> Option<&'static str> {
    let applies = |subcommands: &str| {
        subcommands.is_empty() || subcommand.is_some_and(|name| listed(subcommands, name))
    };
    match VALUED
        .iter()
        .find(|(programs, subcommands, _)| listed(programs, program) && applies(subcommands))
    {
        // Git's own options end at the subcommand.
        Some((_, "", _)) if program == "git" && subcommand.is_some() => Some(""),
        Some((_, _, options)) => Some(options),
        None => programs::find(program).map(|known| known.valued),
    }
}

/// Whether `operand`, written right after `option`, could be the value of it.
pub(super) fn may_be_value(program: &str, option: &str, operand: &str) -> bool {
    let switch = listed(SWITCHES, option) || option.starts_with("--no-");
    let takes_none = switch || program == "git" || (program == "npm" && option.len() == 2);
    !takes_none && !listed(VERBS, operand)
}

/// Whether a word such as `-delete` is one option, rather than a cluster such as `-rf`.
pub(super) fn is_long(program: &str, word: &str) -> bool {
    let name = word.split('=').next().and_then(|name| name.strip_prefix('-')).unwrap_or_default();
    let wordy = || name.len() > 4 && name.bytes().all(|b| b.is_ascii_lowercase() || b == b'-');
    name.len() > 1
        && !name.starts_with('-')
        && (listed(ONE_DASH, program)
            || is_cmdlet(program)
            || (wordy() && valued(program, None).is_none()))
}

/// Whether the option `given` is the one that a pattern calls `wanted`.
pub(super) fn same_option(
    program: &str,
    subcommand: Option<&str>,
    wanted: &str,
    given: &str,
) -> bool {
    if !wanted.starts_with('-') || !given.starts_with('-') {
        return false;
    }
    // Git takes any unambiguous start of a long option.
    let shortened = program == "git"
        && given.len() > 4
        && wanted.strip_prefix(given).is_some_and(|rest| !rest.contains('-'));
    shortened
        || SYNONYMS.iter().any(|(programs, subcommands, spellings)| {
            listed(spellings, wanted)
                && listed(spellings, given)
                && listed(programs, program)
                && (subcommands.is_empty()
                    || subcommand.is_some_and(|name| listed(subcommands, name)))
        })
}

pub(super) fn usual_subcommand<'a>(program: &str, name: &'a str) -> &'a str {
    let row =
        ALIASES.iter().find(|(programs, names)| listed(programs, program) && listed(names, name));
    row.and_then(|(_, names)| names.split(' ').next()).unwrap_or(name)
}
