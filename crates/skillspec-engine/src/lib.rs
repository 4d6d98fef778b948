//! Every job of `skillspec`, for programs that embed it. The command line is a thin layer over
//! this crate.
//!
//! A [`Workspace`] is a working directory, a home folder and their settings. It has one method
//! for each job:
//!
//! | job | method |
//! |---|---|
//! | audit skills | [`Workspace::audit`] |
//! | run every offline check of a repository | [`Workspace::check`] |
//! | enforce the rules of `AGENTS.md` and of skills | [`Workspace::guard`] |
//! | answer a client's hook event | [`Workspace::hook`] |
//! | open a guided run, and advance it | [`Workspace::start_run`], [`Workspace::progress`] |
//! | hold a finished run against a commit | [`Workspace::export_receipt`], [`Workspace::verify_receipt`] |
//! | grade past sessions from their transcripts | [`Workspace::review`] |
//! | measure whether a skill is found, and whether it helps | [`Workspace::eval`] |
//! | find the skill for a prompt | [`Workspace::route`] |
//! | give a skill to an agent | [`Workspace::load`] |
//! | fit the installed skills into a listing | [`Workspace::compile_library`] |
//! | judge a skill before it is installed | [`Workspace::admit`] |
//! | install skills and pin them, for a team | [`Workspace::add`], [`Workspace::update`], [`Workspace::sync`], [`Workspace::remove`], [`Workspace::list`] |
//! | copy a skill to a client | [`Workspace::install`] |
//! | see which skills are used | [`Workspace::usage`] |
//! | see what a project has set up, and take it all off again | [`Workspace::survey`], [`Workspace::uninstall`] |
//!
//! Drafting and compiling a contract need no workspace, and are in [`author`].
//!
//! Nothing here prints, reads the process's variables or handles signals. A job that takes
//! options takes a struct of them: start from its `default()`, and set the fields that you need.
//! `cargo run -p skillspec-engine --example find_skill` is a whole program.

#![warn(missing_docs)]

pub mod admit;
pub mod audit;
pub mod author;
pub mod check;
mod error;
#[doc(hidden)]
pub mod escape;
pub mod eval;
pub mod guard;
pub mod hook;
pub mod index;
pub mod install;
pub mod library;
pub mod load;
mod locate;
pub mod packages;
pub mod review;
pub mod run;
mod session;
mod settings;
pub mod survey;
pub mod uninstall;
pub mod usage;
mod workspace;

pub use error::Error;
pub use skillspec_harness::{Harness, Machine, Scope};
pub use workspace::{Tick, Workspace};
