//! What can go wrong with a request, and the way out.

use std::error::Error;
use std::time::Duration;

use derive_more::Display;
use heatgen_yaml::Diagnostic;
use http::StatusCode;

#[derive(Clone, Copy, Debug, Display, PartialEq, Eq)]
pub enum Service {
    Keystone,
    Heat,
    Nova,
    Neutron,
    Glance,
    Cinder,
    Octavia,
}

#[derive(Debug)]
pub enum CloudError {
    /// The settings do not make a login.
    Incomplete(String),
    /// The cloud has no such service in any region.
    Absent(Service),
    /// Heat has failed for want of a trust, which Keystone refuses to this login.
    NoTrust,
    /// The catalog has no endpoint of it for the region and the interface.
    Missing {
        service: Service,
        interface: String,
        region: Option<String>,
    },
    /// No connection came about, so nothing was sent.
    Unreachable {
        service: Service,
        origin: String,
        cause: String,
    },
    /// The request may have arrived, but no whole answer did.
    Unanswered {
        service: Service,
        origin: String,
        cause: String,
    },
    Refused {
        service: Service,
        status: StatusCode,
        message: String,
        wait: Option<Duration>,
    },
    /// Two stacks have one name.
    Twins {
        name: String,
        ids: Vec<String>,
    },
    /// The answer is not what the API reference describes.
    Garbled {
        service: Service,
        cause: String,
    },
}

impl Service {
    /// Its types in a catalog, the official one first.
    pub(crate) fn types(self) -> &'static [&'static str] {
        match self {
            Self::Keystone => &["identity"],
            Self::Heat => &["orchestration"],
            Self::Nova => &["compute"],
            Self::Neutron => &["network"],
            Self::Glance => &["image"],
            Self::Cinder => &["block-storage", "volumev3", "volume"],
            Self::Octavia => &["load-balancer"],
        }
    }

    /// The version in a path, which the catalog leaves out for some.
    pub(crate) fn version(self) -> Option<&'static str> {
        match self {
            Self::Neutron => Some("v2.0"),
            Self::Glance | Self::Octavia => Some("v2"),
            _ => None,
        }
    }
}

impl CloudError {
    /// Sorts a failure of the HTTP client.
    pub(crate) fn of_transport(service: Service, url: &url::Url, error: &reqwest::Error) -> Self {
        let (origin, cause) = (url.origin().ascii_serialization(), root_cause(error));
        match error.is_connect() {
            true => Self::Unreachable { service, origin, cause },
            false => Self::Unanswered { service, origin, cause },
        }
    }

    pub fn status(&self) -> Option<StatusCode> {
        if let Self::Refused { status, .. } = self { Some(*status) } else { None }
    }

    /// Whether the service has judged the request itself, and said no.
    pub fn is_verdict(&self) -> bool {
        matches!(self, Self::NoTrust)
            || matches!(self.status(), Some(StatusCode::BAD_REQUEST | StatusCode::CONFLICT))
    }

    /// Whether this cloud does not offer the call, or not to this user.
    pub(crate) fn is_withheld(&self) -> bool {
        matches!(self, Self::Missing { .. } | Self::Absent(_))
            || matches!(self.status(), Some(StatusCode::FORBIDDEN | StatusCode::NOT_FOUND))
    }

    pub(crate) fn title(&self) -> String {
        match self {
            Self::Incomplete(cause) => format!("cannot log in: {cause}"),
            Self::Absent(service) => format!("this cloud has no {service}"),
            Self::NoTrust => {
                "Heat needs a trust, which this application credential may not make".to_owned()
            }
            Self::Missing { service, interface, region } => {
                let place = region.as_ref().map(|it| format!(" in the region `{it}`"));
                let place = place.unwrap_or_default();
                format!(
                    "the cloud's catalog has no {service} with the interface `{interface}`{place}"
                )
            }
            Self::Unreachable { service, origin, cause } => {
                format!("cannot reach {service} at {origin}: {cause}")
            }
            Self::Unanswered { service, origin, cause } => {
                format!("{service} at {origin} does not answer: {cause}")
            }
            Self::Refused { service, status, message, .. } if message.is_empty() => {
                format!("{service} answers {status}")
            }
            Self::Refused { service, status, message, .. } => {
                format!("{service} answers {status}: {message}")
            }
            Self::Twins { name, ids } => {
                format!("{} stacks are named {name}: {}", ids.len(), ids.join(", "))
            }
            Self::Garbled { service, cause } => format!("cannot read {service}'s answer: {cause}"),
        }
    }

    fn way_out(&self) -> &'static str {
        match (self, self.status().map(|it| it.as_u16())) {
            (Self::Incomplete(_), _) => {
                "give a password, an application credential, a token, or for OpenID Connect \
                 `v3oidcaccesstoken` or `v3oidcclientcredentials`"
            }
            (Self::Absent(_), _) => "ask the cloud's administrators whether they offer it",
            (Self::NoTrust, _) => {
                "log in with a password or a token; some clouds also take a credential that was \
                 made with `--unrestricted`"
            }
            (_, Some(300..=399)) => {
                "a token goes to no other origin; if you trust that one, name it as the service's \
                 `_endpoint_override` in clouds.yaml"
            }
            (Self::Twins { .. }, _) => {
                "run `heatgen destroy`, which asks about each, and keep at most one"
            }
            (Self::Missing { .. }, _) => "check `region_name` and `interface`",
            (Self::Unreachable { cause, .. }, _) if cause.contains("certificate") => {
                "if a private CA signed it, name that CA's file as `cacert`, or in OS_CACERT"
            }
            (Self::Unreachable { .. } | Self::Garbled { .. }, _) => {
                "check the address, your network, and HTTPS_PROXY"
            }
            (_, Some(401)) => {
                "check the user, the password and the project, or the application credential"
            }
            (_, Some(403)) => "ask the cloud's administrators for a role that may do this",
            (_, Some(400..=428)) => "mend that, and run this again",
            _ => "run this again later",
        }
    }
}

impl From<CloudError> for Diagnostic {
    fn from(error: CloudError) -> Self {
        Self::error(error.title()).help(error.way_out())
    }
}

/// The SDK wraps it in words that tell a user nothing.
pub(crate) fn root_cause(error: &(dyn Error + 'static)) -> String {
    std::iter::successors(Some(error), |&it| it.source()).last().unwrap_or(error).to_string()
}
