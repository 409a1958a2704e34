//! The largest cluster that `render` accepts under Heat's default limits.

use anyhow::{Context, Result};
use serde_json::Value;
use xtask::process::{Run, progress};

use super::Bench;

const WIDER_POOL: &str = "--set=networks.private_floating.pool.end=10.11.12.99";

pub(super) fn table(bench: &Bench) -> Result<String> {
    progress("finding the largest cluster");
    let mut table =
        "| Largest profile | Servers | Heat resources | One more server |\n|---|---|---|---|\n"
            .to_owned();
    for sets in [&[][..], &[WIDER_POOL]] {
        let project = bench.project(&[])?;
        let heatgen = |command: &[&str], computes: u32| {
            let mut heatgen = bench.heatgen(&project, command);
            heatgen.arg(format!("--profile=mstr3-wrkr3-cmp{computes}")).args(sets);
            heatgen
        };
        let counts = Vec::from_iter(1..1000);
        let fitting = counts.partition_point(|count| heatgen(&["render"], *count).succeeds());
        let too_many = *counts.get(fitting).context("no cluster is too large")?;
        let refusal = String::from_utf8(heatgen(&["render"], too_many).output()?.stderr)?;
        let shown = heatgen(&["show", "--format=json"], too_many - 1).read()?;
        let quota = &serde_json::from_str::<Value>(&shown)?["quota"];
        table += &format!(
            "| `mstr3-wrkr3-cmp{}{}` | {} | {} | {} |\n",
            too_many - 1,
            sets.iter().map(|set| format!(" {set}")).collect::<String>(),
            quota["servers"],
            quota["heat_resources"],
            refusal.lines().find_map(|line| line.strip_prefix("error: ")).unwrap_or_default(),
        );
    }
    Ok(table)
}
