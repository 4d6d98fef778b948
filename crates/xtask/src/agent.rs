//! A scripted agent that runs the commands that each gate prints, and nothing else.

use crate::{Output, Sandbox};

const MAX_COMMANDS: usize = 500;

/// The command lines of a gate, in order.
pub fn commands(gate: &str) -> impl Iterator<Item = &str> {
    gate.lines().filter_map(|line| line.strip_prefix("  $ "))
}

/// A command with its blanks filled: a note for each proof, and for a question the first of its
/// choices that is not in `avoid`.
pub fn fill(command: &str, avoid: &[String]) -> String {
    let command = command.replace("<note or file>", "did it, and saw it work");
    let choices = command.split_once(" <").filter(|(verb, _)| verb.contains("progress answer"));
    let Some((verb, choices)) = choices else { return command };
    let mut choices = choices.trim_end_matches(['>', '…']).split('|');
    let first = choices.clone().next().expect("a choice");
    format!(
        "{verb} {}",
        choices.find(|choice| avoid.iter().all(|id| id != choice)).unwrap_or(first)
    )
}

/// Follows a run from the gate `first` until there is no command left or one fails, and returns
/// every output, `first` included. `work` does what a gate asks for besides its commands.
pub fn follow(
    sandbox: &Sandbox,
    first: Output,
    avoid: &[String],
    mut work: impl FnMut(&str),
) -> Vec<Output> {
    let mut outputs = vec![first];
    loop {
        let last = outputs.last().expect("the first gate");
        let Some(command) = commands(&last.stdout).next().filter(|_| last.code == 0) else {
            return outputs;
        };
        assert!(outputs.len() < MAX_COMMANDS, "the run does not end:\n{last}");
        work(&last.stdout);
        let output = sandbox.shell(&fill(command, avoid));
        outputs.push(output);
    }
}
