//! Single requests, and their answers.

use std::time::{Duration, Instant, SystemTime};
use std::{env, fs};

use heatgen_yaml::Diagnostic;
use http::{HeaderMap, Method, StatusCode, header};
use reqwest::blocking::Client;
use reqwest::{Certificate, redirect};
use serde_json::Value as Json;
use url::Url;

use super::Settings;
use crate::error::root_cause;
use crate::retry::retry_after;
use crate::{CloudError, Service};

/// Heat validates a whole stack before it answers.
pub(crate) const REQUEST_SECONDS: u64 = 180;

/// Is told each request's method, URL and outcome, and never a header or a body.
pub type RequestLog = fn(&str);

#[derive(Clone)]
pub(crate) struct Web {
    client: Client,
    log: RequestLog,
    pub(crate) timeout: Duration,
}

pub(crate) struct Reply {
    service: Service,
    pub(crate) status: StatusCode,
    headers: HeaderMap,
    body: Vec<u8>,
}

impl Web {
    pub(crate) fn new(settings: &Settings, log: RequestLog) -> Result<Self, Diagnostic> {
        // A client passes on any header that it does not know for a secret, and so our token.
        let within_origin = redirect::Policy::custom(|next| match next.previous() {
            all @ [first, ..] if all.len() < 10 && first.origin() == next.url().origin() => {
                next.follow()
            }
            _ => next.stop(),
        });
        let builder = Client::builder()
            .user_agent(concat!("heatgen/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(Duration::from_secs(5))
            .redirect(within_origin)
            .danger_accept_invalid_certs(!settings.verifies());
        let trusted = settings.get("cacert").map(certificates).transpose()?.unwrap_or_default();
        let client = trusted.into_iter().fold(builder, |it, one| it.add_root_certificate(one));
        let client = client.build().map_err(|error| {
            Diagnostic::error(format!("cannot use the cloud's settings: {}", root_cause(&error)))
                .help("check `cacert`, and HTTPS_PROXY")
        })?;
        Ok(Self { client, log, timeout: Duration::from_secs(REQUEST_SECONDS) })
    }

    /// Any answer will do, unless it says that the service is out of order.
    pub(crate) fn exchange(
        &self,
        service: Service,
        method: &Method,
        url: &Url,
        token: Option<&str>,
        body: Option<&Json>,
    ) -> Result<Reply, CloudError> {
        let mut request = self.client.request(method.clone(), url.clone()).timeout(self.timeout);
        request = request.header(header::ACCEPT, "application/json");
        request = token.into_iter().fold(request, |it, token| it.header("x-auth-token", token));
        request = body.into_iter().fold(request, |it, body| it.json(body));
        let start = Instant::now();
        let reply = request.send().and_then(|answer| {
            let (status, headers) = (answer.status(), answer.headers().clone());
            Ok(Reply { service, status, headers, body: answer.bytes()?.into() })
        });
        let outcome = reply.as_ref().map_or_else(|it| root_cause(it), |it| it.status.to_string());
        let (origin, path) =
            (url.origin().ascii_serialization(), &url[url::Position::BeforePath..]);
        (self.log)(&format!("{method} {origin}{path}: {outcome}, {:.0?}", start.elapsed()));
        let reply = reply.map_err(|error| CloudError::of_transport(service, url, &error))?;
        if reply.status.is_server_error() { reply.accepted() } else { Ok(reply) }
    }
}

fn certificates(path: &str) -> Result<Vec<Certificate>, Diagnostic> {
    let in_home = path.strip_prefix("~/").and_then(|rest| Some(env::home_dir()?.join(rest)));
    let text = fs::read(in_home.unwrap_or(path.into())).map_err(|error| error.to_string());
    text.and_then(|it| Certificate::from_pem_bundle(&it).map_err(|error| root_cause(&error)))
        .map_err(|cause| {
            Diagnostic::error(format!("cannot read {path}: {cause}"))
                .help("check `cacert`, which names a file of certificates in PEM form")
        })
}

impl Reply {
    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub(crate) fn json(&self) -> Result<Json, CloudError> {
        serde_json::from_slice(&self.body).map_err(|error| CloudError::Garbled {
            service: self.service,
            cause: error.to_string(),
        })
    }

    pub(crate) fn accepted(self) -> Result<Self, CloudError> {
        if self.status.is_success() {
            return Ok(self);
        }
        // Each service has its own key for the object that holds the message.
        let body = self.json().unwrap_or_default();
        let mut parts = body.as_object().into_iter().flat_map(|it| it.values()).chain([&body]);
        let message = match self.header("location").filter(|_| self.status.is_redirection()) {
            Some(place) => format!("it redirects to {place}"),
            None => parts.find_map(|it| it["message"].as_str()).unwrap_or_default().trim().into(),
        };
        let wait = self.header("retry-after").and_then(|it| retry_after(it, SystemTime::now()));
        Err(CloudError::Refused { service: self.service, status: self.status, message, wait })
    }
}
