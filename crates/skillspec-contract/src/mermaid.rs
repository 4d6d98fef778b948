//! A plan as a picture.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use crate::decide::Decision;

/// The chosen route's phases and jumps as a Mermaid flowchart.
pub fn mermaid(decision: &Decision) -> String {
    let phases = decision.phases();
    let mut chart = format!(
        "flowchart TD\n    start([{}])\n",
        label(decision.route.as_deref().unwrap_or("no route"))
    );
    let mut previous = "start".to_owned();
    // Nodes are numbered, because an id such as `end` is a keyword of Mermaid.
    for (index, phase) in phases.iter().enumerate() {
        let _ = writeln!(chart, "    {previous} --> p{index}[{}]", label(&phase.id));
        previous = format!("p{index}");
    }
    let _ = writeln!(chart, "    {previous} --> finish([\"done\"])");
    let places: FxHashMap<_, _> = phases.iter().map(|phase| &phase.id).zip(0..).collect();
    for (from, phase) in phases.iter().enumerate() {
        for jump in &phase.jumps {
            if let Some(to) = places.get(&jump.to_phase) {
                let _ = writeln!(chart, "    p{from} -.->|{}| p{to}", label(&jump.when));
            }
        }
        if let Some(handoff) = &phase.handoff {
            let _ = writeln!(
                chart,
                "    p{from} -.->|\"handoff\"| h{from}[[{}]]",
                label(&handoff.to_skill)
            );
        }
    }
    chart
}

/// Quoted text, with entity codes for everything that Mermaid or HTML could act on.
fn label(text: &str) -> String {
    let spell = |c: char| {
        if c.is_alphanumeric() || " _.-,".contains(c) {
            c.to_string()
        } else {
            format!("#{};", u32::from(c))
        }
    };
    format!(
        "\"{}\"",
        if text.is_empty() { " ".to_owned() } else { text.chars().map(spell).collect() }
    )
}
