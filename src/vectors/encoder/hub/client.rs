//! Requests for a repository's files, and what the answers say about them.

use std::io::ErrorKind;
use std::sync::Arc;
use std::time::Duration;

use ureq::http::{Method, Request, Response, StatusCode, Uri};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body, Proxy};

use super::settings;
use crate::error::{Error, Result};

const MOST_REDIRECTS: usize = 10;
const HEAD_TIMEOUT: &str = "HF_HUB_ETAG_TIMEOUT";
const GET_TIMEOUT: &str = "HF_HUB_DOWNLOAD_TIMEOUT";

/// Why a download failed.
pub enum Failure {
    /// Of the network or the server. Another attempt may succeed.
    Transient(String),
    /// Of the network or the server. Another attempt is not worth the wait.
    Permanent(String),
    /// Of the model or this machine.
    Local(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Local(error)
    }
}

impl From<ureq::Error> for Failure {
    fn from(error: ureq::Error) -> Self {
        match error {
            ureq::Error::Timeout(_) => Self::Permanent(format!(
                "timed out waiting for the server; {HEAD_TIMEOUT} and {GET_TIMEOUT} give it more seconds"
            )),
            ureq::Error::Io(cause) => match cause.kind() {
                ErrorKind::UnexpectedEof | ErrorKind::ConnectionReset | ErrorKind::BrokenPipe => {
                    Self::Transient(format!("the connection broke off ({cause})"))
                }
                _ => Self::Permanent(cause.to_string()),
            },
            other => Self::Permanent(other.to_string()),
        }
    }
}

/// What the server says of a file. A mirror may omit any of it.
#[derive(Default)]
pub struct Metadata {
    pub commit: Option<String>,
    /// The SHA-256 of a large file, or Git's SHA-1 of a small one.
    pub hash: Option<String>,
    pub size: Option<u64>,
}

impl Metadata {
    /// The hub redirects a large file to a storage host, whose ETag looks like a SHA-256 and is none.
    fn of(response: &Response<Body>, is_from_endpoint: bool) -> Self {
        let hex = |name, lengths: &[usize]| {
            let value = header(response, name)?
                .trim_start_matches("W/")
                .trim_matches('"');
            let is_hex = value.bytes().all(|byte| byte.is_ascii_hexdigit());
            (is_hex && lengths.contains(&value.len())).then(|| value.to_ascii_lowercase())
        };
        let size = |name| {
            header(response, name)?
                .parse()
                .ok()
                .filter(|&size| size > 0)
        };
        let (commit, is_file) = (hex("x-repo-commit", &[40]), response.status().is_success());
        let has_hub_etag = is_file && (is_from_endpoint || commit.is_some());
        Self {
            commit,
            hash: hex("x-linked-etag", &[40, 64])
                .or(hex("etag", &[40, 64]).filter(|_| has_hub_etag)),
            size: size("x-linked-size").or(size("content-length").filter(|_| is_file)),
        }
    }

    pub fn or(self, other: Self) -> Self {
        Self {
            commit: self.commit.or(other.commit),
            hash: self.hash.or(other.hash),
            size: self.size.or(other.size),
        }
    }
}

pub struct Client {
    agent: Agent,
    endpoint: String,
    token: Option<String>,
    head_timeout: Duration,
    get_timeout: Duration,
}

impl Client {
    pub fn from_env() -> Result<Self> {
        let endpoint = settings::endpoint();
        if !endpoint
            .parse()
            .is_ok_and(|uri: Uri| uri.scheme().is_some())
        {
            return Err(Error::usage(
                "HF_ENDPOINT is not an address such as https://huggingface.co",
            ));
        }
        // rustls prefers aws-lc for its post-quantum key exchange, but that is a large C build for every user.
        #[allow(deprecated)]
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .https_only(endpoint.starts_with("https:"))
            .user_agent(concat!("coreflab/", env!("CARGO_PKG_VERSION")))
            .accept_encoding("identity")
            .http_status_as_error(false)
            // A redirect's own headers describe the file, so `request` follows it.
            .max_redirects(0)
            .max_idle_connections(0);
        Ok(Self {
            agent: config.build().new_agent(),
            endpoint,
            token: settings::token(),
            head_timeout: settings::timeout(HEAD_TIMEOUT)?,
            get_timeout: settings::timeout(GET_TIMEOUT)?,
        })
    }

