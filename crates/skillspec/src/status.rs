//! How a command ends. Only `main` turns this into an exit code.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Status {
    Done = 0,
    /// The thing checked failed.
    Failed = 1,
    CouldNotRun = 2,
    Unproven = 3,
}

impl Status {
    pub(crate) fn passed_if(passed: bool) -> Self {
        if passed { Self::Done } else { Self::Failed }
    }
}
