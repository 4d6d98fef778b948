//! Grades a receipt again, and holds it against a commit.

use std::path::Path;

use skillspec_parser::text::list_and_more;
use skillspec_runtime::receipt::{Comparison, Receipt, ReceiptError};

use crate::files::NAMED;
use crate::{Against, Check, Report, Status};

/// The verdict on the run in `receipt`, with two more checks: that it was no worse where the run
/// was made, and that `revision` holds the files that the run ended on. `within` is any folder of
/// the repository.
pub fn verify(
    receipt: &Receipt,
    within: &Path,
    revision: &str,
    against: Against<'_>,
    strict: bool,
) -> Result<Report, ReceiptError> {
    let unpacked = receipt.unpack()?;
    let Comparison { commit, same, differing, .. } =
        receipt.compare(&unpacked, within, revision)?;
    let files = match (same, differing.as_slice()) {
        (true, _) => format!("{commit:.12} holds the files that the run ended on"),
        (false, []) => format!("{commit:.12} does not hold the files that the run ended on"),
        (false, paths) => format!(
            "{commit:.12} differs from the files that the run ended on, in {}",
            list_and_more(paths, NAMED)
        ),
    };
    let exported = match receipt.status() {
        "pass" => Status::Pass,
        "unproven" => Status::Unproven,
        _ => Status::Fail,
    };
    let checks = vec![
        Check::new("commit_files", if same { Status::Pass } else { Status::Fail }, files),
        Check::new(
            "exported_verdict",
            exported,
            format!("the verdict was `{exported}` when the receipt was made"),
        ),
    ];
    let mut report = crate::grade(&unpacked.record, against, strict, checks)?;
    // These would name a temporary folder.
    (report.decision_trace, report.execution_traces) = (String::new(), Vec::new());
    Ok(report)
}
