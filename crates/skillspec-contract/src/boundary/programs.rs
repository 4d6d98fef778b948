//! What common programs do with their arguments.

use skillspec_parser::shell::listed;

/// What a program does with its operands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Operands {
    Ignored,
    Read,
    Write,
    /// Reads and writes them.
    Edit,
    Remove,
    /// Reads the first, which is a script to run.
    Script,
    /// Reads the first and writes the second.
    InOut,
    Copy,
    Move,
    /// Writes the first, an archive, and reads the rest.
    Archive,
    /// Reads them, and rewrites the files in or below them unless an option says not to.
    Format,
    Urls,
    /// The first is a host.
    Host,
    /// Fetches those that are written as URLs.
    SomeUrls,
}

/// Each list holds names separated by spaces.
#[derive(Debug, Clone, Copy)]
pub(super) struct Program {
    names: &'static str,
    pub(super) operands: Operands,
    /// Options that take a value.
    pub(super) valued: &'static str,
    /// Options whose value is a file to read.
    pub(super) reads: &'static str,
    /// Options whose value is a file or folder to write.
    pub(super) writes: &'static str,
    /// The first operand is an expression, not a file, unless one of these options gives it.
    pub(super) expression: Option<&'static str>,
    /// Options that switch between reading the operands and rewriting them.
    pub(super) toggles: &'static str,
    /// Whether it has no effect beyond the reads, writes and fetches that its arguments name.
    pub(super) plain: bool,
}

const fn plain(names: &'static str, operands: Operands, valued: &'static str) -> Program {
    Program {
        names,
        operands,
        valued,
        reads: "",
        writes: "",
        expression: None,
        toggles: "",
        plain: true,
    }
}

const fn other(names: &'static str, operands: Operands, valued: &'static str) -> Program {
    Program { plain: false, ..plain(names, operands, valued) }
}

impl Program {
    /// Whether its operands start with a subcommand, and not with a file, a script or a host.
    pub(super) fn has_subcommands(&self) -> bool {
        self.operands == SomeUrls || listed(self.names, "docker")
    }

    const fn files(self, reads: &'static str, writes: &'static str) -> Self {
        Self { reads, writes, ..self }
    }

    const fn expression(self, options: &'static str) -> Self {
        Self { expression: Some(options), ..self }
    }

    const fn toggles(self, toggles: &'static str) -> Self {
        Self { toggles, ..self }
    }
}

use Operands::*;

const GREP: &str = "-e -f -m -A -B -C -d -D --regexp --file --max-count --context --include --exclude --exclude-dir \
    --after-context --before-context --directories";
const RIPGREP: &str = "-e -f -m -A -B -C -g -t -T -r -j -M -E --regexp --file --max-count --context --glob --type \
    --type-not --replace --max-depth --ignore-file --sort --sortr --iglob -d --after-context --before-context --color \
    --colors --max-columns --max-filesize --threads --encoding --engine --type-add";
const CURL: &str = "-A -b -c -C -d -D -e -E -F -H -K -m -o -r -T -u -U -w -x -X -y -Y -z --user-agent --cookie --cookie-jar \
    --data --data-raw --data-binary --data-ascii --data-urlencode --json --dump-header --referer --cert --key --cacert --form \
    --form-string --header --config --max-time --connect-timeout --output --output-dir --range --upload-file --user \
    --write-out --proxy --noproxy --request --url --url-query --retry --retry-delay --retry-max-time --max-redirs \
    --max-filesize --limit-rate --resolve --connect-to --proto --proto-redir --oauth2-bearer --unix-socket --interface \
    --netrc-file --aws-sigv4 --trace --stderr";
const WGET: &str = "-O -o -a -P -i -t -T -w -U -l -A -R -D -e --output-document --output-file --directory-prefix \
    --input-file --tries --timeout --wait --user-agent --header --user --password --post-data --post-file --body-file \
    --body-data --method --level";
const SSH: &str = "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -R -S -W -w";

