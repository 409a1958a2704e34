//! `heatgen init`.

mod choices;
mod github;
mod stacks;
mod text;

use std::net::Ipv4Addr;

use heatgen_cloud::Session;
use heatgen_yaml::Diagnostic;
use ipnet::Ipv4Net;

use self::text::Edit;
use super::schema::Format;
use crate::failure::{Answer, Failure};
use crate::folder::Folder;
use crate::login::Verbosity;
use crate::{console, new_files, project};

/// Start a project: a commented heatgen.yaml, one profile, and schemas for your editor
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  heatgen init --template kubernetes && heatgen render prod\n  heatgen init --github"
)]
pub(crate) struct Args {
    /// The kind of project [default: lab]
    #[arg(long, value_enum, ignore_case = true)]
    template: Option<Starter>,
    /// Also write a GitHub Actions workflow, a pre-commit hook and .gitattributes; in a project
    /// that exists, only those, and among templates of your own, only a workflow for them
    #[arg(long)]
    github: bool,
    /// Use an image, flavors and a network of this cloud in clouds.yaml; with no name, of the
    /// cloud in the OS_* variables
    #[arg(long, value_name = "NAME")]
    os_cloud: Option<Option<String>>,
    /// The addresses or ranges that you connect from, with commas between
    #[arg(long, value_name = "RANGES", value_delimiter = ',', value_parser = range)]
    admins: Vec<Ipv4Net>,
    /// DNS servers for the control network [default: those of the cloud's subnets]
    #[arg(long, value_name = "ADDRESSES", value_delimiter = ',')]
    dns: Vec<Ipv4Addr>,
    #[command(flatten)]
    verbosity: Verbosity,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Starter {
    /// A closed, highly available Kubernetes cluster
    Kubernetes,
    /// Plain servers behind a bastion
    Servers,
    /// A lab for OpenStack on Kubernetes, with many roles and networks
    Lab,
}

fn range(text: &str) -> Result<Ipv4Net, String> {
    let (text, form) = (text.trim(), "write an IPv4 address, or a range such as 192.0.2.0/24");
    let range = text.parse().or(text.parse::<Ipv4Addr>().map(Ipv4Net::from)).or(Err(form))?;
    match range.trunc() {
        whole if whole == range => Ok(range),
        whole => Err(format!("write {whole}, or for the one address {}", range.addr())),
    }
}

impl Args {
    pub(crate) fn run(mut self, folder: &Folder) -> Result<Answer, Failure> {
        let is_new = !project::is_in(folder);
        if self.github && is_new && self.template.is_none() && self.os_cloud.is_none() {
            let stacks = stacks::in_folder(folder)?;
            if !stacks.is_empty() {
                return github::write_for_templates(&stacks, folder).map(|()| Answer::Yes);
            }
        }
        if !self.github || self.template.is_some() || self.os_cloud.is_some() || is_new {
            self.start(folder)?;
        }
        if self.github {
            github::write(folder)?;
        }
        Ok(Answer::Yes)
    }

    fn start(&mut self, folder: &Folder) -> Result<(), Failure> {
        let starter = self.template.unwrap_or(Starter::Lab);
        let mut edits = Vec::new();
        if let Some(cloud) = &self.os_cloud {
            let session = self.verbosity.open(cloud.as_deref())?;
            edits = choices::of_cloud(&session, starter.roles_by_size())?;
            self.complete(&session);
        }
        edits.push(Edit::new(
            "admins",
            "[]",
            Vec::from_iter(self.admins.iter().map(|it| it.to_string())),
        ));
        edits.push(Edit::new(
            "dns",
            "[]",
            Vec::from_iter(self.dns.iter().map(|it| it.to_string())),
        ));
        let (name, [project, profile]) = starter.profile_and_texts();
        let files = [
            ("heatgen.yaml", text::apply(&edits, project)),
            (&format!("profiles/{name}.yaml"), text::apply(&edits, profile)),
            ("schemas/project.schema.json", Format::Project.schema()),
            ("schemas/profile.schema.json", Format::Profile.schema()),
        ];
        write_new(&files, folder)?;
        if self.template.is_none() {
            console::note(
                "\nThis is a lab for OpenStack on Kubernetes. For a cluster alone, start with\n\
                 `--template kubernetes` instead, and for plain servers with `--template servers`.",
            );
        }
        console::note("");
        if self.os_cloud.is_none() {
            console::note("Name your cloud's image, network and flavors in the files.");
        }
        if self.admins.is_empty() {
            console::note("Name your `admins` in heatgen.yaml.");
        }
        console::note(format_args!("Next:\n  {} render {name}", folder.heatgen()));
        Ok(())
    }

    /// Finds out, or asks for, what no option has said.
    fn complete(&mut self, session: &Session) {
        let place = session.place();
        if self.dns.is_empty() {
            self.dns = session.dns_servers().unwrap_or_default();
            self.dns.iter().for_each(|it| console::note(format_args!("chose dns: {it}")));
        }
        if self.dns.is_empty() {
            let question = format!("Which DNS servers work on {place}? [the cloud's own]");
            let read = |line: &str| line.split(',').map(|it| it.trim().parse()).collect();
            self.dns = console::ask(&question, read).unwrap_or_default();
        }
        if self.dns.is_empty() {
            console::note(
                "No subnet names a DNS server. Unless the cloud supplies one, set `dns`.",
            );
        }
        if self.admins.is_empty() {
            let question = format!("From which addresses or ranges do you connect to {place}?");
            let read = |line: &str| line.split(',').map(range).collect();
            self.admins = console::ask(&question, read).unwrap_or_default();
        }
    }
}

impl Starter {
    fn profile_and_texts(self) -> (&'static str, [&'static str; 2]) {
        macro_rules! texts {
            ($kind:literal) => {
                [
                    include_str!(concat!("starter/", $kind, "/heatgen.yaml")),
                    include_str!(concat!("starter/", $kind, "/profile.yaml")),
                ]
            };
        }
        match self {
            Self::Kubernetes => ("prod", texts!("kubernetes")),
            Self::Servers => ("prod", texts!("servers")),
            Self::Lab => ("lab", texts!("lab")),
        }
    }

    /// Those that have the small flavor, and the large one.
    fn roles_by_size(self) -> [&'static str; 2] {
        match self {
            Self::Kubernetes => ["bastion", "managers and workers"],
            Self::Servers => ["bastion", "apps"],
            Self::Lab => ["", "ucp and workers"],
        }
    }
}

/// Writes all of `files`, or none if one of them exists.
fn write_new(files: &[(&str, String)], folder: &Folder) -> Result<(), Failure> {
    let spellings = |name: &str| [name.to_owned(), name.replace(".yaml", ".yml")];
    let mut paths =
        files.iter().flat_map(|(name, _)| spellings(name)).map(|name| folder.join(name));
    if let Some(path) = paths.find(|path| path.symlink_metadata().is_ok()) {
        let error = Diagnostic::error(format!("{} is already there", path.display()));
        return Err(error
            .help("`init` overwrites nothing: run it in a folder without that file")
            .into());
    }
    new_files::write(folder, &Vec::from_iter(files.iter().map(|(name, text)| (name, &**text))))?;
    for (name, _) in files {
        console::note(format_args!("wrote {}", folder.join(name).display()));
    }
    Ok(())
}
