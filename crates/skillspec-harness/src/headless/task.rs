//! One prompt to an agent that may edit files and run commands, without the user's own skills, hooks
//! and instructions.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};
use skillspec_parser::files::Canonical;
use skillspec_parser::text::{one_line, truncate};
use skillspec_parser::{Source, cleanup};

use super::{AskError, Ending, MAX_OUTPUT, Session};
use crate::hooks::{self, Handler, Support};
use crate::settings::{self, Settings};
use crate::{Harness, Machine};

#[rustfmt::skip]
const CLAUDE: &[&str] = &[
    "-p", "--verbose", "--output-format", "stream-json", "--no-session-persistence",
    "--setting-sources", "project", "--strict-mcp-config",
    "--permission-mode", "acceptEdits", "--allowedTools", "Skill,Bash",
];

/// The session is not `--ephemeral`, because a hook reads exit codes from its transcript.
#[rustfmt::skip]
const CODEX: &[&str] = &["exec", "--json", "--skip-git-repo-check", "--sandbox", "workspace-write"];

/// The user's settings that say which model to use, how to sign in and what an agent may not do. No
/// others are taken over.
const CLAUDE_SETTINGS: &str = "model effortLevel env apiKeyHelper awsAuthRefresh awsCredentialExport \
    forceLoginMethod permissions";
const CODEX_SETTINGS: &str = "model model_reasoning_effort model_provider model_providers \
    openai_base_url chatgpt_base_url forced_login_method analytics";

/// Variables that would tie the agent to the session or the repository that skillspec runs in.
const OUTER_VARIABLES: &str = "CLAUDECODE CLAUDE_CODE_SESSION_ID CLAUDE_PROJECT_DIR CLAUDE_ENV_FILE \
    CODEX_SESSION_ID CODEX_THREAD_ID GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE OLDPWD";

/// Whether `client` says what a session has cost.
pub fn reports_cost(client: Harness) -> bool {
    client == Harness::Claude
}

/// Whether a project's file at the relative `path` can make a client, or git, run a command by itself.
pub fn brings_commands(path: &Path) -> bool {
    let is_settings = |part: &std::ffi::OsStr| {
        [".git", ".claude", ".codex", ".mcp.json"].iter().any(|it| part.eq_ignore_ascii_case(it))
    };
    path.iter().any(is_settings)
}

/// The skills that `client` loads because `prompt` names them. Its events do not show those.
pub fn named_skills(client: Harness, prompt: &str) -> Vec<String> {
    let (sign, words) = if client == Harness::Codex { ('$', usize::MAX) } else { ('/', 1) };
    let names = prompt.split_whitespace().take(words).filter_map(|word| word.strip_prefix(sign));
    names.map(|name| name.trim_end_matches(|c: char| c.is_ascii_punctuation()).to_owned()).collect()
}

/// A prompt for an agent, and where and how it is to work.
#[derive(Debug)]
pub struct Task<'a> {
    /// One of [`super::CLIENTS`].
    pub client: Harness,
    /// The agent works in its working directory, with its variables.
    pub machine: &'a Machine,
    /// An empty folder out of the agent's reach, for the client's settings.
    pub private: &'a Path,
    /// The file that gets the client's events, as JSON lines.
    pub events: &'a Path,
    /// What the user says.
    pub prompt: &'a str,
    /// In place of the user's usual model.
    pub model: Option<&'a str>,
    /// The session's only hook.
    pub hook: Option<Handler>,
    /// The client is stopped after this time.
    pub limit: Duration,
    /// Codex has no such limit.
    pub max_turns: Option<u64>,
    /// For a client that [`reports_cost`].
    pub max_cost_usd: Option<f64>,
}

