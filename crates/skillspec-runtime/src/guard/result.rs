//! Whether a run of a check counts, and what it shows.

use skillspec_contract::boundary::{Call, Place, Policy, Reach};
use skillspec_contract::v2::{self, RequirementAdditions};
use skillspec_harness::hooks::Outcome;
use skillspec_parser::shell::Hidden;

use super::Sighting;
use crate::check::shortfall;

/// What one run of a check shows about a requirement. Reasons are worded to follow the command.
pub(crate) enum CheckResult {
    /// Nothing. There is a reason if the agent may think otherwise.
    Uncounted(Option<String>),
    /// That the requirement is met, or why it is not.
    Counted { code: i32, shortfall: Option<String> },
}

impl Sighting {
    /// Whether `line` comes to the part that is `tool` only after this check has passed.
    pub(crate) fn comes_before(
        self,
        line: &str,
        (tool, policy, place): (&str, &Policy, &Place),
    ) -> bool {
        let so_far = || {
            Reach::of(None, &[Call::Run(line.get(..self.end).unwrap_or(line).to_owned())], place)
        };
        self.is_whole
            && self.hidden.is_none()
            && !self.works_after
            && policy.part_that_is(tool, &so_far(), place).is_none()
    }

    /// `is_stale` says whether the line has changed a file that the check watches.
    pub(crate) fn result(
        self,
        demands: &RequirementAdditions,
        outcome: &Outcome,
        is_stale: impl Fn() -> bool,
    ) -> CheckResult {
        if !self.is_whole && !demands.fails {
            return CheckResult::Uncounted(None);
        }
        let why = match (self.hidden, outcome.exit()) {
            (Some(Hidden::Piped), _) => {
                "was piped, which hides its exit status. Run it without the pipe, or after `set -o pipefail;`"
            }
            (Some(Hidden::Background), _) => {
                "ran in the background, which hides its exit status. Run it without `&`"
            }
            (Some(Hidden::Overridden), _) => {
                "does not decide the exit status of that line. Run it as a call of its own"
            }
            (None, None) => {
                "has no known exit status. Run it in the foreground, with enough time to end"
            }
            (None, Some(code)) if code != 0 && !self.fails_alone && !demands.fails => {
                return CheckResult::Uncounted(None);
            }
            (None, Some(code)) if code != 0 && !self.fails_alone => {
                "may not be what failed in that line. Run it as a call of its own"
            }
            _ if self.works_after && is_stale() => {
                "may have run before that line changed files. Run it as a call of its own"
            }
            (None, Some(code)) => {
                let matches = |wanted: &String| {
                    v2::regex(wanted).is_ok_and(|regex| regex.is_match(&outcome.text()))
                };
                return match shortfall(demands, code, demands.output.as_ref().is_none_or(matches)) {
                    // Tests that pass before the failing one is written are no fault of the agent's.
                    why @ Some(_) if demands.fails => CheckResult::Uncounted(why),
                    shortfall => CheckResult::Counted { code, shortfall },
                };
            }
        };
        CheckResult::Uncounted(Some(why.to_owned()))
    }
}
