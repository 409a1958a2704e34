//! The binary, run as its users run it. One test program, so that it is linked once.

#![allow(clippy::unwrap_used, reason = "a test's helpers may fail as the test does")]

mod access;
mod any_tree;
mod baseline;
mod boot_steps;
mod bundle;
mod cases;
mod check;
mod checkout;
mod closed;
mod cloud;
#[cfg(unix)]
mod confinement;
mod copies;
mod day_two;
mod diff;
mod diff_sides;
#[cfg(unix)]
mod faults;
mod golden;
mod import;
#[cfg(target_os = "linux")]
mod limits;
mod lsp;
mod manual;
mod modules;
mod project;
mod render;
mod rolls;
mod show;
mod starter;
mod structure;
mod support;
#[cfg(target_os = "linux")]
mod terminal;
mod trees;
mod updates;
