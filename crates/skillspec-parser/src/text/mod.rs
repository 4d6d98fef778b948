//! Text helpers that the other crates share.

mod format;
mod quote;
mod shorten;

pub use format::{and_more, count, join, list_and_more, list_with_ellipsis, number, series};
pub use quote::shell_quote;
pub use shorten::{one_line, truncate, truncate_words};