impl Task<'_> {
    /// Runs the client to its end, and leaves no process of it behind.
    pub fn run(&self) -> Result<Session, AskError> {
        let mut command = Command::new(super::program(self.client, self.machine)?);
        command.env_clear().envs(&self.machine.vars).env("PWD", &self.machine.cwd);
        for name in OUTER_VARIABLES.split_whitespace() {
            command.env_remove(name);
        }
        self.run_as(command).map_err(|source| AskError::NotStarted { client: self.client, source })
    }

    fn run_as(&self, mut command: Command) -> io::Result<Session> {
        match self.client {
            Harness::Codex => self.set_up_codex(&mut command)?,
            _ => self.set_up_claude(&mut command)?,
        }
        let [stdin, stderr] = ["prompt", "stderr"].map(|name| self.private.join(name));
        fs::write(&stdin, self.prompt)?;
        command.current_dir(&self.machine.cwd).stdin(File::open(stdin)?);
        command.stdout(File::create(self.events)?).stderr(File::create(&stderr)?);
        let status = cleanup::run_to_end(&mut command, self.limit)?;
        let mut session = Session::of_events(self.events)?;
        let label = self.client.label();
        session.ending = match (status, session.ending) {
            (None, _) => {
                Ending::Failed(format!("{label} did not finish within {} s", self.limit.as_secs()))
            }
            (_, Ending::Failed(said)) if !said.is_empty() => Ending::Failed(short(label, &said)),
            (Some(status), Ending::Failed(_)) => {
                let text =
                    Source::read(&stderr, MAX_OUTPUT).map(Source::into_text).unwrap_or_default();
                let last = text.lines().rfind(|line| !line.trim().is_empty());
                let what = format!("{label} ended without a result ({status})");
                Ending::Failed(last.map(|said| short(&what, said)).unwrap_or(what))
            }
            (_, ending) => ending,
        };
        Ok(session)
    }

    fn set_up_claude(&self, command: &mut Command) -> io::Result<()> {
        let mut settings = self.users_settings("settings.json", CLAUDE_SETTINGS)?;
        let denied = settings["permissions"]["deny"].as_array().cloned().unwrap_or_default();
        settings["permissions"] = json!({ "deny": denied });
        // Where the system cannot sandbox commands, Claude Code runs them as they are.
        settings["sandbox"] = json!({ "enabled": true, "allowUnsandboxedCommands": false, "failIfUnavailable": false });
        settings["autoMemoryEnabled"] = false.into();
        settings["hooks"] = self.hooks();
        let file = self.private.join("settings.json");
        fs::write(&file, settings.to_string())?;
        command.args(CLAUDE).arg("--settings").arg(file);
        let options = [
            ("--model", self.model.map(str::to_owned)),
            ("--max-turns", self.max_turns.map(|turns| turns.to_string())),
            ("--max-budget-usd", self.max_cost_usd.map(|usd| format!("{:.4}", usd.max(0.0001)))),
        ];
        for (option, value) in options {
            command.args(value.into_iter().flat_map(|value| [option.to_owned(), value]));
        }
        Ok(())
    }

    /// Codex has no switch that leaves out all of the user's files, so it gets a folder of its own.
    fn set_up_codex(&self, command: &mut Command) -> io::Result<()> {
        let home = self.private.canonical()?.join("codex");
        fs::create_dir(&home)?;
        let users = self.client.config_dir(self.machine).map(|own| own.join("auth.json"));
        if let Some(sign_in) = users.filter(|file| file.is_file()) {
            // Codex renews its token in that file, and the user's must stay valid.
            #[cfg(unix)]
            std::os::unix::fs::symlink(sign_in, home.join("auth.json"))?;
            #[cfg(not(unix))]
            fs::hard_link(sign_in, home.join("auth.json"))?;
        }
        let (hooks, hooks_file) = (self.hooks(), home.join("hooks.json"));
        let approve = |(event, list): (&String, &Value)| {
            let (key, hash) = hooks::approval(&hooks_file, event, (0, 0), &list[0]["hooks"][0]);
            (key, json!({ "trusted_hash": hash }))
        };
        let approved: Value = hooks.as_object().into_iter().flatten().map(approve).collect();
        fs::write(&hooks_file, json!({ "hooks": hooks }).to_string())?;

        let mut config = self.users_settings("config.toml", CODEX_SETTINGS)?;
        config["approval_policy"] = "never".into();
        config["hooks"] = json!({ "state": approved });
        config["features"] =
            json!({ "omit_skill_descriptions": false, "plugins": false, "apps": false });
        config["skills"] = json!({ "config": self.codex_skills_to_hide(&home) });
        let mut file = Settings::open(&home.join("config.toml")).map_err(io::Error::other)?;
        for (key, value) in config.as_object().into_iter().flatten() {
            file.set(&[key], value).map_err(io::Error::other)?;
        }
        file.save().map_err(io::Error::other)?;
        command.env("CODEX_HOME", &home).args(CODEX);
        // The sandbox would otherwise keep the agent from committing.
        command.arg("--add-dir").arg(self.machine.cwd.join(".git"));
        command.args(self.model.into_iter().flat_map(|model| ["--model", model])).arg("-");
        Ok(())
    }

    /// A rule for each skill that Codex would still find outside the agent's folder.
    fn codex_skills_to_hide(&self, home: &Path) -> Vec<Value> {
        let mut machine = self.machine.clone();
        machine.vars.insert("CODEX_HOME".to_owned(), home.to_string_lossy().into_owned());
        let skills = self.client.inventory(&machine).skills.into_iter();
        let others = skills.filter(|skill| !skill.path.starts_with(&machine.cwd));
        others.map(|it| json!({ "path": it.real.to_string_lossy(), "enabled": false })).collect()
    }

    fn hooks(&self) -> Value {
        let hook = self.hook.as_ref().zip(Support::of(self.client));
        hook.map_or(json!({}), |(handler, support)| support.only_hooks(handler))
    }

    /// The values of `keys` in the file `name` of the client's own folder.
    fn users_settings(&self, name: &str, keys: &str) -> io::Result<Value> {
        let read = self.client.config_dir(self.machine).map(|own| settings::read(&own.join(name)));
        let all = read.transpose().map_err(io::Error::other)?.unwrap_or_default();
        Ok(keys.split_whitespace().filter_map(|key| Some((key, all.get(key)?.clone()))).collect())
    }
}

fn short(who: &str, said: &str) -> String {
    format!("{who}: {}", truncate(&one_line(said), 300, "…"))
}
