//! Each client's hook protocol.
