//! Collects the files that a call reads and writes, and the hosts that it contacts.

use skillspec_parser::shell::{Command, RedirectKind, Word, patched_files};

use super::Place;
use super::command::Invocation;
use super::host::{self, Host};
use super::path::{Extent, FilePath};
use super::printed::Search;
use super::programs::Operands;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Access {
    Read(FilePath),
    Write(FilePath, Extent),
    Fetch(Host),
}

/// Turns the words of a command into accesses, resolving paths from one working directory.
pub(super) struct AccessCollector<'a> {
    pub(super) place: &'a Place,
    pub(super) cwd: FilePath,
    pub(super) found: Vec<Access>,
    pub(super) searches: Vec<Search>,
}

impl<'a> AccessCollector<'a> {
    pub(super) fn new(place: &'a Place) -> Self {
        Self {
            place,
            cwd: FilePath::working_directory(place),
            found: Vec::new(),
            searches: Vec::new(),
        }
    }

    pub(super) fn enter(&mut self, folder: &Word) {
        self.cwd = self.cwd.enter(&folder.values()[folder.values().len() - 1], self.place);
    }

    pub(super) fn locate(&self, word: &Word) -> Vec<FilePath> {
        let files = word.values().iter().filter(|value| !matches!(value.text(), "" | "-"));
        let files = files
            .filter(|value| !value.text().starts_with("<(") && !value.text().starts_with(">("));
        files
            .map(|value| self.cwd.join(value, self.place))
            .filter(|location| !location.is_stream())
            .collect()
    }

    pub(super) fn read(&mut self, word: &Word) {
        self.locate(word).into_iter().for_each(|location| self.read_at(location));
    }

    pub(super) fn write(&mut self, word: &Word, extent: Extent) {
        self.locate(word).into_iter().for_each(|location| self.write_at(location, extent));
    }

    pub(super) fn read_at(&mut self, location: FilePath) {
        self.found
            .extend(location.on_disk(Extent::Itself, self.place).into_iter().map(Access::Read));
    }

    pub(super) fn write_at(&mut self, location: FilePath, extent: Extent) {
        self.found.extend(
            location
                .on_disk(extent, self.place)
                .into_iter()
                .map(|path| Access::Write(path, extent)),
        );
    }

    pub(super) fn fetch(&mut self, address: &Word) {
        for value in address.values() {
            match value.prefix().strip_prefix("file://") {
                Some(_) => self.read(&value.skip("file://".len())),
                None => self.found.push(Access::Fetch(Host::of_word(value))),
            }
        }
    }

    pub(super) fn redirects(&mut self, command: &Command) {
        for redirect in &command.redirects {
            let socket = ["/dev/tcp/", "/dev/udp/"]
                .iter()
                .find(|device| redirect.target.prefix().starts_with(**device));
            match (redirect.kind, socket) {
                (RedirectKind::Text, _) => {}
                (_, Some(device)) => self.fetch(&redirect.target.skip(device.len())),
                (RedirectKind::Read, _) => self.read(&redirect.target),
                (RedirectKind::Write, _) => self.write(&redirect.target, Extent::Itself),
            }
        }
    }

    /// Writes the files of a patch that the line spells out.
    pub(super) fn patch(&mut self, command: &Command) {
        let texts = command.redirects.iter().filter(|redirect| redirect.kind == RedirectKind::Text);
        for text in texts.map(|redirect| &redirect.target).chain(command.args()) {
            patched_files(text.text())
                .into_iter()
                .for_each(|file| self.write(&Word::quoted(file), Extent::Itself));
        }
    }

    /// `cp`, `mv` and `ln`. The target may be a file or a folder, so it counts as both.
    pub(super) fn transfer<'w>(
        &mut self,
        kind: Operands,
        call: &'w Invocation,
        mut sources: Vec<&'w Word>,
    ) {
        let makes_folders = call.name() == Some("install") && call.has("-d");
        if makes_folders {
            return sources.into_iter().for_each(|folder| self.write(folder, Extent::Itself));
        }
        let named = call.values("-t --target-directory").next();
        let here = Word::quoted(".");
        let target =
            named.or_else(|| (sources.len() > 1).then(|| sources.pop()).flatten()).unwrap_or(&here);
        let remote = |word: &Word| {
            matches!(call.name(), Some("scp" | "rsync")) && host::is_remote(word.text())
        };
        let folders = if remote(target) { Vec::new() } else { self.locate(target) };
        let surely_folder =
            named.is_some() || sources.len() > 1 || target.text().ends_with(['/', '.']);
        if remote(target) {
            self.fetch(target);
        } else if !surely_folder || call.has("--delete") {
            self.write(target, if call.has("--delete") { Extent::Parts } else { Extent::Itself });
        }
        for source in sources {
            if remote(source) {
                self.fetch(source)
            } else {
                self.read(source)
            }
            if kind == Operands::Move {
                self.write(source, Extent::Tree);
            }
            let has_extension =
                target.base_name().is_some_and(|name| name.rfind('.').is_some_and(|at| at > 0));
            for from in self.locate(source).iter().filter(|_| surely_folder || !has_extension) {
                let landed = folders.iter().filter_map(|folder| folder.receiving(from));
                landed.for_each(|path| self.write_at(path, Extent::Parts));
            }
        }
    }
}
