//! `heatgen status`.

use std::time::Duration;

use heatgen_fleet::words::counted;
use heatgen_fleet::{Fleet, Kubectl, Phase, Running, StackNode, failures, inventory};
use heatgen_yaml::Diagnostic;
use serde_json::json;

use super::options::TextOrJson;
use crate::failure::{Answer, Failure};
use crate::login::StackArgs;
use crate::ssh::SshArgs;
use crate::table::Content::{Code, Words};
use crate::table::{Column, Table};
use crate::{console, watch};

/// Say how each server of a stack is doing; exit with 1 unless all is well
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  heatgen status prod\n  heatgen status prod --wait --format json"
)]
pub(crate) struct Args {
    #[command(flatten)]
    target: StackArgs,
    /// How to print it
    #[arg(long, short, value_enum, default_value_t, ignore_case = true)]
    format: TextOrJson,
    /// First wait until Heat has nothing under way
    #[arg(long)]
    wait: bool,
    /// Log in to no server, and so leave Kubernetes and etcd out
    #[arg(long)]
    cloud_only: bool,
    #[command(flatten)]
    ssh: SshArgs,
}

impl Args {
    pub(crate) fn run(self) -> Result<Answer, Failure> {
        let (session, mut stack) = self.target.open()?;
        if self.wait && stack.status.phase() == Phase::InProgress {
            let end = watch::until_done(&session, &stack, &[], Duration::MAX)?;
            stack = end.ok_or_else(|| Diagnostic::error(format!("{} is deleted", stack.name)))?;
        }
        let running = session.running(&stack)?;
        let mut fleet = running.fleet(&running.expanded());
        let mut troubles = Vec::from_iter(failures::of_stack(&running));
        if !self.cloud_only
            && fleet.has_cluster()
            && let Err(halt) = self.ssh.open().inspect(&mut fleet)
        {
            troubles.extend(Failure::from(halt).0);
        }
        troubles.extend(failures::troubles(&running, &fleet));
        troubles.extend(failures::out_of_date(&fleet));
        console::print(match self.format {
            TextOrJson::Text => as_text(&running, &fleet),
            TextOrJson::Json => as_json(&running, &fleet, &troubles),
        })?;
        console::report(&Vec::from_iter(failures::shared_host(&fleet)));
        super::steps::warn_of_ended_release(&fleet);
        console::report(&troubles);
        Ok(troubles.is_empty().into())
    }
}

fn as_text(running: &Running, fleet: &Fleet) -> String {
    let nodes = Vec::from_iter(&fleet.nodes);
    let mut columns = super::inventory::columns(&nodes);
    columns.push(Column::of("Kubernetes", Code, &nodes, |node| version(node)));
    let days = |node: &&StackNode| certificate_days(node).map(|it| counted(it, "day"));
    columns.push(Column::of("Certificates", Words, &nodes, days));
    columns.push(Column::of("Health", Words, &nodes, |node| [node.health()]));
    columns.retain(|column| nodes.is_empty() || !column.is_blank());
    let etcd = fleet.etcd_margin().map(|margin| match margin {
        ..0 => "etcd has no majority.\n".to_owned(),
        _ => format!("etcd can lose {}.\n", counted(margin, "more manager")),
    });
    let table = Table { columns }.to_text();
    format!("{} is {}.\n{}\n{table}", running.name, running.status, etcd.unwrap_or_default())
}

fn as_json(running: &Running, fleet: &Fleet, troubles: &[Diagnostic]) -> String {
    let server = |node: &StackNode| {
        let mut entry = inventory::as_json(node);
        (entry["kubernetes"], entry["health"]) = (version(node).into(), node.health().into());
        entry["certificate_days"] = certificate_days(node).into();
        entry
    };
    let report = json!({
        "status": running.status.to_string(),
        "etcd_margin": fleet.etcd_margin(),
        "servers": Vec::from_iter(fleet.nodes.iter().map(server)),
        "troubles": Vec::from_iter(troubles.iter().map(Diagnostic::title)),
    });
    format!("{report:#}\n")
}

fn certificate_days(node: &StackNode) -> Option<i64> {
    node.fit.certificate_seconds.map(|it| it.div_euclid(86_400))
}

fn version(node: &StackNode) -> Option<String> {
    node.member.as_ref().map(|it| it.version.clone())
}