    /// `None` if there is no such file. `path` follows the endpoint.
    pub fn request(&self, method: Method, path: &str) -> Result<Option<(Metadata, Body)>, Failure> {
        let first = parse(&format!("{}/{path}", self.endpoint))?;
        let (mut uri, mut metadata) = (first.clone(), Metadata::default());
        for _ in 0..=MOST_REDIRECTS {
            let is_endpoint =
                (uri.scheme(), uri.authority()) == (first.scheme(), first.authority());
            let token = self.token.as_deref().filter(|_| is_endpoint);
            let response = self.send(&method, &uri, token)?;
            metadata = metadata.or(Metadata::of(&response, is_endpoint));
            let status = response.status();
            if let Some(location) =
                header(&response, "location").filter(|_| status.is_redirection())
            {
                uri = parse(&resolve(&uri, location))?;
                continue;
            }
            let answer = format!("the server answered {status}");
            return match status.as_u16() {
                200 => Ok(Some((metadata, response.into_body()))),
                404 => Ok(None),
                // Some servers and signed addresses allow only GET.
                _ if method == Method::HEAD && (!is_endpoint || is_unsupported(status)) => {
                    Ok(Some((metadata, response.into_body())))
                }
                401 | 403 => Err(Failure::Permanent(format!(
                    "{answer}; a private or gated model needs a valid HF_TOKEN"
                ))),
                408 | 429 | 500.. => Err(Failure::Transient(answer)),
                _ => Err(Failure::Permanent(answer)),
            };
        }
        Err(ureq::Error::TooManyRedirects.into())
    }

    fn send(
        &self,
        method: &Method,
        uri: &Uri,
        token: Option<&str>,
    ) -> Result<Response<Body>, ureq::Error> {
        let mut request = Request::builder().method(method).uri(uri);
        if let Some(token) = token {
            request = request.header("authorization", format!("Bearer {token}"));
        }
        let timeout = Some(match *method {
            Method::HEAD => self.head_timeout,
            _ => self.get_timeout,
        });
        let request = self
            .agent
            .configure_request(request.body(())?)
            .proxy(proxy_for(uri)?)
            .timeout_resolve(timeout)
            .timeout_connect(timeout)
            .timeout_per_write(timeout)
            .timeout_per_read(timeout);
        self.agent.run(request.build())
    }
}

fn is_unsupported(status: StatusCode) -> bool {
    [StatusCode::METHOD_NOT_ALLOWED, StatusCode::NOT_IMPLEMENTED].contains(&status)
}

fn header<'a>(response: &'a Response<Body>, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

fn parse(address: &str) -> Result<Uri, ureq::Error> {
    address
        .parse()
        .map_err(|cause| ureq::Error::BadUri(format!("{cause}")))
}

/// The address that a `Location` header means.
fn resolve(base: &Uri, location: &str) -> String {
    let scheme = base.scheme_str().unwrap_or_default();
    let authority = base.authority().map_or("", |authority| authority.as_str());
    let folder = base.path().rsplit_once('/').unwrap_or_default().0;
    match location.split('/').next().unwrap_or_default() {
        first if first.ends_with(':') => location.into(),
        "" if location.starts_with("//") => format!("{scheme}:{location}"),
        "" => format!("{scheme}://{authority}{location}"),
        _ => format!("{scheme}://{authority}{folder}/{location}"),
    }
}

/// ureq alone would take any proxy variable, whatever the address's scheme.
fn proxy_for(uri: &Uri) -> Result<Option<Proxy>, ureq::Error> {
    if Proxy::try_from_env().is_some_and(|proxy| proxy.is_no_proxy(uri)) {
        return Ok(None);
    }
    let name = format!("{}_proxy", uri.scheme_str().unwrap_or_default());
    let address = settings::variable(&[&name, &name.to_uppercase(), "all_proxy", "ALL_PROXY"]);
    address.as_deref().map(Proxy::new).transpose()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_location_may_be_relative() {
        let base = Uri::from_static("https://hub.test:8/a/b?c");
        for (location, address) in [
            ("http://cdn.test/x?y", "http://cdn.test/x?y"),
            ("//cdn.test/x", "https://cdn.test/x"),
            ("/x?to=http://y", "https://hub.test:8/x?to=http://y"),
            ("x", "https://hub.test:8/a/x"),
        ] {
            assert_eq!(resolve(&base, location), address);
        }
    }
}
