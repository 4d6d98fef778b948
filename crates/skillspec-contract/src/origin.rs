//! Where the parts of a loaded contract were written.

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_parser::yaml::Node;
use skillspec_parser::{Source, Span, files};

use crate::compose::compose;
use crate::contract_file::MAX_BYTES;
use crate::cursor::Cursor;
use crate::faults::SourceFiles;
use crate::load::Contract;

/// A place in a contract, or in one of its parents or fragments.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Location {
    /// The file, with forward slashes.
    pub file: String,
    /// The line, from 1.
    pub line: usize,
    /// The column, in characters from 1.
    pub column: usize,
}

/// A contract keeps no spans, so its files are read again when something must be placed.
pub(crate) struct Origins {
    tree: Option<Node>,
    pub(crate) files: SourceFiles,
}

impl Origins {
    pub(crate) fn of(contract: &Contract) -> Self {
        let source = Source::read(contract.path(), MAX_BYTES);
        let source = source.unwrap_or_else(|_| Source::from_text(""));
        let (tree, files, _) = compose(source, contract.path());
        Self { tree, files }
    }

    /// The span that `find` reaches from the top, or else the start of the contract.
    pub(crate) fn span(&self, find: impl FnOnce(Cursor<'_>) -> Option<Span>) -> Span {
        self.tree.as_ref().and_then(|tree| find(Cursor::new(tree))).unwrap_or(Span::at(0))
    }

    pub(crate) fn location(&self, span: Span) -> Location {
        let file = self.files.of(span);
        let position = file.source.position(span.start - file.start);
        Location {
            file: files::slashed(&files::normalize(&file.path)),
            line: position.line,
            column: position.column,
        }
    }
}
