//! A command-line target as a folder on disk.
