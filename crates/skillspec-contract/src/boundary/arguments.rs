//! The files and hosts that a command's arguments name, for each program that is known.

use skillspec_parser::commands;
use skillspec_parser::shell::{Command, Word, listed};

use super::access::AccessCollector;
use super::command::Invocation;
use super::path::Extent;
use super::programs::{self, Operands, Program};
use super::{git, host};

impl AccessCollector<'_> {
    pub(super) fn arguments(&mut self, command: &Command, call: &Invocation) {
        let operands: Vec<&Word> = call.operands.iter().map(|operand| &operand.word).collect();
        let Some(name) = call.name() else {
            // A computed program could be `cat`.
            let files: Vec<_> = operands.iter().flat_map(|word| self.locate(word)).collect();
            return files.into_iter().for_each(|file| self.read_at(file.doubtful()));
        };
        match name {
            "git" => git::add_accesses(self, command, call),
            "apply_patch" | "applypatch" => self.patch(command),
            "patch" => {
                self.patch(command);
                operands.iter().take(1).for_each(|file| self.write(file, Extent::Itself));
            }
            "dd" => self.dd(&operands),
            "tar" | "gtar" => self.tar(command, call),
            "find" if call.has("--delete") => self.find_delete(call),
            "curl" => self.curl(call),
            "ruff" if call.subcommand() == Some("format") && !call.has("--check --diff") => {
                operands[1..].iter().for_each(|path| self.write(path, Extent::Parts));
            }
            commands::PROGRAM => {
                call.values("--out").for_each(|out| self.write(out, Extent::Itself))
            }
            _ => {}
        }
        if let Some(program) = programs::find(name) {
            call.values(program.reads).for_each(|file| self.read(file));
            call.values(program.writes).for_each(|file| self.write(file, Extent::Itself));
            let files = files(name, program, call, operands);
            self.search(name, command, call, &files);
            self.operands(program, call, files);
        }
    }

    fn operands(&mut self, program: &Program, call: &Invocation, words: Vec<&Word>) {
        let toggled = call.has(program.toggles);
        let extent = if program.plain && !call.has("-R --recursive") {
            Extent::Itself
        } else {
            Extent::Parts
        };
        if matches!(program.operands, Operands::Copy | Operands::Move) {
            return self.transfer(program.operands, call, words);
        }
        for (at, word) in words.into_iter().enumerate() {
            match (program.operands, at) {
                (kind @ (Operands::Read | Operands::Edit), _)
                    if toggled || kind == Operands::Edit =>
                {
                    self.read(word);
                    self.write(word, extent);
                }
                (Operands::Write | Operands::Format, _) if toggled => self.read(word),
                (Operands::Write | Operands::Format, _) => self.write(word, extent),
                (Operands::Script, 0) if call.has("-c -m -e -p --eval") => {}
                (Operands::Read, _)
                | (Operands::Script | Operands::InOut, 0)
                | (Operands::Archive, 1..) => self.read(word),
                (Operands::InOut, 1) if program.plain => self.write(word, Extent::Itself),
                (Operands::Archive, 0) => self.write(word, Extent::Itself),
                (Operands::Remove, _)
                    if call.has("-r -R --recursive") || call.name() != Some("rm") =>
                {
                    self.write(word, Extent::Tree);
                }
                (Operands::Remove, _) => self.write(word, Extent::Itself),
                // The value of an option that the table lacks, such as `--speed-time 5`, is no address.
                (Operands::Urls, _) if word.text().bytes().all(|b| b.is_ascii_digit()) => {}
                (Operands::Urls, _) | (Operands::Host, 0) => self.fetch(word),
                (Operands::SomeUrls, _) if host::split_scheme(word.text()).is_some() => {
                    self.fetch(word)
                }
                _ => {}
            }
        }
    }

    fn dd(&mut self, operands: &[&Word]) {
        for operand in operands {
            match operand.prefix().get(..3) {
                Some("if=") => self.read(&operand.skip(3)),
                Some("of=") => self.write(&operand.skip(3), Extent::Itself),
                _ => {}
            }
        }
    }

    fn tar(&mut self, command: &Command, call: &Invocation) {
        // `tar czf a b` is `tar -czf a b`.
        let mut words = command.words.clone();
        if let Some(first) = words.get_mut(1).filter(|word| !word.text().starts_with('-')) {
            *first = Word::quoted(&format!("-{}", first.text()));
        }
        let dashed = Invocation::new(&words);
        let creates = dashed.has("-c -r -u --create --append --update");
        for archive in dashed.values("-f --file") {
            if creates { self.write(archive, Extent::Itself) } else { self.read(archive) }
        }
        call.values("-C --directory").for_each(|folder| self.enter(folder));
        if creates {
            dashed.operands.iter().for_each(|member| self.read(&member.word));
        } else if dashed.has("-x --extract") && call.has("-C --directory") {
            self.write(&Word::quoted("."), Extent::Itself);
        }
    }

    fn find_delete(&mut self, call: &Invocation) {
        let name = call.values("--name --iname").next().filter(|_| !call.has("--not --prune"));
        let filtered = call
            .options
            .iter()
            .any(|given| !listed("--delete --type --mindepth --depth", &given.name));
        let first_option = call.options.first().map_or(0, |given| given.position);
        for folder in call.operands[..first_option]
            .iter()
            .flat_map(|operand| self.locate(&operand.word))
            .collect::<Vec<_>>()
        {
            match name {
                Some(name) => {
                    self.write_at(folder.join(name, self.place).globbed(), Extent::Itself)
                }
                None => self.write_at(folder, if filtered { Extent::Parts } else { Extent::Tree }),
            }
        }
    }

    fn curl(&mut self, call: &Invocation) {
        call.values("--url").for_each(|address| self.fetch(address));
        for data in call.values(
            "-d -F -H --data --data-binary --data-ascii --data-urlencode --json --form --header",
        ) {
            let text = data.prefix();
            let at = if text.starts_with('@') {
                Some(1)
            } else {
                text.find("=@").or(text.find("=<")).map(|at| at + 2)
            };
            match (at, text.split_once(';')) {
                (Some(at), Some((file, _))) if at <= file.len() => {
                    self.read(&Word::quoted(&file[at..]))
                }
                (Some(at), _) => self.read(&data.skip(at)),
                (None, _) => {}
            }
        }
    }
}

/// The operands without those that are expressions, modes or methods.
fn files<'w>(
    name: &str,
    program: &Program,
    call: &Invocation,
    mut operands: Vec<&'w Word>,
) -> Vec<&'w Word> {
    let first = operands.first().map_or("", |word| word.text());
    let skipped = match name {
        // BSD sed's `-i ''`.
        "sed" if first.is_empty() && call.has("-i") => 1 + usize::from(!call.has("-e -f")),
        // `chmod -x file` has its mode among the options.
        "chmod" if call.has("-r -w -x") => 0,
        "yq" if listed("e eval ea eval-all", first) => 2,
        "sd" => 2,
        "http" | "https" | "xh" => {
            usize::from(listed("GET POST PUT PATCH DELETE HEAD OPTIONS", first))
        }
        _ => usize::from(program.expression.is_some_and(|options| !call.has(options))),
    };
    operands.split_off(skipped.min(operands.len()))
}
