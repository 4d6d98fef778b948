//! Receipts: a finished run as one file that a reviewer, or CI, can check against a commit.

use std::path::Path;

use skillspec_align::{Against, Report, align};
use skillspec_contract::Contract;
use skillspec_runtime::Record;
use skillspec_runtime::receipt::Receipt;

use crate::{Error, Workspace};

impl Workspace {
    /// Packs the finished run in the directory `run`, whatever its verdict. Serialise the receipt
    /// as JSON to keep it.
    pub fn export_receipt(&self, run: &Path) -> Result<Receipt, Error> {
        let (dir, context) = (self.absolute(run), self.run_context());
        skillspec_runtime::catch_up(&dir, &context)?;
        let record = Record::read(&dir, None, &context)?;
        let status = align(&record, Against::Snapshot, false)?.status;
        Ok(Receipt::of(&record, &status.to_string())?)
    }

    /// Grades the receipt in `file` again, and checks that the commit `revision` of this repository
    /// holds the files that its run ended on. With a `contract`, the run must have followed that
    /// contract's plan. With `strict`, what is only claimed counts as unproven.
    pub fn verify_receipt(
        &self,
        file: &Path,
        revision: &str,
        contract: Option<&Contract>,
        strict: bool,
    ) -> Result<Report, Error> {
        let receipt = Receipt::read(&self.absolute(file))?;
        let against = contract.map_or(Against::Snapshot, Against::Given);
        Ok(skillspec_align::receipt::verify(
            &receipt,
            &self.machine.cwd,
            revision,
            against,
            strict,
        )?)
    }
}
