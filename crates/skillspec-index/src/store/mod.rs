//! An index on disk: a SQLite catalogue, and beside it a folder of tantivy segments.
//!
//! Neither is ever changed in place. An update builds a new catalogue in memory, with one more
//! segment for the skills that changed, and a rename makes it the current one.

mod catalogue;
mod disk;
mod document;
mod ids;
mod packed;
mod postings;
mod scan;
mod sketch;
mod update;
mod watch;

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;
use skillspec_harness::Machine;

pub(crate) use catalogue::SkillRow;
use catalogue::{Catalogue, Header};
pub(crate) use disk::{WhenLocked, prune_beside, recorded_roots, remove, set_aside};
pub(crate) use document::Field;
pub(crate) use postings::Postings;
pub use update::Changes;
pub(crate) use update::update;
pub(crate) use watch::{Check, Stamp};

use crate::Root;

/// One state of an index.
pub(crate) struct Snapshot {
    header: Header,
    pub(crate) catalogue: Catalogue,
    pub(crate) postings: Postings,
}

impl Snapshot {
    pub(crate) fn roots(&self) -> &[Root] {
        &self.header.roots
    }

    pub(crate) fn is_current(&self, machine: &Machine, check: Check) -> bool {
        self.postings.parts.iter().map(|part| &part.file).eq(&self.header.parts)
            && self.header.settings == update::settings_stamp(machine)
            && watch::holds(self.header.chunks, check, |tier, n| self.catalogue.watched(tier, n))
    }
}

/// A quick hash that is the same in every run of one build.
pub(crate) fn hash(value: &(impl Hash + ?Sized)) -> u64 {
    FxBuildHasher.hash_one(value)
}