#[rustfmt::skip]
const PROGRAMS: &[Program] = &[
    plain("cat tac nl rev wc strings hexdump hd cmp comm paste sum cksum md5 md5sum sha1sum sha256sum sha512sum shasum b2sum \
        zcat zless bzcat xzcat bat batcat less more expand unexpand fmt pr look", Read, ""),
    plain("head tail", Read, "-n -c --lines --bytes"),
    plain("cut", Read, "-d -f -c -b --delimiter --fields"),
    plain("od fold column join", Read, "-A -j -N -t -w -s -o -1 -2"),
    plain("diff sdiff colordiff", Read, "-U -C -x -I -L --exclude --label"),
    plain("sort shuf", Read, "-k -t -o -S -T --key --output").files("", "-o --output"),
    plain("base64 base32 iconv", Read, "-w -f -t -o --wrap --output").files("", "-o --output"),
    plain("uniq xxd", InOut, "-f -s -w -l -g"),
    plain("grep egrep fgrep rgrep zgrep", Read, GREP).expression("-e -f --regexp --file").files("-f --file", ""),
    plain("ag ack", Read, "-A -B -C -G -m --ignore --ignore-dir --depth").expression(""),
    plain("rg", Read, RIPGREP).expression("-e -f --regexp --file --files").files("-f --file", ""),
    plain("sed gsed", Read, "-e -f -l --expression --file").expression("-e -f --expression --file")
        .files("-f --file", "").toggles("-i --in-place"),
    other("awk gawk mawk", Read, "-F -v -f -i -e").expression("-f -e").files("-f", "").toggles("-i"),
    plain("jq yq", Read, "-f --from-file --indent").expression("-f --from-file").files("-f --from-file", "")
        .toggles("-i --inplace --in-place"),
    plain("sd", Write, "-n -f").expression(""),
    other("perl ruby", Read, "-e -E -I -M -r").toggles("-i"),
    other("python node deno php sh bash zsh dash ksh source .", Script, "-c -m -e -p -r -o -W -X --eval --env-file")
        .files("--env-file", ""),
    plain("tee sponge mkdir mkfifo dos2unix unix2dos", Write, "-m --mode"),
    plain("touch truncate", Write, "-d -t -r -s --date --reference --size"),
    other("vi vim nvim nano pico emacs ed ex code", Edit, "-c -u --cmd --eval"),
    other("view gpg age csplit split pandoc envsubst", Read, "-o -r -f -t --output --recipient").files("", "-o --output"),
    other("ssh-keygen", Ignored, "-f").files("-f", ""),
    other("xargs", Ignored, "-a --arg-file").files("-a --arg-file", ""),
    plain("chmod chown chgrp", Write, "--reference").expression("--reference"),
    plain("rm rmdir unlink shred trash trash-put rimraf", Remove, ""),
    plain("gzip gunzip bzip2 bunzip2 xz unxz zstd", Write, "-S").toggles("-c -t -l --stdout --test --list"),
    plain("cp ditto ln", Copy, "-t -S --target-directory"),
    plain("install", Copy, "-t -m -o -g --target-directory --mode --owner --group"),
    plain("rsync", Copy, "-e -f --rsh --filter --exclude --include --exclude-from --files-from"),
    plain("scp", Copy, "-P -i -o -F -J -l -c").files("-i -F", ""),
    plain("mv", Move, "-t -S --target-directory"),
    plain("dd", Ignored, ""),
    other("tar gtar", Ignored, "-f -C -T -X --file --directory --exclude --files-from"),
    plain("zip", Archive, "-x -i -P"),
    other("unzip", Read, "-d -x -P").files("", "-d"),
    other("patch", InOut, "-p -i -o -d --input --output --directory").files("-i --input", "-o --output"),
    other("openssl", Ignored, "--in --inkey --key --out --keyout").files("--in --inkey --key", "--out --keyout"),
    other("docker podman docker-compose dotenv", Ignored, "").files("--env-file", ""),
    other("prettier eslint stylelint biome ruff gofmt goimports clang-format shfmt autopep8 yapf rubocop", Read,
        "-c --config --ignore-path --ext").toggles("-w -i --write --fix --in-place --autocorrect"),
    other("black isort rustfmt", Format, "-l --line-length --config --edition").toggles("-c --check --check-only --diff"),
    plain("curl", Urls, CURL).files("-T -K -E --upload-file --config --cert --key --netrc-file",
        "-o -D -c --output --output-dir --dump-header --cookie-jar"),
    plain("wget", Urls, WGET).files("-i --input-file --post-file --body-file",
        "-O -o -a -P --output-document --output-file --directory-prefix"),
    plain("http https xh", Host, "-a -o --auth --output --session --timeout").files("", "-o --output"),
    other("ssh sftp", Host, SSH).files("-i -F", ""),
    other("nc ncat netcat telnet ftp", Host, "-w -p -s -q -i -x"),
    other("lynx w3m links aria2c yt-dlp open xdg-open pip uv npm pnpm yarn bun cargo gem", SomeUrls, ""),
];

pub(super) fn find(program: &str) -> Option<&'static Program> {
    PROGRAMS.iter().find(|known| listed(known.names, program))
}
