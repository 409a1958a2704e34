//! What the console says of a server that cannot report to Heat.

use crate::words::one_line;

const FAILURE: &str = "heatgen: FAILURE: ";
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

/// Why the server has failed, if its console shows that it will not report success.
pub fn last_word(console: &str) -> Option<String> {
    let failure = console.lines().find_map(|line| Some(line.split_once(FAILURE)?.1));
    let has_given_up = console.matches("heatgen: trying post_signal again").count() >= LAST_PAUSE;
    failure.or(has_given_up.then_some("its signal does not reach Heat")).map(one_line)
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
        assert_eq!(last_word(&trying.repeat(7)).unwrap(), "its signal does not reach Heat");
        assert!(cause(trying).unwrap().starts_with("it cannot reach an address"));
        let failed =
            "W: Temporary failure resolving 'a'\n[9] heatgen: FAILURE: step packages: no\n";
        assert_eq!(last_word(failed).unwrap(), "step packages: no");
        assert!(cause(failed).unwrap().starts_with("it has no DNS"));
    }
}
