//! Forms of text that heatgen and Heat both check.

use heatgen_yaml::{Diagnostic, Node};

use crate::reading::{Domain, Form, scalar};

/// The first whose kubeadm reads the configuration that the boot script writes.
const OLDEST_KUBERNETES: (u32, u32) = (1, 31);

type Spelt = Result<Option<String>, Diagnostic>;

/// `spell` gives the text in its one right spelling.
fn pattern(
    [regex, meaning, example]: [&'static str; 3],
    spell: fn(&str, &Node) -> Spelt,
) -> Form<String> {
    Form::new(Domain::Pattern { regex, meaning }, move |node| {
        let spelt = scalar::word(node).map_or(Ok(None), |typed| spell(typed, node))?;
        let wrong = || scalar::expected(meaning, node).help(format!("for example `{example}`"));
        spelt.ok_or_else(wrong)
    })
}

fn or_nothing(form: Form<String>) -> Form<String> {
    let domain = form.domain.clone();
    form.or_blank(domain).map(Option::unwrap_or_default)
}

pub(crate) fn interface() -> Form<String> {
    let meaning = "an interface name of 1 to 15 letters, digits and `_.-`";
    pattern(["[A-Za-z0-9_.-]{1,15}", meaning, "ens4"], spell_interface)
}

pub(crate) fn optional_interface() -> Form<String> {
    let meaning = "an interface name of up to 15 letters, digits and `_.-`";
    or_nothing(pattern(["[A-Za-z0-9_.-]{0,15}", meaning, "ens4"], spell_interface))
}

fn spell_interface(name: &str, _: &Node) -> Spelt {
    let is_allowed = |it: char| it.is_ascii_alphanumeric() || "_.-".contains(it);
    Ok(((1..=15).contains(&name.len()) && name.chars().all(is_allowed)).then(|| name.into()))
}

pub(crate) fn url() -> Form<String> {
    let about = [r"https?://\S+", "an http or https URL", "https://mirror.example.com/ubuntu"];
    pattern(about, |it, _| Ok((is_url(it) && !it.contains(char::is_whitespace)).then(|| it.into())))
}

pub(crate) fn optional_https_url() -> Form<String> {
    let about = [r"(https://\S+)?", "an https URL, or nothing", "https://mirror.example.org"];
    or_nothing(pattern(about, |it, _| {
        let is_right = it.starts_with("https:") && is_url(it) && !it.contains(char::is_whitespace);
        Ok(is_right.then(|| it.into()))
    }))
}

pub(super) fn is_url(text: &str) -> bool {
    matches!(text.split_once("://"), Some(("http" | "https", rest)) if !rest.is_empty())
}

pub(crate) fn proxy_url() -> Form<String> {
    let meaning = "an http or https URL with only a host and a port, or nothing";
    let about = [r"(https?://[^\s/@]+/?)?", meaning, "http://proxy.example.org:3128"];
    or_nothing(pattern(about, |typed, node| {
        if typed.contains('@') {
            return Err(scalar::unquoted(node, "the proxy's URL holds a login")
                .help("env files are committed: have the proxy admit the cloud by its address"));
        }
        let url = typed.trim_end_matches('/').to_lowercase();
        let is_allowed = |it: char| it.is_ascii_alphanumeric() || ".:[]_-".contains(it);
        let is_host = url.split_once("://").is_some_and(|(_, it)| it.chars().all(is_allowed));
        Ok((is_url(&url) && is_host).then_some(url))
    }))
}

pub(crate) fn certificates() -> Form<String> {
    let regex = r"([\s\S]*-----BEGIN CERTIFICATE-----[\s\S]+)?";
    let about = [regex, "certificates in PEM form, or nothing", "-----BEGIN CERTIFICATE-----..."];
    or_nothing(pattern(about, |typed, node| super::pem_text::read(typed, node).map(Some)))
}

pub(crate) fn image_repository() -> Form<String> {
    let meaning = "a registry and a path in it, in lower case";
    pattern(["[a-z0-9][a-z0-9._:/-]*", meaning, "registry.example.org/k8s"], |typed, _| {
        let repository = typed.trim_end_matches('/').to_lowercase();
        let is_part = |part: &str| {
            part.starts_with(|it: char| it.is_ascii_alphanumeric())
                && part.chars().all(|it| it.is_ascii_alphanumeric() || "._:-".contains(it))
        };
        Ok(repository.split('/').all(is_part).then_some(repository))
    })
}

pub(crate) fn kubernetes_version() -> Form<String> {
    let meaning = "a version of three numbers, from 1.31.0 on";
    pattern([r"[0-9]+\.[0-9]+\.[0-9]+", meaning, "1.34.3"], |typed, _| {
        Ok(three_numbers(typed).filter(|it| minor_release(it) >= Some(OLDEST_KUBERNETES)))
    })
}

pub(crate) fn kubectl_version() -> Form<String> {
    let about = [r"([0-9]+\.[0-9]+\.[0-9]+)?", "a version of three numbers, or nothing", "1.34.3"];
    or_nothing(pattern(about, |typed, _| Ok(three_numbers(typed))))
}

pub(crate) fn k0s_version() -> Form<String> {
    let about = [r"(v[0-9]\S*\+k0s\.\S+)?", "a k0s version, or nothing", "v1.36.3+k0s.2"];
    or_nothing(pattern(about, |typed, _| {
        let (kubernetes, build) = typed.split_once("+k0s.").unwrap_or_default();
        let release = kubernetes.split('-').next().and_then(three_numbers);
        let is_right =
            release.is_some() && !build.is_empty() && !typed.contains(char::is_whitespace);
        Ok(is_right.then(|| format!("v{}", typed.trim_start_matches(['v', 'V']))))
    }))
}

/// The first two numbers of a version.
pub(crate) fn minor_release(version: &str) -> Option<(u32, u32)> {
    let mut numbers = version.trim_start_matches('v').split('.').map(str::parse);
    Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
}

fn three_numbers(typed: &str) -> Option<String> {
    let version = typed.trim_start_matches(['v', 'V']);
    let is_number = |part: &str| !part.is_empty() && part.bytes().all(|it| it.is_ascii_digit());
    (version.split('.').count() == 3 && version.split('.').all(is_number)).then(|| version.into())
}

pub(crate) fn huge_pages() -> Form<String> {
    let meaning = "GB in 1 GB pages, a comma, and an even number of MB in 2 MB pages";
    pattern(["[0-9]+,[0-9]+", meaning, "4,512"], |typed, _| {
        let (gigabytes, megabytes) = typed.split_once(',').unwrap_or_default();
        Ok(match [gigabytes, megabytes].map(|it| it.trim().parse::<u32>()) {
            [Ok(large), Ok(small)] if small.is_multiple_of(2) => Some(format!("{large},{small}")),
            _ => None,
        })
    })
}

pub(crate) fn ssh_public_key() -> Form<String> {
    let regex = r"\s*(ssh|ecdsa|sk)-\S+ +AAAA[\s\S]+";
    pattern([regex, "an SSH public key in OpenSSH form", "ssh-ed25519 AAAA... you@host"], spell_key)
}

pub(super) fn spell_key(typed: &str, node: &Node) -> Spelt {
    const WAY_OUT: &str = "paste the one line of a `.pub` file, such as ~/.ssh/id_ed25519.pub";
    match key_flaw(typed) {
        None => Ok(Some(typed.to_owned())),
        Some(PRIVATE_KEY) => Err(scalar::unquoted(node, PRIVATE_KEY)
            .help(WAY_OUT)
            .help("if this file has been shared or committed, replace the key")),
        Some(flaw) => Err(Diagnostic::error(flaw).at(&node.span, "").help(WAY_OUT)),
    }
}

const PRIVATE_KEY: &str = "this is a private key";

pub(crate) fn key_flaw(typed: &str) -> Option<&'static str> {
    match ssh_key::PublicKey::from_openssh(typed) {
        _ if typed.contains("PRIVATE KEY") || typed.starts_with("PuTTY-User-Key-File") => {
            Some(PRIVATE_KEY)
        }
        _ if typed.contains('\n') => Some("an SSH public key is one line"),
        Ok(_) => None,
        Err(_) => Some("this SSH public key is cut short or damaged"),
    }
}
