//! A large project beside a tenth of it: time and memory may grow only as the output does.

use anyhow::Result;
use xtask::process::progress;

use super::Bench;
use super::measure::{Job, side_by_side};

type Files = Vec<(String, String)>;

const RAISED_LIMITS: &str =
    "limits: {resources: 100000, template_bytes: 16000000, request_bytes: 64000000}";

pub(super) fn table(bench: &Bench) -> Result<String> {
    let cases = [
        ("120 roles on 100 networks", topology(120, 100), topology(12, 10)),
        ("1,000 profiles", profiles(1000), profiles(100)),
    ];
    let mut table =
        "| `render --all` of | Takes | A tenth takes | Output | Time | Memory |\n".to_owned();
    table += "|---|---|---|---|---|---|\n";
    for (case, whole, tenth) in cases {
        progress(format_args!("timing {case}"));
        let jobs =
            [bench.project(&whole)?, bench.project(&tenth)?].map(|it| bench.render(&it, "--all"));
        let [whole, tenth] = side_by_side(jobs, bench.rounds)?;
        table += &format!(
            "| {case} | {whole} | {tenth} | × {:.1} | × {:.1} | × {:.1} |\n",
            whole.bytes_written as f64 / tenth.bytes_written as f64,
            whole.seconds / tenth.seconds,
            whole.peak_mib / tenth.peak_mib,
        );
    }
    Ok(table)
}

/// Every server of one role reads the addresses of all in the other, and one server is added.
pub(super) fn of_servers(bench: &Bench) -> Result<String> {
    let project = format!(
        "standard: false\n{RAISED_LIMITS}\nnetworks:\n  control: {{cidr: 10.0.0.0/16}}\nroles:\n  \
         apps: {{token: app, flavor: m1.large}}\n  \
         dbs: {{token: db, flavor: m1.large, peers: {{role: apps, network: control}}}}\n"
    );
    let project = bench.project(&[("heatgen.yaml".to_owned(), project)])?;
    let diff = |apps: u32, dbs: u32| {
        let [old, new] = [apps - 1, apps].map(|apps| format!("app{apps}-db{dbs}"));
        Job::new(bench.heatgen(&project, &["diff", &old, &new]))
    };
    let render = |apps: u32| bench.render(&project, &format!("--profile=app{apps}"));
    let cases = [
        ("`diff`, half reading the others' addresses", 1500, [diff(750, 750), diff(75, 75)]),
        ("`diff`", 10_000, [diff(10_000, 0), diff(1000, 0)]),
        ("`render`", 10_000, [render(10_000), render(1000)]),
    ];
    let mut table =
        "| Job | Servers | Takes | A tenth takes | Time |\n|---|--:|---|---|--:|\n".to_owned();
    for (case, servers, jobs) in cases {
        progress(format_args!("timing {case} of {servers} servers"));
        let [whole, tenth] = side_by_side(jobs, bench.rounds.min(3))?;
        let ratio = whole.seconds / tenth.seconds;
        table += &format!("| {case} | {servers} | {whole} | {tenth} | × {ratio:.1} |\n");
    }
    Ok(table)
}

/// Two inputs that are refused, which must not take all memory first.
pub(super) fn of_refusals(bench: &Bench) -> Result<String> {
    let head = "standard: false\nnetworks: {control: {cidr: 10.0.0.0/16}}";
    let role = |more: &str| format!("roles: {{apps: {{token: app, flavor: m1.large, {more}}}}}");
    let list = |item: fn(usize) -> String| Vec::from_iter((1..=800).map(item)).join(", ");
    let admins = list(|n| format!("198.18.{}.{}/32", n / 256, n % 256));
    let rules = role(&format!("allow: [{}]", list(|n| format!("{{ports: {n}, from: admins}}"))));
    let cases = [
        (
            "a bundle of 2,000 servers that are their own peers",
            format!("{head}\n{RAISED_LIMITS}\n{}", role("peers: {role: apps}")),
            &["render", "app2000", "--bundle=flat.yaml"][..],
        ),
        (
            "800 `admins` times 800 rules",
            format!("{head}\ndefaults: {{admins: [{admins}]}}\n{rules}"),
            &["render", "app1"],
        ),
    ];
    let mut table = "| Refusing | Takes |\n|---|---|\n".to_owned();
    for (case, topology, args) in cases {
        progress(format_args!("timing {case}"));
        let project = bench.project(&[("heatgen.yaml".to_owned(), topology)])?;
        let [figures] = side_by_side([Job::new(bench.heatgen(&project, args)).exiting_with(2)], 1)?;
        table += &format!("| {case} | {figures} |\n");
    }
    Ok(table)
}

