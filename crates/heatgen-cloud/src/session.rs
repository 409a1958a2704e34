//! A login, and the requests that it makes.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use heatgen_analyze::MASK;
use heatgen_fleet::words::printable;
use heatgen_yaml::Diagnostic;
use http::{Method, StatusCode};
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};
use url::Url;

use crate::Service::{Heat, Keystone};
use crate::login::web::{Reply, RequestLog, Web};
use crate::login::{Settings, Token};
use crate::retry::Patience;
use crate::{CloudError, Service};

/// Keystone's front page comes at once.
const GREETING: Duration = Duration::from_secs(8);

pub struct Session {
    settings: Settings,
    web: Web,
    token: RefCell<Token>,
    pub(crate) patience: Cell<Patience>,
}

impl Session {
    /// `cloud` is the value of `--os-cloud`.
    pub fn open(cloud: Option<&str>, log: RequestLog) -> Result<Self, Diagnostic> {
        let settings = Settings::find(cloud)?;
        let web = Web::new(&settings, log)?;
        // The SDK's login takes any trouble with the connection for a missing service.
        let mut greeter = web.clone();
        greeter.timeout = GREETING;
        let greet = || greeter.exchange(Keystone, &Method::GET, &settings.keystone, None, None);
        Patience::AT_FIRST.persist(|| greet().map(drop))?;

        let (token, patience) = (RefCell::default(), Patience::USUAL.into());
        let session = Self { settings, web, token, patience };
        Patience::AT_FIRST.persist(|| session.log_in())?;
        if session.project_id().is_empty() {
            let error = Diagnostic::error("the login names no project");
            return Err(error.help("set `project_name`, or OS_PROJECT_NAME"));
        }
        Ok(session)
    }

    pub(crate) fn log_in(&self) -> Result<(), CloudError> {
        let token = Token::get(&self.settings, &self.web);
        self.token.replace(token.map_err(|error| self.without_secrets(error))?);
        Ok(())
    }

    pub(crate) fn project_id(&self) -> String {
        self.of_project("id")
    }

    fn of_project(&self, key: &str) -> String {
        self.token.borrow().facts["project"][key].as_str().unwrap_or_default().to_owned()
    }

    pub fn user(&self) -> String {
        self.token.borrow().facts["user"]["name"].as_str().unwrap_or("admin").to_owned()
    }

    /// Where a command is about to act, for its question.
    pub fn place(&self) -> String {
        let cloud = self.settings.name.as_deref().or(self.settings.keystone.host_str());
        let region = self.region(Heat).map(|it| format!(", region {it}")).unwrap_or_default();
        let (cloud, project) = (cloud.unwrap_or_default(), self.of_project("name"));
        printable(&format!("cloud {cloud}, project {project}{region}"))
    }

    /// From here on, an outage is sat out.
    pub fn be_patient(&self) {
        self.patience.set(Patience::WATCHING);
    }

    /// Whether Keystone lets this login make no trust. The one asked for could never be made.
    pub(crate) fn is_refused_trusts(&self) -> bool {
        let user = self.token.borrow().facts["user"]["id"].clone();
        let trust = json!({"trust": {
            "trustor_user_id": user, "trustee_user_id": "0".repeat(32), "impersonation": false,
        }});
        let url = self.settings.in_keystone("OS-TRUST/trusts");
        let ask = || self.send(Keystone, &Method::POST, &url, Some(&trust));
        self.settings.is_application()
            && ask().is_err_and(|it| it.status() == Some(StatusCode::FORBIDDEN))
    }

    /// With none named, it is that of the first Heat. The servers of its stacks are there too.
    fn region(&self, service: Service) -> Option<String> {
        let token = self.token.borrow();
        let interfaces = self.settings.interfaces(Heat);
        let of_interface = |name| token.endpoints(Heat).find(|it| it["interface"] == name);
        let of_heat =
            || interfaces.iter().map(String::as_str).find_map(of_interface)?["region"].as_str();
        self.settings.region(service).or_else(of_heat).map(str::to_owned)
    }

    fn endpoint(&self, service: Service) -> Result<Url, CloudError> {
        let (interfaces, region) = (self.settings.interfaces(service), self.region(service));
        let (token, project) = (self.token.borrow(), self.project_id());
        let is_near = |it: &&Json| region.is_none() || it["region"].as_str() == region.as_deref();
        let listed = interfaces.iter().find_map(|interface| {
            token.endpoints(service).filter(is_near).find(|it| it["interface"] == *interface)
        });
        let url = self.settings.endpoint_override(service);
        let url = url.as_deref().or_else(|| listed?["url"].as_str());
        let url =
            url.map(|it| it.replace("%(project_id)s", &project).replace("%(tenant_id)s", &project));
        url.and_then(|it| Url::parse(&it).ok()).ok_or_else(|| {
            match token.endpoints(service).next() {
                Some(_) => {
                    CloudError::Missing { service, interface: interfaces.join("` or `"), region }
                }
                None => CloudError::Absent(service),
            }
        })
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
        let exchange =
            || self.web.exchange(service, method, url, Some(&self.token.borrow().secret), body);
        let mut reply = exchange();
        // The token has expired.
        if reply.as_ref().is_ok_and(|it| it.status == StatusCode::UNAUTHORIZED) {
            self.patience.get().persist(|| self.log_in())?;
            reply = exchange();
        }
        let reply = reply.and_then(Reply::accepted).map_err(|error| self.without_secrets(error))?;
        if method == Method::GET { reply.json() } else { Ok(reply.json().unwrap_or_default()) }
    }

    fn without_secrets(&self, mut error: CloudError) -> CloudError {
        if let CloudError::Refused { message: text, .. }
        | CloudError::Incomplete(text)
        | CloudError::Unanswered { cause: text, .. } = &mut error
        {
            let token = self.token.borrow();
            let secrets = self.settings.secrets().chain([token.secret.as_str()]);
            secrets.filter(|it| !it.is_empty()).for_each(|it| *text = text.replace(it, MASK));
        }
        error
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
