use std::collections::BTreeSet;

use heatgen_hot::Value;
use heatgen_yaml::nearest;

use super::{Check, Report, Rule, Severity, Subject};
use crate::check::networks::SERVER;
use crate::check::user_data::{Content, Format, Part, UserData, opens, outline};

pub(super) const RULE: Rule = Rule {
    name: "unrun-user-data",
    severity: Severity::Warning,
    summary: "cloud-init will not run a server's user data, or a part of it.",
    why: "The stack completes all the same. cloud-init goes by a first line such as `#!` or \
        `#cloud-config`, or in a MIME part by its subtype, which Heat takes from the file name. \
        The default format, `HEAT_CFNTOOLS`, runs only scripts and reads no config resource. Text \
        that looks like neither shell nor cloud-config is taken to be for another program.",
    wrong: "
resources:
  server:
    type: OS::Nova::Server
    properties:
      image: ubuntu
      flavor: m1.small
      user_data_format: RAW
      user_data: |
        apt-get install -y nginx
",
    mend: ("        apt-get", "        #!/bin/sh\n        apt-get"),
    check: Check::Tree(check),
};

const CLOUD_CONFIG: &str = "#cloud-config";
const JINJA: &str = "## template: jinja";
/// How user data may start, in lower case: for cloud-init, for Windows, and as JSON or XML.
#[rustfmt::skip]
const HEADERS: [&str; 10] = [
    "#!", CLOUD_CONFIG, "#include", "#part-handler", "#cloud-boothook", "#upstart-job",
    "#ps1", "rem cmd", "{", "<",
];
/// The subtypes that leave it to the first line.
const UNTYPED: [&str; 3] = ["", "plain", "x-not-multipart"];
const SUBTYPES: &str = "cloud-boothook cloud-config cloud-config-archive cloud-config-jsonp jinja2 \
    part-handler upstart-job x-cfninitdata x-include-once-url x-include-url x-shellscript \
    x-shellscript-per-boot x-shellscript-per-instance x-shellscript-per-once";
/// Words that start a line of shell or of cloud-config, and hardly one of anything else.
const SIGNS: &str = "adduser apt apt-get bash cat cd chmod chown cp curl dnf docker echo export git \
    hostnamectl iptables ln mkdir modprobe mount mv pip pip3 python python3 reboot rm sed sh sleep \
    sudo sysctl systemctl tar touch useradd usermod wget yum zypper apt: bootcmd: chpasswd: fqdn: \
    hostname: manage_etc_hosts: mounts: package_update: package_upgrade: packages: password: \
    runcmd: ssh_authorized_keys: ssh_pwauth: timezone: users: write_files:";

/// What to look at, what is wrong, and the way out.
type Fault<'a> = (&'a Value, String, &'static str);

fn check(subject: &Subject<'_>, report: &mut Report<'_>) {
    for data in subject.all(SERVER).filter_map(|it| UserData::of(it, subject)) {
        let faults = match data.format {
            Some(Format::Cfntools) => Vec::from_iter(of_program(subject, &data)),
            Some(format) => of_content(&data.content, format == Format::SoftwareConfig),
            None => continue,
        };
        for (value, title, help) in faults {
            report.add(title, |finding| value.blame(finding, "").help(help));
        }
    }
}

fn of_program<'a>(subject: &Subject<'_>, data: &UserData<'a>) -> Option<Fault<'a>> {
    let text = data.content.value().and_then(outline).unwrap_or_default().to_lowercase();
    let is_for_cloud_init = ["#cloud-", "#include", "content-type:", JINJA]
        .iter()
        .any(|it| text.trim_start().starts_with(it));
    let title = match data.content {
        _ if subject
            .target(data.given)
            .is_some_and(|it| it.builtin_name().starts_with("OS::Heat::")) =>
        {
            "the server gets the id of this config, and not its text"
        }
        Content::Text(text) if !is_for_cloud_init => return of_text(text),
        _ => "the format `HEAT_CFNTOOLS` runs only scripts",
    };
    Some((data.given, title.into(), "set `user_data_format: RAW`"))
}

