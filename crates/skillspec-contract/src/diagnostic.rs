//! What can be wrong with a contract, and where.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_parser::{Source, Span};

/// Whether a diagnostic makes the contract invalid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// The contract is invalid.
    Error,
    /// The contract works, but probably not as meant.
    Warning,
}

macro_rules! codes {
    ($($severity:ident $variant:ident $name:literal $summary:literal)*) => {
        /// The stable name of a kind of fault.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum Code {
            $(#[doc = $summary] $variant,)*
        }

        impl Code {
            /// Every code.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The code as reports spell it.
            pub fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// One sentence on what the code means.
            pub fn summary(self) -> &'static str {
                match self { $(Self::$variant => $summary,)* }
            }

            /// Whether the fault makes the contract invalid.
            pub fn severity(self) -> Severity {
                match self { $(Self::$variant => Severity::$severity,)* }
            }
        }
    };
}

codes! {
    Error YamlSyntax "yaml-syntax" "The file is not one YAML document."
    Error OverLimit "over-limit" "The contract is past a limit on nesting, aliases, composed files or errors."
    Error UnsupportedSchema "unsupported-schema" "`schema` is none of `skillspec/v0`, `skillspec/v1` and `skillspec/v2`."
    Error NeedsV1 "needs-v1" "A `skillspec/v0` contract has a field of v1."
    Error UnknownField "unknown-field" "A key is not a field of its type."
    Error MissingField "missing-field" "A required field is absent."
    Error DuplicateKey "duplicate-key" "A map has the same key twice."
    Error WrongType "wrong-type" "A value is of the wrong type, or a number is out of range."
    Error UnknownValue "unknown-value" "A value is not one of those that its field allows."
    Error ConflictingFields "conflicting-fields" "Fields that exclude each other are given together."
    Error InvalidId "invalid-id" "An id does not match `[a-z][a-z0-9_.-]*`."
    Error DuplicateId "duplicate-id" "Two items of one list have the same id."
    Error EmptyValue "empty-value" "A text is blank, a list needs an entry, or a test asserts nothing."
    Error UnknownReference "unknown-reference" "A name refers to nothing that the contract declares."
    Error Orphan "orphan" "Nothing uses an import or resource."
    Error ImportCycle "import-cycle" "Imports require each other."
    Error InvalidPath "invalid-path" "A path leaves the skill's folder, is absolute or a URL where that is not allowed, or differs from its resource's."
    Error MissingFile "missing-file" "A file that the contract names is absent or unreadable."
    Error MissingSection "missing-section" "A file has no such heading, list item or lines."
    Error InvalidPattern "invalid-pattern" "A command pattern or glob cannot be understood."
    Error CompositionCycle "composition-cycle" "Contracts extend or include each other."
    Error UnnamedWeakening "unnamed-weakening" "An inherited safeguard is lost, and `weakens` does not name it."
    Warning UnreachableRoute "unreachable-route" "No input or answer leads to a route."
    Warning RuleNeverMatches "rule-never-matches" "No input can meet a rule's conditions."
    Warning UnboundTool "unbound-tool" "A v1 boundary has a name that `tools` does not declare, so it cannot be enforced."
    Warning UnusedWeakening "unused-weakening" "`weakens` names something that is not lost."
    Warning ContractConflict "contract-conflict" "Two contracts share a trigger, and one needs a command that the other forbids."
    Error NeedsV2 "needs-v2" "An older contract has a field of v2, or is composed of a v2 file."
    Warning OnlyInV2 "only-in-v2" "An older contract names a built-in tool or parameter, which means nothing there."
    Warning BundledPath "bundled-path" "A check names a file of the skill's own, but runs in the project's root."
    Warning ForbidCancelled "forbid-cancelled" "A rule allows all that it forbids, for a purpose that no hook can see."
    Warning UnusedByGuard "unused-by-guard" "A guard contract has a claim, a jump or a question, which only a guided run can take."
    Warning ProseDrift "prose-drift" "The prose has changed since the contract was drafted from it."
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// One fault, placed in the file that has it.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    /// The severity of `code`.
    pub severity: Severity,
    /// The kind of fault.
    pub code: Code,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub help: String,
    /// The contract, or one of its parents or fragments.
    pub file: PathBuf,
    /// The place in `source`.
    pub span: Span,
    /// The line where `span` starts, from 1.
    pub line: usize,
    /// The column where `span` starts, in characters from 1.
    pub column: usize,
    /// The text of `file`.
    pub source: Arc<Source>,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}: {}", self.file.display(), self.line, self.column, self.message)
    }
}
