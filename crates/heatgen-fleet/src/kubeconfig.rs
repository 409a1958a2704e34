//! A manager's kubeconfig, made to work from outside.

use std::net::IpAddr;

use heatgen_yaml::{Source, Writer};
use url::Url;

/// Where the API is reached from outside.
pub enum Public<'a> {
    /// The API's certificate is made for it.
    Url(&'a str),
    /// Of a manager.
    Address(Option<IpAddr>),
}

pub fn pointed_at(config: &str, public: Public<'_>) -> Option<String> {
    let mut config = heatgen_yaml::read(&Source::new("", config)).ok()?.root.to_json();
    let cluster = config.pointer_mut("/clusters/0/cluster")?.as_object_mut()?;
    let mut server = Url::parse(cluster.get("server")?.as_str()?).ok()?;
    match public {
        Public::Url(url) => drop(cluster.insert("server".to_owned(), url.into())),
        Public::Address(Some(address)) => {
            cluster.insert("tls-server-name".to_owned(), server.host_str()?.into());
            server.set_ip_host(address).ok()?;
            cluster.insert("server".to_owned(), server.origin().ascii_serialization().into());
        }
        Public::Address(None) => {}
    }
    let mut writer = Writer::default();
    config.as_object()?.iter().for_each(|(key, value)| writer.top(key, &value.clone().into()));
    Some(writer.finish())
}

#[cfg(test)]
mod tests {
    use super::*;

    const CONFIG: &str = "clusters:\n- cluster:\n    server: https://10.0.0.5:6443\nusers: []\n";

    #[test]
    fn the_server_becomes_the_public_one() {
        let cluster = |public| {
            let config: serde_json::Value =
                serde_yaml::from_str(&pointed_at(CONFIG, public).unwrap()).unwrap();
            config["clusters"][0]["cluster"].to_string()
        };
        assert_eq!(
            cluster(Public::Url("https://192.0.2.1:6443")),
            r#"{"server":"https://192.0.2.1:6443"}"#
        );
        assert_eq!(
            cluster(Public::Address(Some([192, 0, 2, 7].into()))),
            r#"{"server":"https://192.0.2.7:6443","tls-server-name":"10.0.0.5"}"#
        );
        assert!(pointed_at("Please log in as debian", Public::Address(None)).is_none());
    }
}