/// `is_copied` tells whether Heat moves its parts into another MIME text.
fn of_content<'a>(content: &Content<'a>, is_copied: bool) -> Vec<Fault<'a>> {
    let parts = match content {
        Content::Text(text) => return Vec::from_iter(of_text(text)),
        Content::CloudConfig(_) => return Vec::new(),
        Content::Mime(parts) => parts,
    };
    let has_handler = parts.iter().any(|it| it.subtype().is_none_or(|it| it == "part-handler"));
    let (mut faults, mut scripts) = (Vec::new(), BTreeSet::new());
    for part in parts {
        let is_script = part.subtype() == Some("x-shellscript");
        let name = part.item.get("filename").and_then(Value::as_text).filter(|_| is_script);
        let of_name = name.filter(|it| !scripts.insert(*it)).map(|name| {
            (
                part.item,
                format!("this script overwrites an earlier `{name}`"),
                "give it another `filename`",
            )
        });
        match of_name.or_else(|| of_part(part, has_handler, is_copied)) {
            Some(fault) => faults.push(fault),
            None if is_script
                || part.is_spliced()
                || part.subtype().is_some_and(|it| UNTYPED.contains(&it)) =>
            {
                faults.extend(of_content(&part.content, true));
            }
            None => {}
        }
    }
    faults
}

fn of_part<'a>(part: &Part<'a>, has_handler: bool, is_copied: bool) -> Option<Fault<'a>> {
    let is_mime = matches!(part.content, Content::Mime(_));
    let text = part.content.value().and_then(outline).map(|it| it.to_lowercase());
    let is_plain = matches!(part.content, Content::CloudConfig(_))
        || text.is_some_and(|it| !it.contains("multipart/"));
    let is_ignored =
        |name: &&str| !UNTYPED.contains(name) && SUBTYPES.split_whitespace().all(|it| it != *name);
    let (title, help) = if part.is_spliced() && is_plain {
        ("Heat drops this part, since it is not MIME".into(), "remove `type: multipart`")
    } else if is_mime && !part.is_spliced() {
        ("cloud-init does not unpack this part".into(), "add `type: multipart`")
    } else if is_copied && part.content.needs_base64() {
        ("Heat garbles this part, since it is not all ASCII".into(), "retype the other characters")
    } else {
        let name = part.subtype().filter(is_ignored).filter(|_| !has_handler && !is_mime)?;
        let help =
            "remove `filename`, or give a `subtype` such as `x-shellscript` or `cloud-config`";
        (format!("cloud-init ignores a part of type `text/{name}`"), help)
    };
    Some((part.item, title, help))
}

fn of_text(value: &Value) -> Option<Fault<'_>> {
    let is_mime = |it: &str| it.starts_with("Content-Type:") && it.contains("MIME-Version:");
    if opens(value, is_mime) {
        return None;
    }
    let whole = outline(value)?.to_lowercase();
    let text = whole.strip_prefix(JINJA).map_or(&*whole, str::trim_start);
    let first = text.trim_start().lines().next()?.trim_end();
    let is_sign = |word: &str| {
        word.starts_with("#!/")
            || word == CLOUD_CONFIG
            || SIGNS.split_whitespace().any(|it| it == word)
    };
    let (title, help) = if first.starts_with("#!") && !text.starts_with("#!") {
        ("this script cannot start, since `#!` is not its first text", "remove what is before it")
    } else if text.starts_with("#!") && text.split('\n').next()?.ends_with('\r') {
        let help = "save it with LF line ends: cloud-init mends them, but CirrOS and \
            `HEAT_CFNTOOLS` do not";
        ("the `#!` line of this script ends in a carriage return", help)
    } else if HEADERS.iter().any(|it| first.starts_with(it)) || text.contains("mime-version:") {
        return None;
    } else if first.starts_with("content-type:") {
        ("cloud-init does not take this for MIME", "add the header `MIME-Version: 1.0`")
    } else if text.starts_with('\u{feff}') {
        ("a byte order mark hides the first line of this user data", "save it as plain UTF-8")
    } else if nearest(first, [CLOUD_CONFIG]).is_some() {
        ("the first line of this user data is misspelt", "write `#cloud-config`")
    } else if text.lines().filter_map(|it| it.split_whitespace().next()).any(is_sign) {
        ("this user data does not say what it is", "start it with `#!/bin/sh` or `#cloud-config`")
    } else {
        return None;
    };
    Some((value, title.into(), help))
}
