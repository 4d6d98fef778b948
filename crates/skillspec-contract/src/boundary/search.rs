//! Searches of whole folders, which may print lines of a file that they do not name.

use skillspec_parser::glob;
use skillspec_parser::shell::{Command, RedirectKind, Word, listed};

use super::access::AccessCollector;
use super::command::Invocation;
use super::path::{Extent, FilePath};
use super::printed::Search;

const GREP: &str = "grep egrep fgrep rgrep zgrep";
/// The programs that search below the working directory unless they are given a path or input.
const RECURSIVE: &str = "rg ag ack";
/// The programs that print their files whatever is in them.
const PRINTING: &str = "cat tac nl head tail bat strings";
/// The options with which every search program prints no line of a file.
const NAMES_ONLY: &str = "-l -c -q --files-with-matches --files-without-match --name-only --count --count-matches \
    --quiet --silent --files --type-list";

impl AccessCollector<'_> {
    /// Notes what the program `name` searches, if it is a search program. `files` are its operands
    /// without the expression.
    pub(super) fn search(
        &mut self,
        name: &str,
        command: &Command,
        call: &Invocation,
        files: &[&Word],
    ) {
        let is_search = listed(GREP, name) || listed(RECURSIVE, name);
        if !is_search && !listed(PRINTING, name) {
            return;
        }
        let has_input = !command.piped_from.is_empty()
            || command.redirects.iter().any(|redirect| redirect.kind != RedirectKind::Write);
        let is_recursive = match name {
            _ if listed(RECURSIVE, name) => !(files.is_empty() && has_input),
            _ if call.values("-d --directories").any(|action| action.text() == "recurse") => true,
            _ => {
                name == "rgrep"
                    || (is_search && call.has("-r -R --recursive --dereference-recursive"))
            }
        };
        let mut folders: Vec<FilePath> = files.iter().flat_map(|file| self.locate(file)).collect();
        if is_recursive && files.is_empty() {
            folders.push(self.cwd.clone());
            self.read_at(self.cwd.clone());
        }
        if is_search {
            self.read_named_by_globs(call, &folders);
            if call.has(NAMES_ONLY) || (name != "rg" && call.has("-L")) {
                return;
            }
        }
        let lines = if is_search { lines(name, call, 0) } else { Some(String::new()) };
        let search = Search { cwd: self.cwd.path().to_owned(), lines, ..Search::default() };
        self.search_found_files(files, &search);
        if is_recursive {
            let known = folders.into_iter().filter(|folder| !folder.is_guessed());
            let on_disk = known.flat_map(|folder| folder.on_disk(Extent::Itself, self.place));
            let folders = on_disk.map(|folder| folder.path().to_owned()).collect();
            self.searches.push(with_filters(name, call, Search { folders, ..search }));
        }
    }

    pub(super) fn git_grep(&mut self, call: &Invocation) {
        if call.has(NAMES_ONLY) || call.has("-L") || self.cwd.is_guessed() {
            return;
        }
        let operands = call.operands.iter().skip(if call.has("-e -f") { 1 } else { 2 });
        // Before `--`, an operand is a path if there is such a file, and otherwise a revision.
        let exists = |text: &str| {
            let path = self.cwd.join(&Word::quoted(text), self.place);
            self.place.files.is_some_and(|disk| disk.exists(path.path()))
        };
        let pathspecs = operands.filter_map(|operand| {
            let text = operand.word.literal()?;
            (operand.after_dashes || text.contains('*') || exists(text)).then(|| text.to_owned())
        });
        let pathspecs: Vec<String> = pathspecs.collect();
        let cwd = self.cwd.path().to_owned();
        let mut search = Search {
            folders: vec![cwd.clone()],
            lines: lines("git", call, 1),
            cwd,
            ..Search::default()
        };
        if call.has("--no-index --untracked") {
            search.skips_git_ignored =
                call.has("--untracked --exclude-standard") && !call.has("--no-exclude-standard");
            if !pathspecs.is_empty() {
                search.folders = pathspecs.iter().map(|path| search.cwd.join(path)).collect();
            }
        } else {
            search.tracked = Some(pathspecs);
        }
        self.searches.push(search);
    }

    /// Reads what `grep --include` and `rg --glob` name in each of `folders`. Where the disk can be
    /// asked what a wildcard finds, it is left to the search.
    fn read_named_by_globs(&mut self, call: &Invocation, folders: &[FilePath]) {
        let globs = call.values("--include -g --glob").filter(|glob| !glob.text().starts_with('!'));
        for glob in globs.filter_map(|glob| glob::expand_braces(glob.text())).flatten() {
            let name = Word::quoted(glob.trim_start_matches("**/"));
            for folder in folders {
                let file = folder.join(&name, self.place);
                self.read_at(if self.place.files.is_some() { file } else { file.globbed() });
            }
        }
    }

    /// The files that `find` or `Get-ChildItem` supply, which the parser gives as `folder/*.js`.
    fn search_found_files(&mut self, files: &[&Word], search: &Search) {
        let supplied = files.iter().filter(|file| file.literal().is_none());
        for value in supplied.flat_map(|file| file.values()).filter(|value| !value.is_glob()) {
            let Some(text) = value.literal().filter(|text| text.contains('*')) else { continue };
            let (folder, name) = text.rsplit_once('/').unwrap_or((".", text));
            let folders = vec![self.cwd.join(&Word::quoted(folder), self.place).path().to_owned()];
            self.searches.push(Search {
                folders,
                globs: vec![name.to_owned()],
                is_guess: true,
                ..search.clone()
            });
        }
    }
}

