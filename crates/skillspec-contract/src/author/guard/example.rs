//! A call that a proposed rule must stop, or must let through.

use std::fmt;

use serde_json::Value;
use skillspec_parser::shell::TextEdit;
use skillspec_parser::text::{one_line, shell_quote, truncate};

use crate::boundary::{Call, Effect, Ground, Place, Policy, Reach};

pub(super) struct Example {
    call: Call,
    /// What a write adds to its file.
    text: Option<String>,
}

impl Example {
    pub(super) fn run(line: &str) -> Self {
        Self { call: Call::Run(line.to_owned()), text: None }
    }

    /// A shell line, or a map with one of `run`, `read`, `write`, `fetch` and `call`.
    pub(super) fn from_json(value: &Value) -> Option<Self> {
        let field = |name: &str| value[name].as_str().map(str::to_owned);
        let call = (value.as_str().map(str::to_owned).or(field("run")).map(Call::Run))
            .or(field("read").map(Call::Read))
            .or(field("write").map(Call::Write))
            .or(field("fetch").map(Call::Fetch))
            .or(field("call").map(Call::Tool))?;
        Some(Self { call, text: field("text").or(field("content")) })
    }

    /// A shell line that does the same, since a contract's tests hold only those.
    pub(super) fn as_line(&self) -> Option<String> {
        Some(match &self.call {
            Call::Run(line) => line.clone(),
            Call::Read(path) => format!("cat {}", shell_quote(path)),
            Call::Write(path) => {
                let text = self.text.as_deref().unwrap_or("text").trim_end();
                format!("echo {} > {}", shell_quote(text), shell_quote(path))
            }
            Call::Fetch(url) => format!("curl {}", shell_quote(url)),
            Call::Tool(_) => return None,
        })
    }

    fn reach(&self, place: &Place) -> Reach {
        let mut reach = Reach::of(None, std::slice::from_ref(&self.call), place);
        if let (Call::Write(path), Some(text)) = (&self.call, &self.text) {
            let edit = TextEdit { path: path.clone(), removed: None, added: text.clone() };
            reach.add_texts(&[edit], place);
        }
        reach
    }

    pub(super) fn effect(&self, policy: &Policy) -> Effect {
        let place = Place::default();
        policy.judge_reach(&self.reach(&place), &place).effect
    }

    /// Why the tool `name` stops the call, if it does.
    pub(super) fn stopped_by(&self, name: &str, policy: &Policy) -> Option<Ground> {
        let place = Place::default();
        let mut causes = policy.objections(&self.reach(&place), &place).into_iter();
        causes.find(|cause| cause.tool.as_deref() == Some(name)).map(|cause| cause.ground)
    }
}

impl fmt::Display for Example {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let short = |text: &str| truncate(&one_line(text), 80, "…");
        match (&self.call, &self.text) {
            (Call::Run(line), _) => write!(f, "`{}`", short(line)),
            (Call::Read(path), _) => write!(f, "reading {}", short(path)),
            (Call::Write(path), Some(text)) => {
                write!(f, "writing `{}` to {}", short(text), short(path))
            }
            (Call::Write(path), None) => write!(f, "writing {}", short(path)),
            (Call::Fetch(url), _) => write!(f, "fetching {}", short(url)),
            (Call::Tool(name), _) => write!(f, "calling {}", short(name)),
        }
    }
}
