//! A time limit that does not count the time for which Codexa was suspended.

use std::time::Duration;

/// The most that one suspension is counted as.
const LONGEST_TICK: Duration = Duration::from_secs(1);
const FEWEST_TICKS: u32 = 10;

#[derive(Debug)]
pub struct TimedOut;

/// Like tokio's `timeout`, which after Ctrl-Z and `fg` would end work that had no chance to go on.
pub async fn timeout<T>(limit: Duration, work: impl Future<Output = T>) -> Result<T, TimedOut> {
    tokio::select! {
        biased;
        result = work => Ok(result),
        () = sleep_while_awake(limit) => Err(TimedOut),
    }
}

/// Each tick counts for its own length, however late it comes.
pub async fn sleep_while_awake(mut left: Duration) {
    let tick = (left / FEWEST_TICKS).clamp(Duration::from_millis(1), LONGEST_TICK);
    while !left.is_zero() {
        tokio::time::sleep(tick.min(left)).await;
        left = left.saturating_sub(tick);
    }
}