/// Adds the rules by which `program` passes over files.
fn with_filters(program: &str, call: &Invocation, mut search: Search) -> Search {
    let unrestricted =
        call.options.iter().filter(|it| listed("-u --unrestricted", &it.name)).count();
    match program {
        "rg" => {
            let obeys =
                |options| unrestricted == 0 && !call.has("--no-ignore") && !call.has(options);
            search.skips_hidden = unrestricted < 2 && !call.has("-. --hidden");
            search.skips_git_ignored = obeys("--no-ignore-vcs");
            search
                .ignore_files
                .extend([".ignore", ".rgignore"].iter().filter(|_| obeys("--no-ignore-dot")));
        }
        "ag" => {
            search.skips_hidden = unrestricted == 0 && !call.has("--hidden");
            search.skips_git_ignored = unrestricted == 0 && !call.has("-U --skip-vcs-ignores");
            search.ignore_files.extend([".ignore"].iter().filter(|_| unrestricted == 0));
        }
        _ => {}
    }
    for given in &call.options {
        for value in given.value.iter().flat_map(Word::values).filter_map(Word::literal) {
            let name = value.trim_start_matches("./").trim_end_matches('/');
            match (program, given.name.as_str()) {
                ("rg", "-g" | "--glob") | (_, "--include") => search.globs.push(value.to_owned()),
                ("rg", "--iglob") => search.globs.extend([value.to_owned(), value.to_lowercase()]),
                ("rg", "-t" | "--type") => search.types.push((value.to_owned(), true)),
                ("rg", "-T" | "--type-not") => search.types.push((value.to_owned(), false)),
                ("rg", "-d" | "--max-depth") => search.max_depth = value.parse().ok(),
                (_, "--exclude" | "--ignore") => search.globs.push(format!("!{name}")),
                (_, "--exclude-dir" | "--ignore-dir") => search.globs.push(format!("!{name}/")),
                _ => {}
            }
        }
    }
    search
}

/// A regular expression for the lines that `program` prints. Its own expression is the operand at
/// `position`, unless options give it.
fn lines(program: &str, call: &Invocation, position: usize) -> Option<String> {
    if call.has("-v --invert-match --passthru --passthrough") {
        return Some(String::new());
    }
    let mut given: Vec<&Word> = call.values("-e --regexp").collect();
    if call.has("-f --file") {
        return None;
    } else if given.is_empty() {
        given.push(&call.operands.get(position)?.word);
    }
    let is_fixed = program == "fgrep" || call.has("-F -Q --fixed-strings --literal");
    let is_basic = listed("grep rgrep zgrep git", program)
        && !call.has("-E -P --extended-regexp --perl-regexp");
    let mut choices = Vec::new();
    for &word in &given {
        let values = word.literal().map_or(word.values(), |_| std::slice::from_ref(word));
        for text in values.iter().map(Word::literal) {
            choices.extend(text?.split('\n').map(|text| match text {
                _ if is_fixed => {
                    text.chars().map(|c| format!(r"\x{{{:x}}}", u32::from(c))).collect()
                }
                _ if is_basic => with_literal_braces(&extended(text)),
                _ => with_literal_braces(text),
            }));
        }
    }
    let choices = choices.join("|");
    let is_smart = (program == "ag" && !call.has("-s")) || call.has("-S --smart-case");
    let has_capitals = given.iter().any(|word| word.text().contains(char::is_uppercase));
    let folds = call.has("-i --ignore-case") || (is_smart && !has_capitals);
    let flags = [("(?i)", folds), ("(?s)", call.has("--multiline-dotall"))];
    let flags: String = flags.iter().filter(|(_, is_set)| *is_set).map(|(flag, _)| *flag).collect();
    Some(match call.has("-w --word-regexp") {
        true => format!(r"{flags}\b{{start-half}}(?:{choices})\b{{end-half}}"),
        false => format!("{flags}{choices}"),
    })
}

/// A POSIX basic regular expression as an extended one, in which `\(` and `(` swap meanings.
fn extended(basic: &str) -> String {
    let (mut text, mut chars) = (String::new(), basic.chars());
    let swaps = |c: char| "(){}|+?".contains(c);
    while let Some(c) = chars.next() {
        let escaped = (c == '\\').then(|| chars.next()).flatten();
        match escaped {
            Some(next) if swaps(next) => text.push(next),
            Some(next) => text.extend([c, next]),
            None if swaps(c) || (c == '*' && text.is_empty()) => text.extend(['\\', c]),
            None => text.push(c),
        }
    }
    text
}

/// Escapes each `{` that starts no count and no class, which grep takes for the character itself.
fn with_literal_braces(expression: &str) -> String {
    let mut parts = expression.split('{');
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let is_syntax = part.starts_with(|c: char| c.is_ascii_digit() || c == ',')
            || ["\\", r"\p", r"\P", r"\b", r"\x"].iter().any(|escape| text.ends_with(escape));
        text.extend([if is_syntax { "{" } else { r"\{" }, part]);
    }
    text
}
