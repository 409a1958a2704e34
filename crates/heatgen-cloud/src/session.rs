//! A login, and the requests that it makes.

use std::cell::Cell;
use std::time::SystemTime;

use heatgen_yaml::Diagnostic;
use http::{Method, StatusCode, header};
use openstack_sdk::api::{ApiError, Client};
use openstack_sdk::config::CloudConfig;
use openstack_sdk::types::ServiceType;
use openstack_sdk::{AuthError, OpenStack, OpenStackError, RestError};
use serde::de::DeserializeOwned;
use serde_json::Value as Json;
use url::Url;

use crate::error::root_cause;
use crate::retry::{Patience, retry_after};
use crate::{CloudError, Service, login};

/// Keystone's front page comes at once, while Heat validates a whole stack before it answers.
const GREETING_SECONDS: u64 = 8;
const REQUEST_SECONDS: u64 = 180;

pub struct Session {
    sdk: OpenStack,
    settings: CloudConfig,
    keystone: Url,
    pub(crate) patience: Cell<Patience>,
}

impl Session {
    /// `cloud` is the value of `--os-cloud`.
    pub fn open(cloud: Option<&str>) -> Result<Self, Diagnostic> {
        let settings = login::settings(cloud)?;
        let Some(keystone) = settings.auth.as_ref().and_then(|it| it.auth_url.as_deref()) else {
            return Err(Diagnostic::error("no cloud is named")
                .help("pass `--os-cloud NAME`, set OS_CLOUD, or source your project's RC file"));
        };
        let keystone = Url::parse(keystone).ok().filter(|it| it.scheme().starts_with("http"));
        let keystone = keystone.ok_or_else(|| {
            Diagnostic::error("`auth_url` is no URL").help("write it as https://HOST:5000/v3")
        })?;
        // The SDK's login takes any trouble with the connection for a missing service.
        let greeter = Self::anonymous(&settings, &keystone, GREETING_SECONDS)?;
        let greet = || greeter.exchange(Service::Keystone, &Method::GET, &keystone, None);
        Patience::AT_FIRST.persist(|| greet().map(drop))?;

        let session = Self::anonymous(&settings, &keystone, REQUEST_SECONDS)?;
        Patience::AT_FIRST.persist(|| session.log_in())?;
        if session.project_id().is_none() {
            let error = Diagnostic::error("the login names no project");
            return Err(error.help("set `project_name`, or OS_PROJECT_NAME"));
        }
        Ok(session)
    }

    fn anonymous(settings: &CloudConfig, keystone: &Url, timeout: u64) -> Result<Self, Diagnostic> {
        // The SDK would hold `auth_url` against these two. `endpoint` applies them to the catalog.
        let mut its = CloudConfig { interface: None, region_name: None, ..settings.clone() };
        its.options.entry("api_timeout".to_owned()).or_insert(timeout.into());
        let mut sdk = OpenStack::new_no_auth(&its).map_err(|error| {
            let error = error.to_string().replace("\n\t", "; ");
            Diagnostic::error(format!("cannot use the cloud's settings: {error}"))
                .help("check `cacert`, which names a file of certificates in PEM form")
        })?;
        // Its own second login would not sit out an outage.
        sdk.set_max_auth_retries(0);
        let (settings, keystone) = (settings.clone(), keystone.clone());
        Ok(Self { sdk, settings, keystone, patience: Cell::new(Patience::USUAL) })
    }

    fn log_in(&self) -> Result<(), CloudError> {
        let service = Service::Keystone;
        let error = match self.sdk.discover_service_endpoint(&ServiceType::Identity) {
            Ok(()) => self.sdk.authorize(None, false, true).err(),
            Err(error) => Some(error),
        };
        let Some(error) = error else { return Ok(()) };
        let refused = |code: u16, message: &str| {
            let status = StatusCode::from_u16(code).unwrap_or(StatusCode::UNAUTHORIZED);
            let message = self.without_secrets(message);
            CloudError::Refused { service, status, message, wait: None }
        };
        let cause = self.without_secrets(root_cause(&error).lines().next().unwrap_or_default());
        Err(match error {
            OpenStackError::AuthError { source: AuthError::Identity(error) } => {
                refused(error.code.try_into().unwrap_or_default(), &error.message)
            }
            OpenStackError::AuthError { source: AuthError::UnknownAuth { code, .. } } => {
                refused(code, "")
            }
            OpenStackError::AuthError { source: AuthError::Reqwest { source } } => {
                CloudError::of_transport(service, &self.keystone, &source, source.is_connect())
            }
            OpenStackError::AuthError { .. } | OpenStackError::AuthHelperError { .. } => {
                CloudError::Incomplete(cause)
            }
            _ => {
                let origin = self.keystone.origin().ascii_serialization();
                CloudError::Unanswered { service, origin, cause }
            }
        })
    }

    pub(crate) fn project_id(&self) -> Option<String> {
        self.sdk.get_current_project()?.id
    }

    /// From here on, an outage is sat out.
    pub fn be_patient(&self) {
        self.patience.set(Patience::WATCHING);
    }

    fn endpoint(&self, service: Service) -> Result<Url, CloudError> {
        let CloudConfig { options, interface, region_name, .. } = &self.settings;
        let interface = interface.as_deref().unwrap_or("public").to_lowercase().replace("url", "");
        let region = region_name.clone().filter(|it| !it.is_empty());
        let catalog = self.sdk.get_auth_info().and_then(|it| it.token.catalog).unwrap_or_default();
        let of_type = |name: &&str| {
            let chosen = options.get(&format!("{}_endpoint_override", name.replace('-', "_")));
            let offered = catalog.iter().filter(|it| it.service_type == *name);
            let mut offered = offered.flat_map(|it| &it.endpoints);
            let offered = offered
                .find(|it| it.interface == interface && (region.is_none() || it.region == region));
            chosen.map(ToString::to_string).or(offered.map(|it| it.url.clone()))
        };
        let url = service.types().iter().find_map(of_type).and_then(|it| Url::parse(&it).ok());
        url.ok_or(CloudError::Missing { service, interface, region })
    }

