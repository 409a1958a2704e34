//! Results go to stdout, and everything else to stderr. Colour shows only on a terminal.

use std::fmt::Display;
use std::io::{ErrorKind, IsTerminal, Write};
use std::path::Path;

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use heatgen_model::Problems;
use heatgen_yaml::Diagnostic;
use similar::TextDiff;

use crate::failure::{Answer, Failure};

const MOST_MESSAGES: usize = 100;

/// Writes a result as it is. A reader that has had enough is no error.
pub(crate) fn print(result: impl Display) -> Result<(), Failure> {
    let mut stdout = std::io::stdout().lock();
    match stdout.write_all(result.to_string().as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Failure::io("write to", Path::new("stdout"), &error))
        }
        _ => Ok(()),
    }
}

/// As a unified diff. A side is `None` if the file does not exist there.
pub(crate) fn print_difference(
    path: &str,
    old: Option<&str>,
    new: Option<&str>,
) -> Result<(), Failure> {
    let label = |side: Option<&str>| side.map_or("/dev/null", |_| path);
    let diff = TextDiff::from_lines(old.unwrap_or_default(), new.unwrap_or_default());
    print(diff.unified_diff().header(label(old), label(new)))
}

/// Writes a line of progress.
pub(crate) fn note(line: impl Display) {
    // If stderr is gone, there is nowhere left to say so.
    let _ = writeln!(anstream::stderr(), "{line}");
}

pub(crate) fn report(diagnostics: &[Diagnostic]) {
    let colour = has_colour(&std::io::stderr());
    for diagnostic in diagnostics.iter().take(MOST_MESSAGES) {
        note(format_args!("{}\n", diagnostic.render(colour)));
    }
    if diagnostics.len() > MOST_MESSAGES {
        note(format_args!("... and {} more", diagnostics.len() - MOST_MESSAGES));
    }
}

/// Fails if there are errors. Otherwise prints the warnings, and gives `result`.
pub(crate) fn conclude<T>(problems: Problems, result: Option<T>) -> Result<T, Failure> {
    let result = result.filter(|_| problems.errors() == 0);
    let diagnostics = problems.into_sorted();
    let Some(result) = result else { return Err(Failure(diagnostics)) };
    report(&diagnostics);
    Ok(result)
}

/// Says why the answer is no.
pub(crate) fn refuse(why: Diagnostic) -> Answer {
    report(&[why]);
    Answer::No
}

/// With no terminal to ask on, the answer is no.
pub(crate) fn confirm(question: &str) -> bool {
    if !std::io::stdin().is_terminal() {
        return false;
    }
    let _ = write!(anstream::stderr(), "\n{question} [y/N] ");
    let answer = std::io::stdin().lines().next().and_then(Result::ok).unwrap_or_default();
    ["y", "yes"].contains(&answer.trim().to_lowercase().as_str())
}

/// Asks, unless `--yes` has answered already.
pub(crate) fn agree(question: &str, yes: bool) -> Answer {
    let is_agreed = yes || confirm(question);
    if !is_agreed {
        note("Nothing was changed. To go on without being asked, pass `--yes`.");
    }
    is_agreed.into()
}

/// Whether it is a terminal, unless `NO_COLOR` or its kin say otherwise.
pub(crate) fn has_colour(stream: &impl RawStream) -> bool {
    AutoStream::choice(stream) != ColorChoice::Never
}
