//! Shell lines as the commands that they run.
