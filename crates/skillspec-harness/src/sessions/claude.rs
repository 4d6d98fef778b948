//! Claude Code's rows. A call and its result are in rows of their own.

use std::path::PathBuf;

use super::lines::Parser;
use super::{Activated, Call, Ending, Step};
use crate::Harness;
use crate::hooks::fields::Fields;
use crate::hooks::{Action, Outcome, is_from_user};
use crate::transcripts::between;

/// How the row starts that gives the agent a skill.
const SKILL_TEXT: &str = "Base directory for this skill: ";
/// How the error of a shell command starts if the command was not run.
const NOT_RUN: [&str; 5] =
    ["PreToolUse", "<tool_use_error>", "The user doesn't want", "Permission", "Claude requested"];

#[derive(Default)]
pub(super) struct Rows {
    /// The calls whose result is yet to come, by id.
    pending: Vec<(String, Box<Call>)>,
    /// The name of the skill or command that was invoked last.
    invoked: Option<String>,
}

impl Parser for Rows {
    fn marks(&self) -> &'static [&'static str] {
        &["\"user\"", "\"tool_use\""]
    }

    fn row(&mut self, row: &Fields, steps: &mut Vec<Step>) {
        if row.is("type", "assistant") {
            let blocks = row.object("message").objects("content");
            for block in blocks.iter().filter(|block| block.is("type", "tool_use")) {
                let (name, input) =
                    (block.text("name").unwrap_or_default(), block.raw("input").unwrap_or("{}"));
                self.pending.extend(block.text("id").zip(Call::new(
                    Harness::Claude,
                    &name,
                    input,
                    row.get("cwd"),
                )));
            }
        } else if row.is("type", "user") {
            let message = row.object("message");
            let mut texts: Vec<_> = message.text("content").into_iter().collect();
            for block in message.objects("content") {
                texts.extend(block.text("text"));
                steps.extend(self.result(&block, row));
            }
            steps.extend(self.text(texts.join("\n"), row));
        }
    }

    fn finish(&mut self, steps: &mut Vec<Step>) {
        steps.extend(self.pending.drain(..).map(|(_, call)| Step::Call(call)));
    }
}

impl Rows {
    fn result(&mut self, block: &Fields, row: &Fields) -> Option<Step> {
        let at = self.pending.iter().position(|(id, _)| block.is("tool_use_id", id))?;
        let call = self.pending.remove(at).1;
        let is_error = block.get("is_error") == Some(true);
        let output = block.raw("content").unwrap_or_default();
        let start = output.trim_start_matches('"');
        let ending = match &call.call.actions[..] {
            [Action::Shell(_)] if !call.call.is_search() && is_error => {
                let code = start
                    .strip_prefix("Exit code ")
                    .and_then(|rest| rest.split(['\\', '"', ' ']).next()?.parse().ok());
                let was_refused = row.raw("toolDenialKind").is_some()
                    || NOT_RUN.iter().any(|text| start.starts_with(text));
                if was_refused {
                    Ending::Refused
                } else {
                    Ending::Ran(Outcome::recorded(code, output))
                }
            }
            _ if is_error => Ending::Refused,
            [Action::Shell(_)] => {
                // A subagent's row has only the text.
                let details = row.object("toolUseResult");
                let is_unfinished = details.raw("backgroundTaskId timedOutAfterMs").is_some()
                    || details.get("interrupted") == Some(true)
                    || start.get(..200).unwrap_or(start).contains("background with ID");
                let code = i32::from(details.raw("exitMeaning returnCodeInterpretation").is_some());
                Ending::Ran(Outcome::recorded((!is_unfinished).then_some(code), output))
            }
            actions => {
                if let [Action::Skill(name)] = actions {
                    self.invoked = Some(name.clone());
                }
                Ending::Ran(Outcome::recorded(Some(0), ""))
            }
        };
        Some(call.ended(ending))
    }

    fn text(&mut self, text: String, row: &Fields) -> Option<Step> {
        let is_set = |key| row.get(key) == Some(true);
        if let Some((folder, body)) =
            text.strip_prefix(SKILL_TEXT).and_then(|rest| rest.split_once('\n'))
        {
            let folder = PathBuf::from(folder.trim());
            let own_name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let name = self.invoked.take().unwrap_or(own_name).trim_start_matches('/').to_owned();
            let body = body.rsplit_once("\n\nARGUMENTS:").map_or(body, |(body, _)| body);
            return Some(Step::Skill(Activated {
                name,
                folder: Some(folder),
                text: Some(body.trim().to_owned()),
            }));
        }
        if text.is_empty() || ["isMeta", "isCompactSummary", "isSidechain"].into_iter().any(is_set)
        {
            return None;
        }
        if text.starts_with("<command-message>") {
            self.invoked = between(&text, "<command-name>", "</command-name>").map(str::to_owned);
            let arguments = between(&text, "<command-args>", "</command-args>").unwrap_or_default();
            return Some(Step::Prompt(format!("{} {arguments}", self.invoked.as_deref()?)));
        }
        let is_clients = [
            "<command-",
            "<local-command-",
            "<bash-",
            "[Request interrupted",
            "Stop hook feedback",
        ];
        (is_from_user(&text) && !is_clients.iter().any(|start| text.starts_with(start)))
            .then_some(Step::Prompt(text))
    }
}
