//! Whether a skill may enter the library.
