//! What the console says of a server that cannot report to Heat.

use crate::words::one_line;

const FAILURE: &str = "heatgen: FAILURE: ";
const PAUSE: &str = "heatgen: trying post_signal again";
/// The boot script tries its signal eight times.
const LAST_PAUSE: usize = 7;

/// What curl, apt or cloud-init print, and what that means.
const CAUSES: [(&[&str], &str); 4] = [
    (
        &["Could not resolve", "Temporary failure resolving", "failure in name resolution"],
        "it has no DNS that knows the name: set `networks.control.dns`",
    ),
    (&["SSL certificate problem"], "it does not trust a certificate: set `ca_certificates`"),
    (
        &["Failed to connect to", "Couldn't connect to server"],
        "it cannot reach an address: Heat must give servers URLs that they have a route to",
    ),
    (&["DataSourceNone"], "it finds no metadata service: set `config_drive: true`"),
];

/// What a server would have Heat know.
#[derive(Debug, PartialEq, Eq)]
pub enum LastWord {
    Failed(String),
    /// It has booted well, and Heat fails on its signal. Once a second member has updated a stack, an
    /// older Heat has no stored login for the nested stacks that were there, and needs one for that.
    Unheard,
}

/// None while it may still report by itself.
pub fn last_word(console: &str) -> Option<LastWord> {
    if let Some((_, failure)) = console.lines().find_map(|line| line.split_once(FAILURE)) {
        return Some(LastWord::Failed(one_line(failure)));
    }
    let mut pairs = console.lines().zip(console.lines().skip(1));
    if pairs.any(|(one, next)| one.contains("returned error: 500") && next.contains(PAUSE)) {
        return Some(LastWord::Unheard);
    }
    let has_given_up = console.matches(PAUSE).count() >= LAST_PAUSE;
    has_given_up.then(|| LastWord::Failed("its signal does not reach Heat".to_owned()))
}

/// The likely cause, with the last line that shows it.
pub(crate) fn cause(console: &str) -> Option<String> {
    console.lines().rev().find_map(|line| {
        let (_, cause) =
            CAUSES.iter().find(|(signs, _)| signs.iter().any(|it| line.contains(it)))?;
        Some(format!("{cause}\n{}", one_line(line)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_console_tells_that_and_why_a_server_is_silent() {
        let trying = "curl: (7) Failed to connect to keystone.internal port 5000\n\
                      [9.1] heatgen: trying post_signal again in 1s\n";
        assert_eq!(last_word(&trying.repeat(6)), None);
        assert_eq!(
            last_word(&trying.repeat(7)),
            Some(LastWord::Failed("its signal does not reach Heat".into()))
        );
        let refused = trying.replace("(7) Failed to connect", "(22) The URL returned error: 500");
        assert_eq!(last_word(&refused), Some(LastWord::Unheard));
        assert!(cause(trying).unwrap().starts_with("it cannot reach an address"));
        let failed =
            "W: Temporary failure resolving 'a'\n[9] heatgen: FAILURE: step packages: no\n";
        assert_eq!(last_word(failed), Some(LastWord::Failed("step packages: no".into())));
        assert!(cause(failed).unwrap().starts_with("it has no DNS"));
    }
}