/// Templates with one warning each.
pub(super) fn small_templates(count: usize) -> Files {
    let text = "heat_template_version: wallaby\nparameters:\n  unused: {type: string}\n\
        resources:\n  net: {type: OS::Neutron::Net}\n";
    (0..count).map(|n| (format!("net{n}.yaml"), text.to_owned())).collect()
}

/// Each role has one server, and four NICs that no other role has in that order.
fn topology(roles: usize, networks: usize) -> Files {
    let mut text = format!("standard: false\n{RAISED_LIMITS}\nnetworks:\n");
    text += "  control: {cidr: 10.0.0.0/16}\n";
    text.extend((1..networks).map(|n| format!("  net{n}: {{cidr: 10.{n}.0.0/24}}\n")));
    text += "roles:\n";
    let mut profile = "roles:\n".to_owned();
    for role in 0..roles {
        let lap = role / (networks - 1);
        let nics = [0, 1, 2 + lap].map(|step| format!("net{}", 1 + (role + step) % (networks - 1)));
        text += &format!(
            "  role{role}: {{flavor: m1.large, networks: [control, {}]}}\n",
            nics.join(", ")
        );
        profile += &format!("  role{role}: {{count: 1}}\n");
    }
    vec![("heatgen.yaml".into(), text), ("profiles/all.yaml".into(), profile)]
}

/// No two of them give the same env file.
fn profiles(count: usize) -> Files {
    let profile = |n: usize| {
        let (workers, computes) = (1 + n % 5, 1 + n % 4);
        let text = format!(
            "extends: mstr3-wrkr{workers}-cmp{computes}\nimage: image-{n}\n\
             roles: {{workers: {{labels: {{rack: r{n}}}}}}}\n"
        );
        (format!("profiles/site{n}.yaml"), text)
    };
    (0..count).map(profile).collect()
}

/// Templates that are all mistakes, or all one network.
pub(super) fn of_check(bench: &Bench) -> Result<String> {
    let dangling: fn(usize) -> String = |n| {
        format!(
            "  port{n}: {{type: OS::Neutron::Port, properties: {{network: {{get_resource: net{n}}}}}}}\n"
        )
    };
    let subnet: fn(usize) -> String = |n| {
        format!(
            "  subnet{n}: {{type: OS::Neutron::Subnet, properties: {{network: {{get_resource: net}}, cidr: 10.{}.{}.0/24}}}}\n  \
             port{n}: {{type: OS::Neutron::Port, properties: {{network: {{get_resource: net}}, fixed_ips: [{{subnet: {{get_resource: subnet{n}}}}}]}}}}\n",
            n / 256,
            n % 256
        )
    };
    let mut table = "| `check` of | Takes | A tenth takes | Time |\n|---|---|---|--:|\n".to_owned();
    for (case, count, resource) in
        [("dangling references", 5000, dangling), ("subnets, each with a port", 2500, subnet)]
    {
        progress(format_args!("timing {count} {case}"));
        let job = |count| -> Result<Job> {
            let head =
                "heat_template_version: wallaby\nresources:\n  net: {type: OS::Neutron::Net}\n";
            let text = head.to_owned() + &String::from_iter((0..count).map(resource));
            let folder = bench.project(&[("top.yaml".to_owned(), text)])?;
            let limits = [
                "--max-resources=10000",
                "--max-template-size=9000000",
                "--max-request-size=9000000",
            ];
            let mut check = bench.heatgen(&folder, &["check", "-t", "top.yaml"]);
            check.args(limits);
            Ok(Job::new(check).exiting_with(i32::from(case.starts_with("dangling"))))
        };
        let [whole, tenth] = side_by_side([job(count)?, job(count / 10)?], bench.rounds)?;
        table += &format!(
            "| {count} {case} | {whole} | {tenth} | × {:.1} |\n",
            whole.seconds / tenth.seconds
        );
    }
    progress("timing 20,000 files");
    let folders =
        [bench.project(&small_templates(20_000))?, bench.project(&small_templates(2000))?];
    let jobs = folders.map(|it| Job::new(bench.heatgen(&it, &["check", "."])));
    let [whole, tenth] = side_by_side(jobs, bench.rounds)?;
    let ratio = whole.seconds / tenth.seconds;
    Ok(table
        + &format!("| 20,000 files, each with a warning | {whole} | {tenth} | × {ratio:.1} |\n"))
}
