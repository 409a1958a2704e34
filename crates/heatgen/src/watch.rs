//! Follows a stack until it is done, and shows how its nodes are getting on.

use std::time::{Duration, Instant};

use heatgen_cloud::{LiveStack, Session};
use heatgen_fleet::{Halt, Phase, overview};
use heatgen_hot::ResourcePath;
use heatgen_yaml::Diagnostic;
use indicatif::{ProgressBar, ProgressStyle};

use crate::console;
use crate::silent_servers::SilentServers;

/// So that a silent server is failed, with its cause, before the stack is given up on.
const GRACE: Duration = Duration::from_secs(60);

/// Gives the stack as it ended, unless it is gone. `coming` are servers that Heat may not list yet.
/// A server may boot for as long as `patience`, and it gives up once nothing has happened for longer.
pub(crate) fn until_done(
    session: &Session,
    stack: &LiveStack,
    coming: &[ResourcePath],
    patience: Duration,
) -> Result<Option<LiveStack>, Halt> {
    until_done_with(session, stack, coming, patience, &|_| ())
}

/// The same, with something to do at each look.
pub(crate) fn until_done_with(
    session: &Session,
    stack: &LiveStack,
    coming: &[ResourcePath],
    patience: Duration,
    meanwhile: &dyn Fn(&LiveStack),
) -> Result<Option<LiveStack>, Halt> {
    session.be_patient();
    let name = stack.name.clone();
    // Only the first call sets it, and it holds for the later ones.
    let _ = ctrlc::set_handler(move || {
        console::note(format_args!(
            "\nheatgen has stopped, but Heat has not: what it has begun on {name} goes on.\n\
             Run the same command to go on; but after `replace`, run `deploy`."
        ));
        std::process::exit(130);
    });
    let (mut board, mut next_listing) = (Board::new(), Instant::now());
    let (mut statuses, mut moved) = (Vec::new(), Instant::now());
    let mut silent = SilentServers::default();
    loop {
        std::thread::sleep(Duration::from_secs(1));
        let start = Instant::now();
        let Some(now) = session.refreshed(stack)? else { return Ok(None) };
        // A deleted stack is listed for a moment longer.
        let is_going = now.status.action() == "DELETE" && now.status.phase() == Phase::Complete;
        let is_done = now.status.phase() != Phase::InProgress && !is_going;
        if start < next_listing && !is_done {
            continue;
        }
        let resources = session.resources(&now)?;
        board.show(&now, overview::progress(&resources, coming));
        if is_done {
            return Ok(Some(now));
        }
        meanwhile(&now);
        if patience < Duration::MAX {
            silent.speak_for(session, &resources, patience)?;
        }
        let latest = Vec::from_iter(resources.values().map(|it| it.status.clone()));
        if latest != statuses {
            (statuses, moved) = (latest, Instant::now());
        } else if moved.elapsed() > patience.saturating_add(GRACE) {
            let title = format!("{} has not moved for {} s", now.name, patience.as_secs());
            let way_out = "to give up what Heat waits for, and go on, run `deploy --take-over`";
            return Err(Halt::Refused(Diagnostic::error(title).help(way_out)));
        }
        // A stack's resources are dear to list, and Heat has better things to do.
        let pause = (10 * start.elapsed()).clamp(Duration::from_secs(4), Duration::from_secs(20));
        next_listing = Instant::now() + pause;
    }
}

/// On a terminal the lines are drawn in place. Elsewhere each is printed when it changes.
struct Board {
    bar: Option<ProgressBar>,
    start: Instant,
    shown: Vec<String>,
}

impl Board {
    fn new() -> Self {
        let bar = Some(ProgressBar::new_spinner()).filter(|it| !it.is_hidden());
        if let (Some(bar), Ok(style)) =
            (&bar, ProgressStyle::with_template("{elapsed_precise} {msg}"))
        {
            bar.set_style(style);
            bar.enable_steady_tick(Duration::from_millis(500));
        }
        Self { bar, start: Instant::now(), shown: Vec::new() }
    }

    fn show(&mut self, stack: &LiveStack, mut lines: Vec<String>) {
        lines.insert(0, format!("{}: {}", stack.name, stack.status));
        if let Some(bar) = &self.bar {
            return bar.set_message(lines.join("\n  "));
        }
        let seconds = self.start.elapsed().as_secs();
        for line in lines.iter().filter(|it| !self.shown.contains(it)) {
            console::note(format_args!("[{:>3}:{:02}] {line}", seconds / 60, seconds % 60));
        }
        self.shown = lines;
    }
}

impl Drop for Board {
    fn drop(&mut self) {
        if let Some(bar) = &self.bar {
            bar.finish();
            console::note("");
        }
    }
}
