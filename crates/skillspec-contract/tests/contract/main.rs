//! The contract library, through its public interface.

mod real;
