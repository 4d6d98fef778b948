//! The record of use, by skill.

use std::collections::BTreeMap;
use std::path::PathBuf;

use rusqlite::{Row, params};
use skillspec_parser::files::slashed;

use super::Usage;
use crate::Error;
use crate::error::Stored;

/// Which events to count. The default counts them all.
#[derive(Debug, Clone, Default)]
pub struct Filter {
    /// Only use in this folder or below it.
    pub project: Option<PathBuf>,
    /// Only use at or after this time, in Unix seconds.
    pub since: Option<i64>,
}

/// The totals of one skill's events.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct SkillUse {
    /// The name under which the client lists it.
    pub skill: String,
    /// When it was used, in Unix seconds, oldest first.
    pub uses: Vec<i64>,
    /// When the router named it and it was not loaded.
    pub misses: Vec<i64>,
    /// How often the router named it, misses included.
    pub suggested: usize,
    /// Uses by model, where the model is known.
    pub models: BTreeMap<String, usize>,
    /// The latest domain that was recorded for it.
    pub domain: Option<String>,
    /// The number of runs of its contract that passed.
    pub passed: usize,
    /// The number of runs that failed.
    pub failed: usize,
    /// The number of runs that ended without enough evidence.
    pub unproven: usize,
}

/// Selects the events, and for each whether it was followed. A suggestion is followed if the skill
/// is loaded in the same session or, where either has no session id, in the same project within an
/// hour.
const EVENTS: &str = "
    SELECT skill, kind = 'loaded', at, model, domain, passed, failed, unproven,
        kind = 'loaded'
        OR EXISTS (SELECT 1 FROM events used
            WHERE used.skill = e.skill AND used.kind = 'loaded' AND used.session = e.session)
        OR EXISTS (SELECT 1 FROM events used
            WHERE used.skill = e.skill AND used.kind = 'loaded'
            AND (used.session IS NULL OR e.session IS NULL) AND used.project = e.project AND used.at BETWEEN e.at AND e.at + 3600)
    FROM events e
    WHERE (?1 IS NULL OR substr(project || '/', 1, length(?1)) = ?1) AND (?2 IS NULL OR at >= ?2)
    ORDER BY at";

impl Usage {
    /// Every skill with an event that passes `filter`, by name.
    pub fn skills(&self, filter: &Filter) -> Result<Vec<SkillUse>, Error> {
        let project = filter.project.as_deref().map(slashed);
        let prefix = project.map(|folder| format!("{}/", folder.trim_end_matches('/')));
        let mut select = self.db.prepare(EVENTS).stored()?;
        let mut rows = select.query(params![prefix, filter.since]).stored()?;
        let mut skills = BTreeMap::<String, SkillUse>::new();
        while let Some(row) = rows.next().stored()? {
            add(skills.entry(row.get(0).stored()?).or_default(), row).stored()?;
        }
        Ok(skills.into_iter().map(|(skill, used)| SkillUse { skill, ..used }).collect())
    }
}

fn add(used: &mut SkillUse, row: &Row<'_>) -> rusqlite::Result<()> {
    let (loaded, at, followed): (bool, i64, bool) = (row.get(1)?, row.get(2)?, row.get(8)?);
    if let Some(domain) = row.get(4)? {
        used.domain = Some(domain);
    }
    if !loaded {
        used.suggested += 1;
        used.misses.extend((!followed).then_some(at));
        return Ok(());
    }
    used.uses.push(at);
    if let Some(model) = row.get(3)? {
        *used.models.entry(model).or_default() += 1;
    }
    used.passed += row.get::<_, u32>(5)? as usize;
    used.failed += row.get::<_, u32>(6)? as usize;
    used.unproven += row.get::<_, u32>(7)? as usize;
    Ok(())
}
