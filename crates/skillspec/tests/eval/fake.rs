//! A sandbox whose `claude` is a shell script.

use serde_json::{Value, json};
use xtask::{Output, Sandbox, sandbox};

pub(crate) const RULES: &str = "Never run `git stash`.";

pub(crate) struct Fake(pub(crate) Sandbox);

impl Fake {
    /// `agent` is the script of what the agent does in each run.
    pub(crate) fn new(agent: &str) -> Self {
        let sandbox = sandbox!();
        sandbox.write("~/bin/claude", include_str!("claude.sh")).write("~/agent.sh", agent);
        sandbox.shell("chmod +x ~/bin/claude; touch ~/started ~/told").ok();
        Self(sandbox)
    }

    /// With the skill `tidy`, which has one case with these further fields.
    pub(crate) fn tidy(agent: &str, body: &str, mut case: Value) -> Self {
        let fake = Self::new(agent);
        (case["id"], case["prompt"]) = (json!(1), json!("tidy the code"));
        crate::skill(&fake.0, "tidy", "Tidy the code.", body, &json!([case]));
        fake
    }

    pub(crate) fn line(args: &str) -> String {
        format!("export PATH=~/bin:\"$PATH\"; exec skillspec eval --with claude {args}")
    }

    pub(crate) fn eval(&self, args: &str) -> Output {
        self.0.shell(&Self::line(args))
    }

    /// The JSON report of a call that exits with `code`. It must match its schema.
    #[track_caller]
    pub(crate) fn report(&self, args: &str, code: i32) -> Value {
        let report = self.eval(&format!("{args} --json")).exits(code).json();
        jsonschema::validate(&self.0.run(["schema", "skillspec.eval/v1"]).ok().json(), &report)
            .unwrap();
        report
    }

    /// How often an agent was started.
    pub(crate) fn started(&self) -> usize {
        self.0.read("~/started").lines().count()
    }
}
