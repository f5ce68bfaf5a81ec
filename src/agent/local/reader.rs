//! The thread that holds the connections to local servers. It sleeps between frames, so that a fast server costs
//! one wake for each frame and not one for each token.

use std::sync::LazyLock;
use std::time::Duration;

use reqwest::{RequestBuilder, Response};
use tokio::runtime::{Builder, Runtime};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep};
use tokio_util::task::AbortOnDropHandle;

const FRAME: Duration = Duration::from_millis(16);
/// Long enough to read what came during a frame.
const CATCH_UP: Duration = Duration::from_millis(1);
/// The first token is among these, and must not wait.
const UNPACED_CHUNKS: usize = 16;
const FULL_BATCH: usize = 64 << 10;

static THREAD: LazyLock<Runtime> = LazyLock::new(|| {
    let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build();
    runtime.expect("the system can start a thread")
});

type Batch = reqwest::Result<Vec<u8>>;

/// A connection belongs to the thread that opened it, so every request starts here.
pub async fn send(request: RequestBuilder) -> reqwest::Result<Response> {
    // `send` makes its timer when called. One of the caller's runtime would panic here as that shuts down.
    let sending = async move { request.send().await };
    AbortOnDropHandle::new(THREAD.spawn(sending)).await.expect("the thread never ends")
}

/// The response's body. Dropping the receiver closes the connection.
pub fn batches(response: Response) -> mpsc::Receiver<Batch> {
    let (out, batches) = mpsc::channel(1);
    THREAD.spawn(async move {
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
    let due = sleep(Duration::ZERO);
    tokio::pin!(due);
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
            () = &mut due, if !batch.is_empty() => {}
        }
        if chunks <= UNPACED_CHUNKS || batch.len() >= FULL_BATCH {
            let _ = out.send(Ok(std::mem::take(&mut batch))).await;
        } else if due.deadline() <= Instant::now() {
            let _ = out.send(Ok(std::mem::take(&mut batch))).await;
            // An async sleep would leave the thread listening, and each packet would wake it.
            std::thread::sleep(FRAME);
            due.as_mut().reset(Instant::now() + CATCH_UP);
        }
    };
    let _ = out.send(Ok(batch)).await;
    if let Err(cause) = end {
        let _ = out.send(Err(cause)).await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_limit_needs_no_timer_of_the_caller() {
        let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        let request = client.get(format!("http://{}", silent.local_addr().unwrap())).timeout(FRAME);
        let without_timers = Builder::new_current_thread().build().unwrap();
        assert!(without_timers.block_on(send(request)).unwrap_err().is_timeout());
    }
}
