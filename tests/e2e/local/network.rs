//! Reaching a server through a SOCKS proxy, and one that has its own certificate.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use crate::support::World;
use crate::support::command::Cmd;
use crate::support::http::Server;

fn listen(handle: impl Fn(TcpStream) -> io::Result<()> + Send + 'static) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    // An error is a client that refused the connection.
    std::thread::spawn(move || {
        listener.incoming().flatten().for_each(|stream| drop(handle(stream)))
    });
    address
}

fn list_a_model(mut stream: impl Read + Write) -> io::Result<()> {
    for line in BufReader::new(&mut stream).lines() {
        if line?.is_empty() {
            break;
        }
    }
    let body = r#"{"data": [{"id": "reached", "owned_by": "vllm"}]}"#;
    write!(
        stream,
        "HTTP/1.1 200 OK\r\ncontent-length: {}\r\nconnection: close\r\n\r\n{body}",
        body.len()
    )?;
    stream.flush()
}

fn models(world: &World, url: &str) -> Cmd {
    // A list that an earlier run saved would hide a failure.
    let _ = std::fs::remove_file(world.home.join(".codexa-model-cache.json"));
    world.codexa(&["models", "--provider", "local"]).env("CODEXA_LOCAL_BASE_URL", url)
}

/// Plays the server too, so the client's target is never contacted.
fn socks_proxy(mut stream: TcpStream) -> io::Result<()> {
    let mut message = [0; 512];
    for reply in [&[5, 0][..], &[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]] {
        assert!(stream.read(&mut message)? > 0 && message[0] == 5);
        stream.write_all(reply)?;
    }
    list_a_model(stream)
}

#[test]
fn a_socks_proxy_is_used_and_named_when_it_is_down() {
    let world = World::new();
    let proxy = listen(socks_proxy);
    let by_address = format!("http://127.0.0.2:{}", proxy.port());
    for (scheme, url) in [("socks5h", "http://model.invalid"), ("socks5", &by_address)] {
        models(&world, url)
            .env("ALL_PROXY", format!("{scheme}://{proxy}"))
            .run()
            .success()
            .says("reached");
    }
    let hangs_up = listen(|_| Ok(()));
    let output = models(&world, "http://model.invalid")
        .env("all_proxy", format!("socks5h://me:hush-hush@{hangs_up}"))
        .run()
        .exits(3)
        .warns("the proxy in all_proxy");
    assert!(!output.stderr.contains("hush") && !output.stderr.contains("LM Studio"));
}

const NEW_KEY: &str = "openssl req -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes";

/// `make` writes `cert.pem` and `key.pem`. Returns the server's address.
fn serve_tls(world: &World, make: &str) -> String {
    world.sh(make).run().success();
    let chain = vec![CertificateDer::from_pem_file(world.path("cert.pem")).unwrap()];
    let key = PrivateKeyDer::from_pem_file(world.path("key.pem")).unwrap();
    let config = ServerConfig::builder_with_provider(Arc::new(
        rustls::crypto::aws_lc_rs::default_provider(),
    ))
    .with_safe_default_protocol_versions()
    .unwrap()
    .with_no_client_auth()
    .with_single_cert(chain, key);
    let config = Arc::new(config.unwrap());
    let address = listen(move |stream| {
        list_a_model(StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), stream))
    });
    format!("https://localhost:{}", address.port())
}

fn self_signed(options: &str) -> String {
    format!("{NEW_KEY} -x509 -keyout key.pem -out cert.pem {options} && cp cert.pem trusted.pem")
}

/// `signer` is options for `openssl x509`.
fn signed(signer: &str, extension: &str) -> String {
    format!(
        "{NEW_KEY} -x509 -subj /CN=authority -keyout ca.key -out trusted.pem && \
         printf 'subjectAltName=DNS:localhost\\n{extension}' > names && \
         {NEW_KEY} -subj /CN=server -keyout key.pem | openssl x509 -req {signer} -extfile names -out cert.pem"
    )
}

const BY_AUTHORITY: &str = "-CA trusted.pem -CAkey ca.key -set_serial 1";

#[test]
fn a_certificate_is_trusted_once_the_user_names_it() {
    let world = World::new();
    for make in [
        self_signed("-subj /CN=server -addext subjectAltName=DNS:localhost"),
        self_signed("-subj /O=home/CN=localhost"),
        signed(BY_AUTHORITY, ""),
    ] {
        let url = serve_tls(&world, &make);
        let output =
            models(&world, &url).run().exits(3).warns("not trusted").warns("SSL_CERT_FILE");
        assert!(!output.stderr.contains("LM Studio"), "{}", output.stderr);
        for variable in ["SSL_CERT_FILE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"] {
            models(&world, &url).env(variable, "trusted.pem").run().success().says("reached");
        }
        models(&world, &url)
            .env("SSL_CERT_FILE", "absent")
            .run()
            .exits(3)
            .warns("names no readable");
    }
}

#[test]
fn a_bad_certificate_is_refused_and_its_fault_is_named() {
    let world = World::new();
    let expired_authority = signed("-signkey key.pem -days -1", "basicConstraints=CA:TRUE");
    let look_alike =
        format!("{NEW_KEY} -x509 -subj /CN=localhost -keyout other.key -out trusted.pem");
    for (make, fault) in [
        (
            self_signed("-subj /CN=localhost -addext subjectAltName=DNS:other"),
            "is for another host name",
        ),
        (self_signed("-subj /O=localhost/CN=localhost2"), "is for another host name"),
        (signed(&format!("{BY_AUTHORITY} -days -1"), ""), "has expired"),
        (format!("{expired_authority} && cp cert.pem trusted.pem"), "has expired"),
        (
            format!("{} && {look_alike}", self_signed("-subj /CN=localhost")),
            "is self-signed and not trusted",
        ),
    ] {
        let url = serve_tls(&world, &make);
        let output = models(&world, &url).env("SSL_CERT_FILE", "trusted.pem").run();
        output.exits(3).warns(&format!("its certificate {fault}"));
    }
}

#[test]
fn plain_http_needs_no_certificates_and_may_redirect_to_https() {
    let world = World::new();
    models(&world, &world.model.url()).env("SSL_CERT_FILE", "absent").run().success();
    let secure = serve_tls(&world, &signed(BY_AUTHORITY, ""));
    let plain = Server::start(move |request, mut response| {
        let headers = format!("location: {secure}{}\r\ncontent-length: 0", request.path);
        response.write(format!("HTTP/1.1 308 Moved\r\n{headers}\r\n\r\n").as_bytes())
    });
    models(&world, &plain.url())
        .env("SSL_CERT_FILE", "trusted.pem")
        .run()
        .success()
        .says("reached");
}
