//! When a request that failed for a passing reason is sent again.

use std::time::Duration;

use reqwest::header::{HeaderMap, RETRY_AFTER};

/// Before each retry, where the server names no time.
const PAUSES: [Duration; 3] =
    [Duration::from_millis(500), Duration::from_secs(1), Duration::from_secs(2)];
/// For one request. A longer wait is the session's to decide.
const MAX_WAITING: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Backoff {
    retries: usize,
    waited: Duration,
}

impl Backoff {
    /// `None` when it is time to give up.
    pub fn next_pause(&mut self, stated: Option<Duration>) -> Option<Duration> {
        let pause = stated.unwrap_or(*PAUSES.get(self.retries)?);
        self.retries += 1;
        self.waited = self.waited.saturating_add(pause);
        (self.waited <= MAX_WAITING).then_some(pause)
    }
}

/// `Retry-After` holds seconds or a date.
pub fn stated_in(headers: &HeaderMap) -> Option<Duration> {
    let value = headers.get(RETRY_AFTER)?.to_str().ok()?.trim();
    if let Ok(seconds) = value.parse() {
        return Duration::try_from_secs_f64(seconds).ok();
    }
    let date = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(value).ok()?;
    date.duration_since(jiff::Timestamp::now()).try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stated_time_is_seconds_or_a_date() {
        let stated =
            |value: &str| stated_in(&HeaderMap::from_iter([(RETRY_AFTER, value.parse().unwrap())]));
        assert_eq!(stated("2"), Some(Duration::from_secs(2)));
        assert_eq!(stated("0.25"), Some(Duration::from_millis(250)));
        assert!(stated("Fri, 31 Dec 2100 23:59:59 GMT").unwrap() > MAX_WAITING);
        for useless in ["-1", "NaN", "soon", "Sun, 06 Nov 1994 08:49:37 GMT"] {
            assert_eq!(stated(useless), None, "{useless}");
        }
    }

    #[test]
    fn retries_are_bounded_in_number_and_in_time() {
        for (seconds, retries) in [(None, 3), (Some(0), 3), (Some(25), 2), (Some(3600), 0)] {
            let mut backoff = Backoff::default();
            let pauses =
                std::iter::from_fn(|| backoff.next_pause(seconds.map(Duration::from_secs)));
            assert_eq!(pauses.count(), retries, "{seconds:?}");
        }
    }
}
