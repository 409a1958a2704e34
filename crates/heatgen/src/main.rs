//! The command line, and all file access.

fn main() {}
