//! The verdict on one tool call.
