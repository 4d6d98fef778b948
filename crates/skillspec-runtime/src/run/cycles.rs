//! Plans that repeat: when a cycle is whole, and which change begins the next.

use skillspec_contract::boundary::Policy;

use super::Run;
use crate::{Error, State, Test, tree};

impl State {
    /// If the plan repeats and the run has reached its last phase, the globs of the first phase's
    /// `changed` needs.
    pub(crate) fn cycle_globs(&self) -> Vec<&str> {
        let is_late = self.setup().additions.repeat && self.gate() + 1 >= self.standings().len();
        let first = self.outline().needs(0).iter().filter(|_| is_late);
        let globs = first.filter_map(|need| match &need.test {
            Test::Changed(glob) => Some(glob.as_str()),
            _ => None,
        });
        globs.collect()
    }
}

impl Run {
    /// The policy of the first phase, which holds for the change that begins a cycle.
    pub(crate) fn first_policy(&self) -> Result<Policy, Error> {
        Ok(self.brief()?.policy(self.state.outline().phase_id(0)))
    }

    /// Whether a change to `paths`, from the project root, would begin the next cycle.
    pub(crate) fn begins_cycle(&self, paths: &[String]) -> bool {
        let (state, root) = (&self.state, self.latest_root());
        let open = state.phase().into_iter().flat_map(|_| state.unmet(state.gate()));
        let mut open =
            open.filter(|slot| !state.is_guard() || state.hook_can_see(state.need(*slot)));
        state.cycle_globs().iter().any(|glob| tree::matching(glob, paths).next().is_some())
            && open.all(|slot| self.evidence_on_disk(&root, slot).is_some())
    }
}
