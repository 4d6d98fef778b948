//! The benchmark reads the stop list through this file, which is no part of the crate.

#[path = "../../../skillspec-parser/src/text/stop.rs"]
mod list;

pub use list::is_stop_word;
