//! Text helpers that the other crates share.

mod description;
mod format;
mod lexicon;
mod sentences;
mod shell;
mod shorten;
mod spelling;
mod stop;
mod terms;
mod unspaced;
mod words;

pub use description::{FILLER, disclaimer_start, without_disclaimer};
pub use format::{and_more, count, join, list_and_more, list_with_ellipsis, number, series};
pub use lexicon::{Lexicon, TermVector};
pub use sentences::sentences;
pub use shell::{SHELL_LANGUAGES, shell_quote, typed_commands};
pub use shorten::{one_line, truncate, truncate_words};
pub use stop::is_stop_word;
pub use terms::{Analyzer, fold};
pub use unspaced::is_unspaced;
pub use words::{WordSet, words};
