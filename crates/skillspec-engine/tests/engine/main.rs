//! Each job, through the API that an embedder has.

mod library;
#[cfg(unix)]
mod random_agents;
#[cfg(unix)]
mod random_guarded_agents;
mod runs;
mod sample;
mod skills;
