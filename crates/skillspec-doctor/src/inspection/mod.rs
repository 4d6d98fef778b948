//! Reads every file of a skill that is about to be installed.
//!
//! The audit passes over tests, dependencies, very large files and unknown kinds of file, to stay
//! quick and quiet. An agent can be told to run any of them, so admission reads them all.

mod flows;
mod steering;

use skillspec_harness::loader::Folder;
use skillspec_parser::{Source, Span, files};

pub use self::flows::{Flows, Mention};
use crate::reach::{self, Reach};
use crate::rules::{download_and_run, hidden_unicode};
use crate::subject::{Document, Language, documents};
use crate::text;

/// A larger file is not read, and is a risk for that reason.
const MAX_FILE_BYTES: u64 = 64 << 20;
const LFS_POINTER: &str = "version https://git-lfs.github.com/spec/";

/// What the files of one skill show.
#[derive(Debug, Default)]
pub struct Inspection {
    /// The programs, hosts, paths and variables that it names.
    pub reach: Reach,
    /// What makes it unsafe to install.
    pub risks: Vec<Risk>,
    /// The files that it writes secrets to, and those that it uploads.
    pub flows: Flows,
    /// The files that are only Git LFS pointers to their real content.
    pub lfs_pointers: Vec<String>,
}

/// One reason not to trust a skill.
#[derive(Debug)]
pub struct Risk {
    /// The id of the audit's rule for it, or a name of the same form.
    pub rule: &'static str,
    /// The file, from the skill's folder.
    pub file: String,
    /// The line, unless it is about the whole file.
    pub line: Option<usize>,
    /// The fact, in words.
    pub message: String,
}

impl Inspection {
    /// Reads the files of `folder`.
    pub fn of(folder: &Folder) -> Self {
        let mut found = Self::default();
        let documents = found.read(folder);
        let is_text = |document: &&Document| {
            document.language != Language::Other
                || documents::by_name(&document.path).is_some() && !document.text().contains('\0')
        };
        let texts: Vec<_> = documents.iter().filter(is_text).collect();
        found.reach = reach::of_documents(&texts);
        for document in documents.iter().filter(|it| !is_unused_test_data(it, &texts)) {
            found.check(document, is_text(&document));
        }
        found
    }

    fn read(&mut self, folder: &Folder) -> Vec<Document<'static>> {
        let mut documents = Vec::new();
        for (path, content) in folder.files() {
            let file = files::slashed(path);
            match content.bytes(MAX_FILE_BYTES) {
                Ok(bytes) if bytes.starts_with(LFS_POINTER.as_bytes()) && bytes.len() < 1024 => {
                    self.lfs_pointers.push(file);
                }
                Ok(bytes) => documents.push(Document::new(file, Source::decode(bytes))),
                Err(error) => {
                    let message = format!("it cannot be checked: {}", documents::reason(&error));
                    self.risks.push(Risk { rule: "unreadable", file, line: None, message });
                }
            }
        }
        documents
    }

    fn check(&mut self, document: &Document, is_text: bool) {
        let mut add = |rule, span: Span, message: String| {
            let line = Some(document.source().line(span.start));
            self.risks.push(Risk { rule, file: document.path.clone(), line, message });
        };
        for span in download_and_run::find(document) {
            add(download_and_run::RULE.id, span, download_and_run::MESSAGE.to_owned());
        }
        if !is_text {
            return;
        }
        if document.language == Language::Markdown {
            for hidden in hidden_unicode::find(document.text()) {
                add(hidden_unicode::RULE.id, hidden.span, hidden.message);
            }
        }
        for (span, message) in steering::find(document) {
            add(steering::ID, span, message);
        }
        self.flows.read(document);
    }
}

/// Whether `document` is data for a test, which no text outside the tests names. Such files often
/// hold hostile samples on purpose. A script among the tests is not data.
fn is_unused_test_data(document: &Document, texts: &[&Document]) -> bool {
    let is_data =
        matches!(text::extension(&document.path), "json" | "jsonl" | "yaml" | "yml" | "md");
    let names_it = |other: &&Document| {
        !documents::is_test(&other.path) && other.text().contains(text::file_name(&document.path))
    };
    is_data && documents::is_test(&document.path) && !texts.iter().any(names_it)
}
