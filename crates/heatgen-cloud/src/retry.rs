//! When a request that failed is worth another try.

use std::time::{Duration, Instant, SystemTime};

use crate::CloudError;

const FIRST_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

/// How long to go on trying.
#[derive(Clone, Copy)]
pub(crate) struct Patience {
    /// With an address that takes no connection, which is most often a mistake.
    unreachable: Duration,
    busy: Duration,
}

impl Patience {
    pub(crate) const AT_FIRST: Self =
        Self { unreachable: Duration::from_secs(1), busy: Duration::from_secs(15) };
    pub(crate) const USUAL: Self = Self { busy: Duration::from_secs(90), ..Self::AT_FIRST };
    /// An outage is no reason to give up on a stack that takes an hour.
    pub(crate) const WATCHING: Self =
        Self { unreachable: Duration::from_secs(600), busy: Duration::from_secs(600) };

    pub(crate) fn persist<T>(
        self,
        mut attempt: impl FnMut() -> Result<T, CloudError>,
    ) -> Result<T, CloudError> {
        let (start, mut pause) = (Instant::now(), FIRST_PAUSE);
        loop {
            let error = match attempt() {
                Ok(result) => return Ok(result),
                Err(error) => error,
            };
            std::thread::sleep(self.pause_after(&error, start.elapsed(), pause).ok_or(error)?);
            pause = LONGEST_PAUSE.min(2 * pause);
        }
    }

    fn pause_after(self, error: &CloudError, spent: Duration, pause: Duration) -> Option<Duration> {
        let (limit, asked) = match error {
            CloudError::Unreachable { .. } => (self.unreachable, None),
            CloudError::Unanswered { .. } => (self.busy, None),
            CloudError::Refused { status, wait, .. } => match status.as_u16() {
                429 | 500 | 502..=504 => (self.busy, *wait),
                _ => return None,
            },
            _ => return None,
        };
        Some(pause.max(asked.unwrap_or_default())).filter(|it| spent.saturating_add(*it) <= limit)
    }
}

impl CloudError {
    /// Whether the service may have acted on the request all the same.
    pub(crate) fn is_ambiguous(&self) -> bool {
        matches!(self, Self::Unanswered { .. } | Self::Garbled { .. })
            || self.status().is_some_and(|it| matches!(it.as_u16(), 500 | 502 | 504))
    }
}

/// The value of `Retry-After`: seconds, or a date.
pub(crate) fn retry_after(header: &str, now: SystemTime) -> Option<Duration> {
    let until_date = || httpdate::parse_http_date(header).ok()?.duration_since(now).ok();
    header.parse().ok().map(Duration::from_secs).or_else(until_date)
}

#[cfg(test)]
mod tests {
    use http::StatusCode;

    use super::*;
    use crate::Service;

    fn pause_after(status: u16, wait: Option<u64>, spent: u64) -> Option<Duration> {
        let error = CloudError::Refused {
            service: Service::Heat,
            status: StatusCode::from_u16(status).unwrap(),
            message: String::new(),
            wait: wait.map(Duration::from_secs),
        };
        Patience::USUAL.pause_after(&error, Duration::from_secs(spent), FIRST_PAUSE)
    }

    #[test]
    fn a_busy_service_is_asked_again_when_it_says_but_not_for_ever() {
        assert_eq!(pause_after(503, None, 0), Some(FIRST_PAUSE));
        assert_eq!(pause_after(429, Some(7), 0), Some(Duration::from_secs(7)));
        assert_eq!(pause_after(503, Some(u64::MAX), 1), None);
        assert_eq!(pause_after(503, None, 90), None);
        assert_eq!(pause_after(401, None, 0), None);
    }

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        let now = httpdate::parse_http_date("Sun, 06 Nov 1994 08:49:37 GMT").unwrap();
        let seconds = |header| retry_after(header, now).map(|it| it.as_secs());
        assert_eq!(seconds("12"), Some(12));
        assert_eq!(seconds("Sun, 06 Nov 1994 08:49:47 GMT"), Some(10));
        assert_eq!(seconds("soon"), None);
    }
}
