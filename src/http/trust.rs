//! Which certificates are trusted: the system's, and those that the user names for curl or Node.js.

use std::sync::{Arc, OnceLock};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{self, CryptoProvider};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
};
use rustls_platform_verifier::Verifier;

use crate::paths::env_text;

const FILE_VARIABLES: [&str; 3] = ["SSL_CERT_FILE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"];

pub fn config() -> Result<ClientConfig, Error> {
    let provider = Arc::new(crypto::aws_lc_rs::default_provider());
    let trust = Trust { provider: provider.clone(), system: OnceLock::new() };
    Ok(ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(trust))
        .with_no_client_auth())
}

/// What is wrong with a certificate, to follow "its certificate".
pub fn describe(fault: &CertificateError) -> String {
    use CertificateError::*;
    match fault {
        UnknownIssuer => "is not trusted".to_owned(),
        _ if is_own_authority(fault) => "is self-signed and not trusted".to_owned(),
        Expired | ExpiredContext { .. } => "has expired".to_owned(),
        NotValidYet | NotValidYetContext { .. } => "is not valid yet".to_owned(),
        NotValidForName | NotValidForNameContext { .. } => "is for another host name".to_owned(),
        other => format!("is not valid: {other}"),
    }
}

pub fn next_step(fault: &CertificateError) -> String {
    if *fault != CertificateError::UnknownIssuer && !is_own_authority(fault) {
        return "check the address and this machine's clock, or give the server a new certificate"
            .to_owned();
    }
    let is_useless = |name: &&str| env_text(name).is_some_and(|file| read(&file).is_empty());
    match FILE_VARIABLES.into_iter().find(is_useless) {
        Some(name) => format!("{name} names no readable PEM certificate; correct it"),
        None => {
            "set SSL_CERT_FILE to a PEM file with that certificate or its authority's".to_owned()
        }
    }
}

fn read(file: &str) -> Vec<CertificateDer<'static>> {
    let entries = CertificateDer::pem_file_iter(file).into_iter().flatten().map_while(Result::ok);
    entries.filter(|entry| webpki::anchor_from_trusted_cert(entry).is_ok()).collect()
}

fn named_by_user() -> Vec<CertificateDer<'static>> {
    FILE_VARIABLES.into_iter().filter_map(env_text).flat_map(|file| read(&file)).collect()
}

/// `openssl req -x509` marks its certificate as an authority, and rustls lets no server present one.
fn is_own_authority(fault: &CertificateError) -> bool {
    matches!(fault, CertificateError::Other(other)
        if matches!(other.0.downcast_ref(), Some(webpki::Error::CaUsedAsEndEntity)))
}

/// Whether the certificate lists no host names, and has `host` as its common name.
fn has_only_common_name(certificate: &CertificateDer, host: &str) -> bool {
    const COMMON_NAME: [u8; 5] = [0x06, 0x03, 0x55, 0x04, 0x03];
    let Ok(parsed) = webpki::EndEntityCert::try_from(certificate) else { return false };
    // The field's id is followed by the string's type, its length and its text.
    let is_host = |field: &[u8]| {
        field.starts_with(&COMMON_NAME)
            && usize::from(field[6]) == host.len()
            && field[7..].eq_ignore_ascii_case(host.as_bytes())
    };
    parsed.valid_dns_names().next().is_none()
        && parsed.subject().windows(7 + host.len()).any(is_host)
}

#[derive(Debug)]
struct Trust {
    provider: Arc<CryptoProvider>,
    /// Loaded at the first handshake, so plain HTTP works on a machine with no certificates.
    system: OnceLock<Result<Verifier, Error>>,
}

impl Trust {
    /// For a certificate that is itself in the trusted set, only its dates and its name are left to check.
    fn verify_listed(
        &self,
        certificate: &CertificateDer,
        name: &ServerName,
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let parsed = ParsedCertificate::try_from(certificate)?;
        let mut itself = RootCertStore::empty();
        itself.add(certificate.clone())?;
        let algorithms = self.provider.signature_verification_algorithms.all;
        // The dates are checked first, so either of these faults means that they are good.
        match rustls::client::verify_server_cert_signed_by_trust_anchor(
            &parsed,
            &itself,
            &[],
            now,
            algorithms,
        ) {
            Err(Error::InvalidCertificate(fault)) if is_own_authority(&fault) => {}
            Err(Error::InvalidCertificate(CertificateError::UnknownIssuer)) => {}
            checked => checked?,
        }
        if !has_only_common_name(certificate, &name.to_str()) {
            rustls::client::verify_server_name(&parsed, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }
}

impl ServerCertVerifier for Trust {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        chain: &[CertificateDer],
        name: &ServerName,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let load = || Verifier::new_with_extra_roots(named_by_user(), self.provider.clone());
        let verdict = match self.system.get_or_init(load) {
            Ok(system) => system.verify_server_cert(certificate, chain, name, ocsp, now),
            Err(_) => Err(CertificateError::UnknownIssuer.into()),
        };
        let is_listed = || {
            let of_system = rustls_native_certs::load_native_certs().certs;
            named_by_user().iter().chain(&of_system).any(|listed| listed == certificate)
        };
        if verdict.is_err() && is_listed() {
            return self.verify_listed(certificate, name, now);
        }
        verdict
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let algorithms = &self.provider.signature_verification_algorithms;
        crypto::verify_tls12_signature(message, certificate, signature, algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let algorithms = &self.provider.signature_verification_algorithms;
        crypto::verify_tls13_signature(message, certificate, signature, algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.provider.signature_verification_algorithms.supported_schemes()
    }
}
