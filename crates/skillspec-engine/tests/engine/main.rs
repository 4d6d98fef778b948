//! Each job, through the API that an embedder has.

mod library;
mod runs;
mod sample;
mod skills;
