//! A response's body in batches, so that a fast server wakes the screen once a frame and not once a token.

use std::time::Duration;

use reqwest::Response;
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep};

const FRAME: Duration = Duration::from_millis(16);
/// The first token is among these, and must not wait.
const UNPACED_CHUNKS: usize = 16;
const MAX_BATCH: usize = 64 << 10;

type Batch = reqwest::Result<Vec<u8>>;

/// Dropping the receiver closes the connection.
pub fn of(response: Response) -> mpsc::Receiver<Batch> {
    let (out, batches) = mpsc::channel(1);
    // A task shares the connection's thread, so a chunk that is only kept wakes no other.
    tokio::spawn(async move {
        tokio::select! {
            biased;
            () = out.closed() => {}
            () = gather(response, &out) => {}
        }
    });
    batches
}

async fn gather(mut response: Response, out: &mpsc::Sender<Batch>) {
    let (mut batch, mut chunks) = (Vec::new(), 0);
    let frame = sleep(Duration::ZERO);
    tokio::pin!(frame);
    let end = loop {
        tokio::select! {
            biased;
            chunk = response.chunk() => match chunk {
                Ok(Some(bytes)) => {
                    batch.extend_from_slice(&bytes);
                    chunks += 1;
                }
                end => break end,
            },
            () = &mut frame, if !batch.is_empty() => {}
        }
        if chunks <= UNPACED_CHUNKS
            || batch.len() >= MAX_BATCH
            || frame.deadline() <= Instant::now()
        {
            let _ = out.send(Ok(std::mem::take(&mut batch))).await;
            frame.as_mut().reset(Instant::now() + FRAME);
        }
    };
    let _ = out.send(Ok(batch)).await;
    if let Err(cause) = end {
        let _ = out.send(Err(cause)).await;
    }
}
