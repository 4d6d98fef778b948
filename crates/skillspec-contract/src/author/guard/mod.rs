//! A guard contract beside its prose: what it enforces, and the rules that a model adds to it.
//!
//! `brief` writes the task for a model, and `review` checks its answer. Nothing here calls one.

mod answer;
mod brief;
mod enforced;
mod example;
mod proposed;
mod quoting;
mod review;
#[cfg(test)]
mod tests;

pub use self::answer::{MAX_ANSWER_BYTES, UnreadableAnswer};
pub use self::brief::brief;
pub use self::enforced::{Enforced, Enforcement, Unenforced, enforced, unenforced};
pub use self::review::{Refusal, Review, review};
use super::draft::{PHASE, ROUTE};
use crate::Spec;

/// Whether drafted rules have a place in `spec`: it has the route and the phase of a draft.
pub fn takes_drafted_rules(spec: &Spec) -> bool {
    let route = spec.routes.iter().find(|route| route.id.as_str() == ROUTE);
    route.is_some_and(|route| route.phases().iter().any(|phase| phase.id.as_str() == PHASE))
}
