//! The custom constraints that need no cloud.

use std::net::IpAddr;

use ipnet::IpNet;

/// A year that is over, since results must not depend on the clock.
const PAST_YEAR: u16 = 2025;

/// What `text` must be, if it is not.
pub(super) fn unmet(name: &str, text: &str) -> Option<&'static str> {
    let is_address = || text.parse::<IpAddr>().is_ok();
    let is_cidr =
        || text.parse::<IpNet>().is_ok_and(|net| text.contains(':') || net.to_string() == text);
    let year = || text.trim().get(..4)?.parse::<u16>().ok();
    let (holds, what) = match name {
        "ip_addr" => (is_address(), "an IP address"),
        "net_cidr" => (is_cidr(), "a CIDR such as 10.0.0.0/24"),
        "ip_or_cidr" => (is_address() || is_cidr(), "an IP address or a CIDR"),
        "mac_addr" => (is_mac(text), "a MAC address"),
        "dns_name" => (is_dns_name(text), "a DNS name in lower case"),
        "rel_dns_name" => {
            (is_dns_name(text) && !text.ends_with('.'), "a DNS name without a final dot")
        }
        "dns_domain" => (
            text.is_empty() || (is_dns_name(text) && text.ends_with('.')),
            "a DNS name with a final dot",
        ),
        "iso_8601" => (year().is_some(), "a time such as 2030-01-31T12:00:00"),
        "expiration" => {
            (text.is_empty() || year().is_some_and(|year| year > PAST_YEAR), "a time in the future")
        }
        "json_string" => {
            (text.is_empty() || serde_json::from_str::<serde_json::Value>(text).is_ok(), "JSON")
        }
        _ => return None,
    };
    (!holds).then_some(what)
}

fn is_mac(text: &str) -> bool {
    let groups: Vec<_> = text.split([':', '-', '.']).collect();
    let widths = match groups.len() {
        6 => 1..=2,
        3 => 1..=4,
        2 => 5..=6,
        1 => 11..=12,
        _ => return false,
    };
    groups.iter().all(|g| widths.contains(&g.len()) && g.bytes().all(|b| b.is_ascii_hexdigit()))
}

fn is_dns_name(text: &str) -> bool {
    let is_label = |label: &str| {
        (1..=63).contains(&label.len())
            && label.trim_matches('-') == label
            && label.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'-'))
    };
    let name = text.strip_suffix('.').unwrap_or(text);
    text.is_empty() || (name.len() <= 255 && name.split('.').all(is_label))
}
