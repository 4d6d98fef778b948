//! `library usage`, and the recording of use for the other commands.

mod record;

pub(crate) use record::{history, record_run};

pub(crate) fn schemas() -> Vec<crate::schema::Format> {
    Vec::new()
}
