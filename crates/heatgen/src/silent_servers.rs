//! Reads the consoles of the servers that Heat waits for, and tells it what they cannot.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use heatgen_cloud::Session;
use heatgen_fleet::failures::CONSOLE_LINES;
use heatgen_fleet::silence::{LastWord, last_word};
use heatgen_fleet::{Halt, LiveResource, LiveResources};
use heatgen_yaml::Diagnostic;

/// No server is done sooner.
const SHORTEST_BOOT: Duration = Duration::from_secs(15);

#[derive(Clone, Copy)]
struct Waiting {
    since: Instant,
    last_read: Instant,
}

/// By their ids.
#[derive(Default)]
pub(crate) struct SilentServers(BTreeMap<String, Waiting>);

impl SilentServers {
    /// One at each call, so that a large stack does not flood Nova.
    pub(crate) fn speak_for(
        &mut self,
        session: &Session,
        resources: &LiveResources,
        limit: Duration,
    ) -> Result<(), Halt> {
        let now = Instant::now();
        let awaited = |(path, server): (_, &LiveResource)| {
            let (awaited, id) = (resources.awaited_signal(path)?, server.id()?.to_owned());
            let waiting =
                self.0.entry(id.clone()).or_insert(Waiting { since: now, last_read: now });
            Some((awaited, id, *waiting)).filter(|_| now - waiting.since >= SHORTEST_BOOT)
        };
        let next = resources.servers().filter_map(awaited).min_by_key(|it| it.2.last_read);
        let Some((awaited, id, Waiting { since, .. })) = next else { return Ok(()) };
        self.0.insert(id.clone(), Waiting { since, last_read: now });
        let late = format!("it was silent for the {} s of `boot.timeout`", limit.as_secs());
        let word = last_word(&session.console(&id, CONSOLE_LINES).unwrap_or_default());
        // Its own signal may have come meanwhile, so a refusal does not count.
        let _ = match word.or((now - since >= limit).then_some(LastWord::Failed(late))) {
            Some(LastWord::Failed(reason)) => session.signal_failure(awaited, &reason),
            Some(LastWord::Unheard) if awaited.is_deployment() => session.relay_success(awaited),
            Some(LastWord::Unheard) => {
                let error = Diagnostic::error("a server has booted, and Heat fails on its signal")
                    .help("an older Heat does, once a second member has updated the stack")
                    .help("take that server out with `removed`, or make a stack with `wait_for_replacements`");
                return Err(Halt::Refused(error));
            }
            None => Ok(()),
        };
        Ok(())
    }
}
