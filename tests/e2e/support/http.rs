//! A small HTTP server on loopback: a thread and one request per connection.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use serde_json::Value;

/// Stops listening when dropped.
pub struct Server {
    address: SocketAddr,
    stopped: Arc<AtomicBool>,
}

impl Server {
    pub fn start(
        handle: impl Fn(Request, Response) -> io::Result<()> + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { address: listener.local_addr().unwrap(), stopped: Arc::default() };
        let stopped = server.stopped.clone();
        let handle = Arc::new(handle);
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                if stopped.load(Ordering::SeqCst) {
                    break;
                }
                let handle = handle.clone();
                // An error here is a client that went away, which tests do on purpose.
                thread::spawn(move || -> io::Result<()> {
                    stream.set_nodelay(true)?;
                    handle(Request::read(&stream)?, Response(stream))
                });
            }
        });
        server
    }

    /// `http://127.0.0.1:PORT`, with no final slash.
    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stopped.store(true, Ordering::SeqCst);
        let _wakes_the_listener = TcpStream::connect(self.address);
    }
}

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    /// Without the query.
    pub path: String,
    headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl Request {
    fn read(stream: &TcpStream) -> io::Result<Self> {
        let mut reader = BufReader::new(stream);
        let mut lines =
            reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let first = lines.next().ok_or(io::ErrorKind::UnexpectedEof)?;
        let mut words = first.split([' ', '?']).map(str::to_owned);
        let headers = lines
            .filter_map(|line| {
                line.split_once(':')
                    .map(|(name, value)| (name.to_lowercase(), value.trim().to_owned()))
            })
            .collect();
        let method = words.next().unwrap_or_default();
        let path = words.next().unwrap_or_default();
        let mut request = Self { method, path, headers, body: Vec::new() };
        request.body =
            vec![0; request.header("content-length").and_then(|n| n.parse().ok()).unwrap_or(0)];
        reader.read_exact(&mut request.body)?;
        Ok(request)
    }

    /// `name` is in lower case.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }
}

/// The connection closes when this is dropped.
pub struct Response(TcpStream);

impl Response {
    pub fn json(self, status: u16, body: &Value) -> io::Result<()> {
        self.bytes(status, "application/json", body.to_string().as_bytes())
    }

    pub fn bytes(mut self, status: u16, content_type: &str, body: &[u8]) -> io::Result<()> {
        self.head(status, content_type, Some(body.len()))?;
        self.write(body)
    }

    /// Starts a body that `write` continues. With no `length` it runs to the end of the connection.
    pub fn head(
        &mut self,
        status: u16,
        content_type: &str,
        length: Option<usize>,
    ) -> io::Result<()> {
        let length = length.map(|n| format!("content-length: {n}\r\n")).unwrap_or_default();
        let head = format!(
            "HTTP/1.1 {status} Scripted\r\ncontent-type: {content_type}\r\n{length}connection: close\r\n\r\n"
        );
        self.write(head.as_bytes())
    }

    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.write_all(bytes)
    }

    /// Sends nothing more, until the client gives up.
    pub fn stall(mut self) -> io::Result<()> {
        io::copy(&mut self.0, &mut io::sink()).map(drop)
    }
}
