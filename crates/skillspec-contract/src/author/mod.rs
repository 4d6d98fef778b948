//! Prose to a contract, and a contract to prose.
