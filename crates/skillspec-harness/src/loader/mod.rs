//! Each client's form of a compiled skill.
