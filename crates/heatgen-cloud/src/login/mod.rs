//! Gets a token from Keystone.

mod files;
mod settings;
pub(crate) mod web;

use http::{Method, StatusCode};
use openstack_sdk::config::CloudConfig;
use openstack_sdk::types::ServiceType;
use openstack_sdk::{AuthError, OpenStack, OpenStackError};
use secrecy::ExposeSecret;
use serde_json::{Value as Json, json};
use url::Url;
// The SDK finds a way to log in only if its crate is linked.
use {
    openstack_sdk_auth_applicationcredential as _, openstack_sdk_auth_oidcaccesstoken as _,
    openstack_sdk_auth_oidcclientcredentials as _, openstack_sdk_auth_password as _,
};

pub(crate) use self::settings::Settings;
use self::web::{REQUEST_SECONDS, Web};
use crate::Service::Keystone;
use crate::error::root_cause;
use crate::{CloudError, Service};

const APPLICATION_CREDENTIAL: &str = "v3applicationcredential";

#[derive(Default)]
pub(crate) struct Token {
    pub(crate) secret: String,
    /// Its project and its catalog, as Keystone gives them.
    pub(crate) facts: Json,
}

impl Token {
    /// A new one each time. One that is made from another would end with that.
    pub(crate) fn get(settings: &Settings, web: &Web) -> Result<Self, CloudError> {
        let is_by_name = settings.get("application_credential_id").is_none();
        match settings.get("application_credential_name") {
            Some(name) if is_by_name && settings.is_application() => by_name(name, settings, web),
            _ => by_sdk(settings),
        }
    }

    /// Each endpoint of a service, with its `interface`, `region` and `url`.
    pub(crate) fn endpoints(&self, service: Service) -> impl Iterator<Item = &Json> {
        let catalog = self.facts["catalog"].as_array().map_or(&[][..], Vec::as_slice);
        let of_type = move |name| catalog.iter().filter(move |it| it["type"] == name);
        let entries = service.types().iter().copied().flat_map(of_type);
        entries.filter_map(|it| it["endpoints"].as_array()).flatten()
    }
}

impl Settings {
    pub(crate) fn is_application(&self) -> bool {
        self.auth_type() == APPLICATION_CREDENTIAL
    }

    pub(crate) fn in_keystone(&self, path: &str) -> Url {
        let mut url = self.keystone.clone();
        let root = url.path().trim_end_matches('/').trim_end_matches("/v3").to_owned();
        url.set_path(&format!("{root}/v3/{path}"));
        url
    }
}

/// The SDK drops a credential's name.
fn by_name(name: &str, settings: &Settings, web: &Web) -> Result<Token, CloudError> {
    let domain = match settings.get("user_domain_id") {
        Some(id) => json!({"id": id}),
        None => json!({"name": settings.get("user_domain_name")}),
    };
    let user = match (settings.get("user_id"), settings.get("username")) {
        (Some(id), _) => json!({"id": id}),
        (_, Some(name)) => json!({"name": name, "domain": domain}),
        _ => return Err(CloudError::Incomplete("a credential's name takes `username` too".into())),
    };
    let secret = settings.get("application_credential_secret");
    let body = json!({"auth": {"identity": {
        "methods": ["application_credential"],
        "application_credential": {"name": name, "secret": secret, "user": user},
    }}});
    let url = settings.in_keystone("auth/tokens");
    let answer = web.exchange(Keystone, &Method::POST, &url, None, Some(&body))?.accepted()?;
    let secret = answer.header("x-subject-token").unwrap_or_default().to_owned();
    Ok(Token { secret, facts: answer.json()?["token"].take() })
}

fn by_sdk(settings: &Settings) -> Result<Token, CloudError> {
    let config: CloudConfig = serde_json::from_value(settings.for_sdk(REQUEST_SECONDS))
        .map_err(|_| CloudError::Incomplete("a setting under `auth` is not text".into()))?;
    let log_in = || -> Result<_, Box<OpenStackError>> {
        let sdk = OpenStack::new_no_auth(&config)?;
        sdk.discover_service_endpoint(&ServiceType::Identity)?;
        sdk.authorize(None, false, true)?;
        Ok(sdk)
    };
    let sdk = log_in().map_err(|error| sorted(*error, &settings.keystone))?;
    let secret = sdk.get_auth_token().map(|it| it.expose_secret().to_owned()).unwrap_or_default();
    Ok(Token { secret, facts: json!(sdk.get_auth_info())["token"].take() })
}

fn sorted(error: OpenStackError, keystone: &Url) -> CloudError {
    let refused = |code: u16, message: String| {
        let status = StatusCode::from_u16(code).unwrap_or(StatusCode::UNAUTHORIZED);
        CloudError::Refused { service: Keystone, status, message, wait: None }
    };
    let cause = root_cause(&error).lines().next().unwrap_or_default().to_owned();
    match error {
        OpenStackError::AuthError { source: AuthError::Identity(error) } => {
            refused(error.code.try_into().unwrap_or_default(), error.message)
        }
        OpenStackError::AuthError { source: AuthError::UnknownAuth { code, .. } } => {
            refused(code, String::new())
        }
        OpenStackError::AuthError { source: AuthError::Reqwest { source } } => {
            CloudError::of_transport(Keystone, source.url().unwrap_or(keystone), &source)
        }
        OpenStackError::AuthError { .. } | OpenStackError::AuthHelperError { .. } => {
            CloudError::Incomplete(cause)
        }
        _ => {
            let origin = keystone.origin().ascii_serialization();
            CloudError::Unanswered { service: Keystone, origin, cause }
        }
    }
}
