//! The binary, run as its users run it. One test program, so that it is linked once.

#![allow(clippy::unwrap_used, reason = "a test's helpers may fail as the test does")]

mod check;
mod diff;
mod golden;
mod import;
mod manual;
mod project;
mod render;
mod show;
mod starter;
mod support;
mod updates;
