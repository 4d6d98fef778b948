//! Ledger rows that the agent spells out. Each method records all of its rows, or none.

use skillspec_runtime::{Outcome, Row};

use super::Progress;
use crate::Error;

impl Progress<'_> {
    /// Records `row`, and then the rows of the requirements that it meets.
    pub fn claim(self, row: Row, met: Vec<Row>) -> Result<Outcome, Error> {
        let mut step = self.begin()?;
        step.submit(row)?;
        for mut row in met {
            // Real contracts file after-success work under a phase that only some routes have.
            let plan = step.run().state().outline();
            let is_closing = plan.closing.iter().any(|need| row.subject() == Some(&need.id));
            row.phase.take_if(|id| is_closing && plan.phases.iter().all(|phase| phase.id != *id));
            step.submit(row)?;
        }
        Ok(step.commit(self.view)?)
    }

    /// Records `rows` in the order that the run needs them, whatever order they are in.
    pub fn claim_together(self, rows: Vec<Row>) -> Result<Outcome, Error> {
        let mut step = self.begin()?;
        step.submit_together(rows)?;
        Ok(step.commit(self.view)?)
    }

    /// Records `rows` in the order given. Each comes with its line in a file, for the error.
    pub fn claim_in_order(self, rows: Vec<(usize, Row)>) -> Result<Outcome, Error> {
        let mut step = self.begin()?;
        for (line, row) in rows {
            step.submit(row).map_err(|error| Error::Row { line, source: Box::new(error) })?;
        }
        Ok(step.commit(self.view)?)
    }
}