    pub(crate) fn url(&self, service: Service, path: &[&str]) -> Result<Url, CloudError> {
        let mut url = self.endpoint(service)?;
        let version =
            service.version().filter(|it| !url.path().trim_end_matches('/').ends_with(it));
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(version).extend(path);
        }
        Ok(url)
    }

    pub(crate) fn get<T: DeserializeOwned>(
        &self,
        service: Service,
        path: &[&str],
        query: &[(&str, &str)],
    ) -> Result<T, CloudError> {
        let mut url = self.url(service, path)?;
        url.query_pairs_mut().extend_pairs(query);
        typed(service, self.read(service, &url)?)
    }

    /// The items under `key`, of every page.
    pub(crate) fn list<T: DeserializeOwned>(
        &self,
        service: Service,
        path: &[&str],
        key: &str,
        query: &[(&str, &str)],
    ) -> Result<Vec<T>, CloudError> {
        let (mut url, mut items) = (self.url(service, path)?, Vec::new());
        url.query_pairs_mut().extend_pairs(query);
        loop {
            let mut page = self.read(service, &url)?;
            let on_page = page.get_mut(key).map(Json::take).unwrap_or_default();
            items.extend(typed::<Vec<T>>(service, on_page)?);
            // Behind a proxy, a link may name a host that is not for us, nor for our token.
            match next_query(&page, key).filter(|next| url.query() != Some(next)) {
                Some(next) => url.set_query(Some(next)),
                None => return Ok(items),
            }
        }
    }

    fn read(&self, service: Service, url: &Url) -> Result<Json, CloudError> {
        self.patience.get().persist(|| self.send(service, &Method::GET, url, None))
    }

    /// Sends a request once.
    pub(crate) fn send(
        &self,
        service: Service,
        method: &Method,
        url: &Url,
        body: Option<&Json>,
    ) -> Result<Json, CloudError> {
        let mut answer = self.exchange(service, method, url, body)?;
        // The token has expired.
        if answer.status() == StatusCode::UNAUTHORIZED {
            self.patience.get().persist(|| self.log_in())?;
            answer = self.exchange(service, method, url, body)?;
        }
        if !answer.status().is_success() {
            return Err(self.refusal(service, &answer));
        }
        match (method == Method::GET, serde_json::from_slice(answer.body())) {
            (true, Err(error)) => Err(CloudError::Garbled { service, cause: error.to_string() }),
            (_, json) => Ok(json.unwrap_or_default()),
        }
    }

    /// Any answer will do, unless it says that the service is out of order.
    fn exchange(
        &self,
        service: Service,
        method: &Method,
        url: &Url,
        body: Option<&Json>,
    ) -> Result<http::Response<Vec<u8>>, CloudError> {
        let request = http::Request::builder()
            .method(method)
            .uri(url.as_str())
            .header(header::ACCEPT, "application/json")
            .header(header::CONTENT_TYPE, "application/json")
            .header(header::USER_AGENT, concat!("heatgen/", env!("CARGO_PKG_VERSION")));
        match self.sdk.rest(request, body.map(Json::to_string).unwrap_or_default().into_bytes()) {
            Ok(answer) if answer.status().is_server_error() => {
                Err(self.refusal(service, &answer.map(Vec::from)))
            }
            Ok(answer) => Ok(answer.map(Vec::from)),
            Err(ApiError::Client { source: RestError::Communication { source } }) => {
                Err(CloudError::of_transport(service, url, &source, source.is_connect()))
            }
            Err(error) => Err(CloudError::of_transport(service, url, &error, false)),
        }
    }

    fn refusal(&self, service: Service, answer: &http::Response<Vec<u8>>) -> CloudError {
        // Each service has its own key for the object that holds the message.
        let body: Json = serde_json::from_slice(answer.body()).unwrap_or_default();
        let mut parts = body.as_object().into_iter().flat_map(|it| it.values()).chain([&body]);
        let message = parts.find_map(|it| it["message"].as_str()).unwrap_or_default();
        let wait = answer.headers().get(header::RETRY_AFTER).and_then(|it| it.to_str().ok());
        CloudError::Refused {
            service,
            status: answer.status(),
            message: self.without_secrets(message.trim()),
            wait: wait.and_then(|it| retry_after(it, SystemTime::now())),
        }
    }

    fn without_secrets(&self, text: &str) -> String {
        let secrets = self.settings.get_sensitive_values().into_iter().filter(|it| !it.is_empty());
        secrets.fold(text.to_owned(), |text, it| text.replace(it, heatgen_analyze::MASK))
    }
}

pub(crate) fn typed<T: DeserializeOwned>(service: Service, json: Json) -> Result<T, CloudError> {
    serde_json::from_value(json)
        .map_err(|error| CloudError::Garbled { service, cause: error.to_string() })
}

/// Glance has `next`, and the others a list of links.
fn next_query<'a>(page: &'a Json, key: &str) -> Option<&'a str> {
    let mut links = page[format!("{key}_links")].as_array().into_iter().flatten();
    let link = links.find(|it| it["rel"] == "next").map_or(&page["next"], |it| &it["href"]);
    Some(link.as_str()?.split_once('?')?.1)
}
