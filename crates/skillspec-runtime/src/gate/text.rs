//! Renders a gate as text. Each command that the agent must run is on a line of its own that starts
//! with a `$` prompt.

use skillspec_contract::v2::END;
use skillspec_parser::text::one_line;

use super::{Ask, Exit, Gate, Warning};
use crate::Mode;

pub(super) fn render(gate: &Gate, warnings: &[Warning]) -> String {
    let enforcement = match gate.enforcement {
        _ if gate.advance.is_none() => "",
        Some(Mode::Enforce) => " [enforced]",
        Some(Mode::Observe) => " [observed, not blocked]",
        None if gate.installed == Some(Mode::Enforce) => {
            " [enforced in agent sessions; no hook saw this command]"
        }
        None => " [advisory]",
    };
    let mut lines = vec![format!("# {}{enforcement}", one_line(&gate.position))];
    lines.extend(warnings.iter().map(|warning| format!("Warning: {}", warning.message)));
    lines.extend(gate.context.iter().map(|paragraph| indent_prompts(paragraph) + "\n"));
    let description = gate.description.as_deref().map(str::trim);
    let is_heading = |text: &str| {
        let mut firsts = gate.context.iter().filter_map(|paragraph| paragraph.lines().next());
        firsts.any(|line| line.starts_with('#') && line.contains(text))
    };
    lines.extend(description.filter(|text| !is_heading(text)).map(indent_prompts));
    if !gate.proven.is_empty() {
        lines.push(list("Proven", &gate.proven));
    }
    lines.extend(gate.questions.iter().map(question));
    if !gate.tasks.is_empty() {
        lines.push("Do now:".to_owned());
    }
    for (task, command) in &gate.tasks {
        lines.push(indent_prompts(&format!("- {task}")));
        lines.extend(command.iter().map(|command| format!("  $ {command}")));
    }
    let limits = [
        ("Do not", &gate.do_not),
        ("Allowed", &gate.allowed_now),
        ("Ask the user before", &gate.ask_first),
    ];
    for (label, items) in limits.into_iter().filter(|(_, items)| !items.is_empty()) {
        lines.push(list(label, items));
    }
    for Exit { when, to_phase, reason, command } in &gate.jumps {
        let reason = reason.as_ref().map_or(String::new(), |why| format!(" {}", one_line(why)));
        let to_phase = if to_phase == END { "the end" } else { to_phase };
        lines.push(format!("If {}, go to {to_phase} with `{command}`.{reason}", one_line(when)));
    }
    lines.extend(
        gate.skip
            .iter()
            .map(|skip| format!("If this step is not needed, pass over it with `{skip}`.")),
    );
    lines.extend(gate.recommended_queries.iter().map(|query| format!("More: `{query}`")));
    if let Some((when, command)) = gate.when_to_advance.first().zip(gate.advance.as_ref()) {
        lines.push(format!("{when}:\n  $ {command}"));
    }
    lines.push(format!("Status for the user: {}\n", gate.status_line));
    lines.join("\n")
}

/// Indents any line of a skill's own text that could be mistaken for one of the gate's commands.
fn indent_prompts(text: &str) -> String {
    format!("\n{text}").replace("\n  $ ", "\n    $ ").split_off(1)
}

fn list(label: &str, items: &[String]) -> String {
    match items.join("; ") {
        line if line.len() <= 160 || items.len() == 1 => format!("{label}: {line}"),
        _ => format!("{label}:\n- {}", items.join("\n- ")),
    }
}

fn question(ask: &Ask) -> String {
    let when = if ask.required {
        "Ask the user, unless they have said"
    } else {
        "If it comes up, ask the user"
    };
    let mut text = format!("{when}: {}", one_line(&ask.question));
    for choice in &ask.choices {
        let is_default = ask.default.as_ref() == Some(&choice.id);
        let says_more =
            !choice.label.eq_ignore_ascii_case(&choice.id) || choice.description.is_some();
        if says_more || is_default {
            let mark = if is_default { " (default)" } else { "" };
            text += &format!("\n- {}{mark}: {}", choice.id, one_line(&choice.label));
            text.extend(choice.description.iter().map(|words| format!(". {}", one_line(words))));
        }
    }
    if ask.required {
        format!("{text}\n  $ {}", ask.command)
    } else {
        format!("{text}\nRecord it with `{}`", ask.command)
    }
}
