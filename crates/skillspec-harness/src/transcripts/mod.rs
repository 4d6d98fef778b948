//! Skill use in each client's transcripts.
