//! Results go to stdout, and everything else to stderr. Colour shows only on a terminal.

use std::convert::Infallible;
use std::fmt::Display;
use std::io::{ErrorKind, IsTerminal, Write};
use std::path::Path;

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use heatgen_cloud::Session;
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

/// Asks until `read` takes the answer. None if that is empty, or there is no terminal to ask on.
pub(crate) fn ask<T, E: Display>(question: &str, read: impl Fn(&str) -> Result<T, E>) -> Option<T> {
    while std::io::stdin().is_terminal() {
        let _ = write!(anstream::stderr(), "\n{question} ");
        let line = std::io::stdin().lines().next()?.ok()?;
        match read(Some(line.trim()).filter(|it| !it.is_empty())?) {
            Ok(answer) => return Some(answer),
            Err(why) => note(why),
        }
    }
    None
}

/// `action` is such as "Update prod".
pub(crate) fn confirm(action: &str, session: &Session) -> bool {
    let is_yes = |it: &str| Ok::<_, Infallible>(["y", "yes"].contains(&&*it.to_lowercase()));
    ask(&format!("{action} ({})? [y/N]", session.place()), is_yes) == Some(true)
}

/// Asks, unless `--yes` has answered already.
pub(crate) fn agree(action: &str, session: &Session, yes: bool) -> Answer {
    if yes || !std::io::stdin().is_terminal() {
        note(format_args!("\nThis is {}.", session.place()));
    }
    let is_agreed = yes || confirm(action, session);
    if !is_agreed {
        note("Nothing was changed. To go on without being asked, pass `--yes`.");
    }
    is_agreed.into()
}

/// Whether it is a terminal, unless `NO_COLOR` or its kin say otherwise.
pub(crate) fn has_colour(stream: &impl RawStream) -> bool {
    AutoStream::choice(stream) != ColorChoice::Never
}
