//! The skill catalogue, usage store and prompt router.

mod error;
mod places;
pub mod text;
pub mod usage;

pub use error::Error;
pub use places::Places;
