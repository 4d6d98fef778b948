//! The parts of the command line that depend on no command.

pub(crate) mod replaced;
pub(crate) mod values;
