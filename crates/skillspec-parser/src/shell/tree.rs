//! Runs the tree-sitter grammar within a budget.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::{ControlFlow, Range};

use tree_sitter::{Node, ParseOptions, Parser, Tree};

use super::ShellError;
use super::heredoc::Heredoc;

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new({
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_bash::LANGUAGE.into()).expect("the grammar suits this tree-sitter");
        parser
    });
}

/// Parses `source`, spending `fuel` as it goes.
pub(super) fn parse(
    source: &str,
    heredocs: &[Heredoc],
    fuel: &mut usize,
) -> Result<Tree, ShellError> {
    // Checking each heredoc against the tree can take a pass over the whole tree.
    *fuel = fuel.checked_sub(heredocs.len() * 40).ok_or(ShellError::TooIntricate)?;
    let mut text = for_grammar(source, heredocs);
    let tree = run_grammar(&text, fuel)?;
    if !tree.root_node().has_error() || !text.contains(&b'=') {
        return Ok(tree);
    }
    // The grammar wants a program after `a=1 2>log`, so assignments become plain words.
    for at in 1..text.len() - 1 {
        if text[at] == b'=' && text[at - 1].is_ascii_alphanumeric() && text[at + 1] != b'(' {
            text[at] = b'x';
        }
    }
    let second = run_grammar(&text, fuel)?;
    Ok(if second.root_node().has_error() { tree } else { second })
}

fn run_grammar(text: &[u8], fuel: &mut usize) -> Result<Tree, ShellError> {
    *fuel = fuel.checked_sub(1 + text.len() / 64).ok_or(ShellError::TooIntricate)?;
    PARSER.with_borrow_mut(|parser| {
        let mut spend = |state: &tree_sitter::ParseState| {
            // Error recovery costs far more for each step than parsing does.
            *fuel = fuel.saturating_sub(if state.has_error() { 40 } else { 1 });
            if *fuel == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let options = ParseOptions::new().progress_callback(&mut spend);
        let tree = parser.parse_with_options(
            &mut |at, _| text.get(at..).unwrap_or_default(),
            None,
            Some(options),
        );
        parser.reset();
        tree.ok_or(ShellError::TooIntricate)
    })
}

/// A copy of `source` with the same offsets and structure, in which the bytes that the grammar
/// mishandles are replaced.
fn for_grammar(source: &str, heredocs: &[Heredoc]) -> Vec<u8> {
    let mut text = source.as_bytes().to_vec();
    // To the grammar, each heredoc is `< DELIMITER`.
    for Heredoc { operator, body, end, .. } in heredocs {
        text[operator.start + 1..operator.end].fill(b' ');
        text[body.start..end.unwrap_or(body.end)].fill(b' ');
    }
    for at in 0..text.len() {
        if let Some(inner) = plain_expansion(&text[at..]) {
            text[at + inner.start..at + inner.end].fill(b'x');
        }
        let before = at.checked_sub(1).map(|at| text[at]);
        let after = text.get(at + 1).copied();
        text[at] = match text[at] {
            // Its scanner indexes C character tables with whole code points.
            0 | 0x80.. => b'x',
            // It takes `\git` at the start of a line for an argument of the line before.
            b'\\' if before == Some(b'\n') && after.is_some_and(|b| b.is_ascii_alphanumeric()) => {
                b'x'
            }
            // It wants a name after a `$` that ends a word.
            b'$' if before != Some(b'$')
                && after.is_none_or(|b| b" \t\n;|&)<>/.,:=^+]%~".contains(&b)) =>
            {
                b'x'
            }
            // It has a syntax for `[ … ]`, which to the shell is a command like any other.
            b'[' if after == Some(b' ') && before.is_none_or(|b| b" \t\n;|&(".contains(&b)) => b'x',
            // It lacks `<>`; the operator is read from the source.
            b'<' if after == Some(b'>') && before != Some(b'\\') => b'>',
            byte => byte,
        };
    }
    if !text.ends_with(b"\n") {
        text.push(b'\n');
    }
    text
}

/// The inside of the `${…}` or `$((…))` that `text` starts with, if nothing in it could be structure.
/// The grammar rejects some valid ones, such as `${a:$b:$c}` and `$((10#$a))`.
fn plain_expansion(text: &[u8]) -> Option<Range<usize>> {
    let (start, close): (usize, &[u8]) = match text {
        [b'$', b'{', ..] => (2, b"}"),
        [b'$', b'(', b'(', ..] => (3, b"))"),
        _ => return None,
    };
    let end = start + text[start..].iter().position(|b| b"{}()'\"`\\\n;&|<>".contains(b))?;
    text[end..].starts_with(close).then_some(start..end)
}

/// The first heredoc that does not end, or that the grammar does not see as a redirection.
pub(super) fn misread<'h>(tree: &Tree, heredocs: &'h [Heredoc]) -> Option<&'h Heredoc> {
    heredocs.iter().find(|heredoc| {
        let at = heredoc.operator.start;
        let node = tree.root_node().named_descendant_for_byte_range(at, at + 1);
        heredoc.end.is_none() || node.is_none_or(|node| node.kind() != "file_redirect")
    })
}

/// What one pass over a tree finds.
#[derive(Default)]
pub(super) struct TreeFacts<'t> {
    /// `$(…)`, `<(…)` and `>(…)` by the offset of their first byte.
    pub(super) substitutions: BTreeMap<usize, Node<'t>>,
    pub(super) error: Option<Range<usize>>,
}

pub(super) fn facts<'t>(tree: &'t Tree, source: &str) -> TreeFacts<'t> {
    let mut facts = TreeFacts::default();
    if !tree.root_node().has_error() && !source.contains('(') {
        return facts;
    }
    let mut cursor = tree.walk();
    loop {
        let node = cursor.node();
        let range = within(node, source);
        if node.is_error() || node.is_missing() {
            facts.error.get_or_insert(range);
        } else if matches!(node.kind(), "command_substitution" | "process_substitution") {
            // Inside a string, the node begins at the blanks before it.
            let text = source[range.clone()].trim_start();
            if text.len() > 2 && text.as_bytes()[1] == b'(' && !text.starts_with("$((") {
                facts.substitutions.insert(range.end - text.len(), node);
            }
        }
        if cursor.goto_first_child() {
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                let hidden = tree.root_node().has_error();
                facts.error = facts.error.or(hidden.then_some(0..source.len()));
                return facts;
            }
        }
    }
}

/// The node's bytes, as a range that `source` can be sliced by.
pub(super) fn within(node: Node, source: &str) -> Range<usize> {
    source.floor_char_boundary(node.start_byte())..source.ceil_char_boundary(node.end_byte())
}

pub(super) fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| child.kind() != "comment").collect()
}
