//! `make_url`.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::{Call, Outcome, Stop};
use crate::{Shape, Value};

const PARTS: [&str; 8] =
    ["scheme", "username", "password", "host", "port", "path", "query", "fragment"];

/// What Python's `quote` escapes when nothing is declared safe.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'_').remove(b'.').remove(b'-').remove(b'~');
const IN_PATH: &AsciiSet = &ESCAPED.remove(b'/');
const IN_HOST: &AsciiSet = &ESCAPED.remove(b':');

/// The common schemes after which Python writes `//` even without a host.
const WITH_AUTHORITY: [&str; 10] =
    ["file", "ftp", "git", "http", "https", "nfs", "rsync", "sftp", "ws", "wss"];

pub(super) fn make_url(call: &Call<'_>) -> Outcome {
    let parts = call.map(call.arguments)?;
    call.only_keys(parts, &PARTS)?;
    for (name, value) in parts.iter() {
        check_part(call, name, value)?;
    }
    if !call.arguments.is_known() {
        return Err(Stop::Unknown);
    }
    let part = |name| parts.get(name).and_then(Value::as_text).unwrap_or_default();
    let (scheme, mut path) = (part("scheme"), quote(part("path"), IN_PATH));
    let port = parts.get("port").map(plain).unwrap_or_default();
    let authority =
        credentials(part("username"), part("password")) + &host(part("host")) + &after(":", &port);
    if !authority.is_empty() || WITH_AUTHORITY.contains(&scheme) {
        let slash = if path.is_empty() || path.starts_with('/') { "" } else { "/" };
        path = format!("//{authority}{slash}{path}");
    }
    let query = parts.get("query").and_then(Value::as_map).into_iter().flat_map(|map| map.iter());
    let field = |text: &str| quote(text, IN_PATH).replace("%20", "+");
    let query: Vec<_> = query.map(|(k, v)| format!("{}={}", field(k), field(&plain(v)))).collect();
    let (query, fragment) = (query.join("&"), quote(part("fragment"), IN_PATH));
    let colon = if scheme.is_empty() { "" } else { ":" };
    let url = format!("{scheme}{colon}{path}{}{}", after("?", &query), after("#", &fragment));
    Ok(url.as_str().into())
}

fn check_part(call: &Call<'_>, name: &str, value: &Value) -> Outcome<()> {
    let is_port = |port: i64| (1..=65535).contains(&port);
    match name {
        "port" if value.is_known() && !value.python_int().is_some_and(is_port) => {
            Err(call.refuse(value, format!("needs a port from 1 to 65535, not {value}")))
        }
        "scheme" if value.mentions(":") => Err(call.refuse(value, "needs a scheme without `:`")),
        "port" => Ok(()),
        "query" => call.expect(value, &[Shape::MAP]).map(drop),
        _ => call.expect(value, &[Shape::Text]).map(drop),
    }
}

fn credentials(username: &str, password: &str) -> String {
    let both = quote(username, ESCAPED) + &after(":", &quote(password, ESCAPED));
    if both.is_empty() { both } else { both + "@" }
}

fn host(name: &str) -> String {
    let bare = name.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(name);
    let quoted = quote(bare, IN_HOST);
    if quoted.contains(':') { format!("[{quoted}]") } else { quoted }
}

fn after(mark: &str, text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("{mark}{text}") }
}

fn plain(value: &Value) -> String {
    value.python_text().as_text().unwrap_or_default().to_owned()
}

fn quote(text: &str, escaped: &'static AsciiSet) -> String {
    utf8_percent_encode(text, escaped).to_string()
}
