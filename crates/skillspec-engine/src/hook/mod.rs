//! Answering the hook events of agent clients, and managing the handler that receives them.

mod active;
mod agents;
pub(crate) mod guards;
mod hint;
mod overflow;
mod setup;
pub(crate) mod skills;

use std::panic::{self, AssertUnwindSafe};

use skillspec_harness::Harness;
use skillspec_harness::hooks::{Answer, Event};
use skillspec_runtime::Mode;
use skillspec_runtime::enforce::{self, Approval, Reply};

pub use self::active::ActiveSkill;
pub use self::setup::HookTarget;
use crate::{Error, Workspace, session};

/// How the handler behaves.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct HookOptions {
    /// Record what would have been denied, and block nothing.
    pub observe: bool,
    /// Also suggest a skill for each of the user's prompts.
    pub route: bool,
    /// The event comes through skillspec's plugin. A hook in the client's settings gets it too, and
    /// then answers alone.
    pub from_plugin: bool,
}

impl Workspace {
    /// Answers one hook event. `payload` is what `client` wrote to the hook's standard input, and
    /// the result is what to write back, with exit code 0 unless the client
    /// [denies by exit code](skillspec_harness::hooks::Support::denies_by_exit_code). `None` lets the
    /// client carry on.
    ///
    /// This cannot fail. While a run is open, a call that cannot be judged is denied.
    ///
    /// ```
    /// # mod sample { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/engine/sample.rs")); }
    /// # let (workspace, _home) = sample::workspace();
    /// use skillspec_engine::Harness;
    ///
    /// let push = br#"{"hook_event_name": "PreToolUse", "session_id": "s",
    ///                 "tool_name": "Bash", "tool_input": {"command": "git push"}}"#;
    /// assert_eq!(workspace.hook(Harness::Claude, push, Default::default()), None);
    ///
    /// let file = workspace.machine().cwd.join("ship/skill.spec.yml");
    /// let contract = skillspec_contract::Contract::load(&file)?;
    /// workspace.start_run(&contract, "ship it", &Default::default())?;
    /// let answer = workspace.hook(Harness::Claude, push, Default::default());
    /// assert!(answer.unwrap().contains(r#""permissionDecision":"deny""#));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn hook(&self, client: Harness, payload: &[u8], options: HookOptions) -> Option<String> {
        let mut event = Event::parse_on(&self.machine, client, payload);
        if options.from_plugin && self.of_event(&event).has_working_hook(event.client) {
            return None;
        }
        if event.names_only_its_parent() {
            agents::join_main_session(self, &mut event);
        }
        // The first copy has the answer, unless its hook was installed with other options.
        if let Some(identity) = event.identity(payload, self.now_ms()) {
            let identity = format!("{identity} {} {}", options.observe, options.route);
            if agents::is_repeat(self, &event, identity) {
                return None;
            }
        }
        let mode = if options.observe { Mode::Observe } else { Mode::Enforce };
        let Reply { answer: verdict, notice } = session::verdict(self, &event, payload, mode);
        if let Some(notice) = notice {
            return event.render_notice(&notice);
        }
        if matches!(verdict, Answer::Deny(_)) {
            return event.render(&verdict);
        }
        // A hint is a convenience, so a fault in finding one must not reach the user.
        let track = AssertUnwindSafe(|| skills::track(self, &event, options.route));
        let mut hint = panic::catch_unwind(track).unwrap_or_default();
        if let Some(warning) = overflow::warning(self, &event) {
            match event.render_notice(&warning).filter(|_| verdict == Answer::Nothing) {
                Some(notice) => return Some(notice),
                None => hint = Some(format!("Tell the user this: {warning}")),
            }
        }
        event.render(&match (verdict, hint) {
            (Answer::Nothing, Some(hint)) => Answer::Context(hint),
            (Answer::Context(gate), Some(hint)) => Answer::Context(format!("{gate}\n\n{hint}")),
            (verdict, _) => verdict,
        })
    }

    /// Approves, once, the call whose denial gave `code`. It is refused in an agent's shell.
    pub fn approve_call(&self, code: &str) -> Result<Approval, Error> {
        match self.machine.session() {
            Some((client, _)) => Err(Error::OwnApproval(client)),
            None => Ok(enforce::approve(&self.user_dir()?, code, self.now_ms())?),
        }
    }
}
