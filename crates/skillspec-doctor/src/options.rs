//! What to audit, and how.

use std::str::FromStr;

use skillspec_harness::Harness;

use crate::{Baseline, Rule, Settings};

/// How an audit runs. The default reports every rule for every client.
#[derive(Debug, Default)]
pub struct Options {
    /// The `[doctor]` table of `skillspec.toml`.
    pub settings: Settings,
    /// Judge loading for this client alone. It overrides the settings.
    pub harness: Option<Harness>,
    /// Treat every root as [`Root::foreign`](crate::Root::foreign), and follow no link out of it.
    pub confine: bool,
    /// Known findings, which are left out of the report.
    pub baseline: Option<Baseline>,
    /// If set, only this part of the skills is reported on.
    pub shard: Option<Shard>,
    /// If there are any, only these rules' findings are reported and scored.
    pub only: Vec<&'static Rule>,
}

/// One of several disjoint parts of an audit, written `I/N` with `I` from 1. A skill's part depends
/// only on its path, so adding skills never moves another to a different part.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shard {
    index: u64,
    count: u64,
}

impl Shard {
    pub(crate) fn holds(self, path: &str) -> bool {
        // This is FNV-1a. Its low bits are weak, so higher ones are mixed in.
        let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        let hash = path.bytes().fold(0xcbf2_9ce4_8422_2325, step);
        (hash ^ (hash >> 29)) % self.count + 1 == self.index
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.split_once('/').and_then(|(i, n)| i.parse().ok().zip(n.parse().ok()));
        match numbers {
            Some((index, count)) if (1..=count).contains(&index) => Ok(Self { index, count }),
            _ => Err("expected I/N with I from 1 to N, such as 2/8"),
        }
    }
}
