//! Running other programs, and saying how far a chore has come.

use std::fmt::Display;
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

/// Tells the person who waits what happens next.
pub fn progress(message: impl Display) {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    eprintln!("[{:3}s] {message}", START.elapsed().as_secs());
}

/// Ways to run a [`Command`] whose errors name the command.
pub trait Run {
    /// Runs it on our terminal, and fails unless it succeeds.
    fn run(&mut self) -> Result<()>;

    /// Like [`Run::run`], but returns its standard output.
    fn read(&mut self) -> Result<String>;

    /// Runs it in silence, for a command that answers a question by its exit status.
    fn succeeds(&mut self) -> bool;
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        self.stdout(Stdio::inherit()).read().map(drop)
    }

    fn read(&mut self) -> Result<String> {
        let line = command_line(self);
        let output = self
            .stderr(Stdio::inherit())
            .output()
            .with_context(|| format!("cannot run `{line}`"))?;
        ensure!(output.status.success(), "`{line}` failed ({})", output.status);
        String::from_utf8(output.stdout).with_context(|| format!("`{line}` did not print text"))
    }

    fn succeeds(&mut self) -> bool {
        self.output().is_ok_and(|output| output.status.success())
    }
}

fn command_line(command: &Command) -> String {
    const SHOWN: usize = 8;
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    let mut words: Vec<_> = words.map(|word| word.to_string_lossy()).collect();
    if words.len() > SHOWN {
        words.splice(SHOWN.., ["...".into()]);
    }
    words.join(" ")
}
