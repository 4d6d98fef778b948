//! `library usage`.

pub(crate) fn schemas() -> Vec<crate::schema::Format> {
    Vec::new()
}
