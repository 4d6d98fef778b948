//! The `std.*` tools, which a v2 contract may name without declaring them.

use std::sync::LazyLock;

use indexmap::IndexMap;
use serde::Deserialize;
use skillspec_parser::yaml;

use super::{Additions, Exceptions};
use crate::model::{Spec, Tool};

/// How the name of every built-in tool starts.
pub(crate) const PREFIX: &str = "std.";

#[derive(Deserialize)]
struct Definition {
    except: Option<Exceptions>,
    #[serde(flatten)]
    tool: Tool,
}

static TOOLS: LazyLock<IndexMap<String, Definition>> = LazyLock::new(|| {
    let tree = yaml::parse(include_str!("std_tools.yml")).expect("a test reads this file");
    serde_json::from_value(tree.to_json()).expect("a test reads this file")
});

pub(crate) fn names() -> impl Iterator<Item = &'static str> + Clone {
    TOOLS.keys().map(String::as_str)
}

pub(crate) fn all() -> impl Iterator<Item = (&'static str, &'static Tool)> {
    TOOLS.iter().map(|(name, definition)| (name.as_str(), &definition.tool))
}

/// Declares the built-in tools that are among `mentioned`. A run's copy of the contract then has
/// their patterns, and is graded the same by every later version.
pub(super) fn add(spec: &mut Spec, additions: &mut Additions, mentioned: &[&str]) {
    if !mentioned.iter().any(|name| name.starts_with(PREFIX)) {
        return;
    }
    for (name, definition) in TOOLS.iter().filter(|(name, _)| mentioned.contains(&name.as_str())) {
        spec.tools.entry(name.as_str().into()).or_insert_with(|| definition.tool.clone());
        additions.tools.entry(name.clone()).or_default().except.clone_from(&definition.except);
    }
}

#[test]
fn generated_table_of_built_in_tools() {
    use std::fmt::Write;

    let mut page = "# Built-in tools\n\nA `skillspec/v2` contract may use these names without declaring them. \
        [Patterns](patterns.md) says how\neach is matched. `cargo xtask generate` writes this page.\n"
        .to_owned();
    for (name, Definition { except, tool }) in TOOLS.iter() {
        write!(page, "\n## {name}\n\n{}\n\n", tool.description.as_ref().unwrap()).unwrap();
        let except = super::ToolAdditions { except: except.clone(), ..Default::default() };
        for (lead, tool) in [("", tool), ("except ", &except.excepted())] {
            for (kind, patterns) in tool.patterns().iter().filter(|(_, list)| !list.is_empty()) {
                writeln!(page, "- {lead}{kind}: `{}`", patterns.join("`, `")).unwrap();
            }
        }
    }
    xtask::assert_generated("docs/reference/contract-tools.md", &page);
}
