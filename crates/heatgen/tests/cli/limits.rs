//! Each limit of `docs/limits.md` refuses by name, within a cap on memory and processor time.

use std::fs::{self, File};
use std::os::unix::fs::symlink;

use crate::support::{Run, Sandbox};

/// 512 MiB, and 30 s for a build that is not optimised. The kernel ends a run that passes either.
const CAPS: &str = "ulimit -v 524288; ulimit -t 30";
const HOT: &str = "heat_template_version: 2021-04-16\n";

fn repeated(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

#[track_caller]
fn says(sandbox: &Sandbox, line: &str, status: i32, message: &str) -> Run {
    let run = sandbox.run_under(CAPS, line).exits(status);
    assert!(run.to_string().contains(message), "`{line}` does not say {message:?}:\n{run}");
    run
}

#[track_caller]
fn render_refuses(path: &str, text: &str, message: &str) -> Run {
    let sandbox = Sandbox::with(&[("profiles/a.yaml", ""), (path, text)]);
    let run = says(&sandbox, "render -p a", 2, message);
    assert!(!sandbox.path("heat-templates").exists());
    run
}

#[track_caller]
fn check_refuses(sections: &str, message: &str) {
    let sandbox = Sandbox::with(&[("top.yaml", &format!("{HOT}{sections}"))]);
    says(&sandbox, "check top.yaml", 1, message);
}

#[track_caller]
fn every_reader_refuses(yaml: &str, message: &str) {
    for path in ["heatgen.yaml", "profiles/a.yaml", "fragments/Own.yaml"] {
        render_refuses(path, yaml, message);
    }
    check_refuses(yaml, message);
    let sandbox = Sandbox::with(&[("top.yaml", HOT), ("env/old.yaml", yaml)]);
    says(&sandbox, "import env/old.yaml", 2, message);
    says(&sandbox, "diff env/old.yaml env/old.yaml", 2, message);
}

/// A file of 4 GiB that takes no space.
fn huge(sandbox: &Sandbox, path: &str) {
    sandbox.write(path, "");
    File::create(sandbox.path(path)).unwrap().set_len(4 << 30).unwrap();
}

#[test]
fn file_size() {
    let cases = [
        ("heatgen.yaml", "render -p aio", 2),
        ("profiles/a.yaml", "list", 2),
        ("fragments/boot/65-own.sh", "render -p aio", 2),
        ("old.yaml", "import old.yaml", 2),
        ("top.yaml", "check top.yaml", 1),
    ];
    for (path, line, status) in cases {
        let sandbox = Sandbox::new();
        huge(&sandbox, path);
        says(&sandbox, line, status, "is larger than 16 MiB");
    }
    for path in ["heatgen.yaml", "profiles/a.yaml"] {
        render_refuses(path, &"# padding\n".repeat(110_000), "is larger than 1 MiB");
    }
}

#[test]
fn a_huge_file_in_the_output_is_not_read() {
    let sandbox = Sandbox::new();
    huge(&sandbox, "heat-templates/scripts/disk.img");
    says(&sandbox, "render -p aio", 0, "wrote");
}

#[test]
fn a_file_without_end() {
    says(&Sandbox::new(), "import /dev/zero", 2, "is larger than 16 MiB");
    check_refuses("outputs: {a: {value: {get_file: /dev/zero}}}", "not a plain file");
}

#[test]
fn values_in_a_file() {
    check_refuses(&format!("outputs: [{}]", "a,".repeat(8_000_000)), "holds over 1000000 values");
}

#[test]
fn nesting() {
    for opening in ["[", "{a: ", "- "] {
        every_reader_refuses(&format!("a:\n {}", opening.repeat(100_000)), "more than 100 deep");
    }
}

#[test]
fn alias_expansion() {
    let bomb =
        repeated(30, |n| format!("a{}: &a{} [{}]\n", n + 1, n + 1, format!("*a{n},").repeat(9)));
    every_reader_refuses(&format!("a0: &a0 x\n{bomb}"), "aliases expand to over 250000 values");
}

#[test]
fn keys_in_a_map() {
    let keys = repeated(50_000, |n| format!("key{n}: 1\n"));
    render_refuses("profiles/a.yaml", &keys, "more than 1000 keys");
}

#[test]
fn names_in_a_project() {
    for section in ["roles", "networks", "parameters"] {
        let names = repeated(251, |n| format!("  name{n}: {{}}\n"));
        render_refuses("heatgen.yaml", &format!("{section}:\n{names}"), "more than 250 names");
    }
}

#[test]
fn messages_in_a_run() {
    let run = render_refuses("profiles/a.yaml", &"image: a\n".repeat(50_001), "and 49900 more");
    assert_eq!(run.stderr.matches("error: ").count(), 100);
}

#[test]
fn check_shows_every_finding_of_a_large_file() {
    let outputs = repeated(3000, |n| format!("  o{n}:\n    value: {{get_resource: r{n}}}\n"));
    check_refuses(&format!("outputs:\n{outputs}"), "3000 errors");
}

#[test]
fn length_of_a_name() {
    says(&Sandbox::new(), &format!("render -p {}", "a".repeat(201)), 2, "up to 200 letters");
    let role = format!("roles: {{{}: {{like: workers}}}}", "a".repeat(65));
    render_refuses("heatgen.yaml", &role, "up to 64 letters");
}

#[test]
fn servers_in_a_role() {
    says(&Sandbox::new(), "render -p mstr1-wrkr10001", 2, "can count up to 10000");
    says(&Sandbox::new(), "render -p mstr1-wrkr10000", 2, "and Heat allows 1000");
}

#[test]
fn profiles_that_one_extends() {
    let sandbox = Sandbox::with(&[("profiles/p40.yaml", "")]);
    for n in 0..40 {
        sandbox.write(&format!("profiles/p{n}.yaml"), format!("extends: [p{0}, p{0}]", n + 1));
    }
    says(&sandbox, "render -p p0", 2, "is made of more than 100 profiles");
}

#[test]
fn profile_folders_that_link_back() {
    let sandbox =
        Sandbox::with(&[("profiles/parts/b.yaml", ""), ("profiles/a.yaml", "extends: parts/b")]);
    fs::create_dir(sandbox.path("profiles/links")).unwrap();
    for n in 0..20 {
        symlink([".", ".."][n % 2], sandbox.path(&format!("profiles/links/{n}"))).unwrap();
    }
    says(&sandbox, "render --all", 0, "wrote");
}

#[test]
fn blocks_in_a_boot_step() {
    let step = "fragments/boot/65-own.sh.hbs";
    let nested = "{{#if step}}".repeat(5000) + &"{{/if}}".repeat(5000);
    let circle = r#"{{#*inline "a"}}{{> b}}{{/inline}}{{#*inline "b"}}{{> a}}{{/inline}}{{> a}}"#;
    let loops = "{{#each [1,2,3,4,5,6,7,8,9]}}".repeat(12) + "x" + &"{{/each}}".repeat(12);
    let calls = format!("{{{{not {}step{}}}}}", "(not ".repeat(5000), ")".repeat(5000));
    for text in [&nested, circle, &loops, &calls] {
        render_refuses(step, text, "this boot step is not a valid template");
    }
}

#[test]
fn templates_that_name_one_another() {
    let sandbox = Sandbox::with(&[("t100.yaml", HOT)]);
    for n in 0..100 {
        let resources = format!("resources: {{a: {{type: t{}.yaml}}}}", n + 1);
        sandbox.write(&format!("t{n}.yaml"), format!("{HOT}{resources}"));
    }
    says(&sandbox, "check t0.yaml --max-depth 1000", 1, "templates nest more than 32 deep");
}

#[test]
fn resources_in_a_stack() {
    let group = |member: &str| {
        format!(
            "{{type: OS::Heat::ResourceGroup, properties: {{count: 9999, resource_def: {member}}}}}"
        )
    };
    let member = "{type: OS::Heat::None, properties: {name: '%index%'}}";
    let top = format!("{HOT}resources: {{a: {}}}", group(&group(&group(member))));
    let sandbox = Sandbox::with(&[("top.yaml", &top)]);
    says(&sandbox, "check top.yaml", 1, "resources that Heat allows");
    says(&sandbox, "check top.yaml --max-resources 1000000000", 1, "at most 200000 resources");
}

#[test]
fn data_that_functions_make() {
    let value = |name: usize, value: &str| {
        format!("  v{name}: {{type: OS::Heat::Value, properties: {{value: {value}}}}}\n")
    };
    let doubled = repeated(60, |n| {
        let earlier = format!("{{get_attr: [v{n}, value]}}");
        value(n + 1, &format!("{{list_join: ['', [{earlier}, {earlier}]]}}"))
    });
    check_refuses(
        &format!("resources:\n{}{doubled}", value(0, "x")),
        "more data than Heat can hold",
    );

    let nested = repeated(300, |n| value(n + 1, &format!("[{{get_attr: [v{n}, value]}}]")));
    check_refuses(&format!("resources:\n{}{nested}", value(0, "x")), "and 200 levels");

    let lists = repeated(12, |n| format!("k{n}: [a, b, c, d, e, f, g, h], "));
    let product = format!("{{repeat: {{for_each: {{{lists}}}, template: k0}}}}");
    check_refuses(&format!("resources:\n{}", value(0, &product)), "more data than Heat can hold");
}

#[test]
fn roles_with_too_many_nics_are_refused_before_their_templates_are_built() {
    let networks = repeated(240, |n| format!("  n{n}: {{cidr: 10.{n}.0.0/24}}\n"));
    let nics = |role| repeated(240, |n| format!(", n{}", (n + role) % 240));
    let roles =
        repeated(240, |n| format!("  r{n}: {{flavor: f, networks: [control{}]}}\n", nics(n)));
    let project = format!(
        "standard: false\nnetworks:\n  control: {{cidr: 172.16.0.0/24}}\n{networks}roles:\n{roles}"
    );
    render_refuses("heatgen.yaml", &project, "NICs together, and heatgen takes 5000");
}

#[test]
fn a_refused_map_brings_no_other_message() {
    let roles = String::from_iter((0..251).map(|n| format!("  r{n}: {{flavor: f}}\n")));
    for roles in [roles.as_str(), "  - r0\n"] {
        let project =
            format!("standard: false\nnetworks: {{n: {{cidr: 10.0.0.0/16}}}}\nroles:\n{roles}");
        let files =
            [("heatgen.yaml", project.as_str()), ("profiles/p.yaml", "roles: {r0: {count: 1}}")];
        let told = Sandbox::with(&files).run("render -p p").exits(2).stderr;
        assert_eq!(told.matches("error:").count(), 1, "{told}");
    }
}

#[test]
fn a_bundle_of_a_huge_count_or_of_a_huge_list_in_each_member() {
    let list = repeated(50_000, |index| format!("{index}, "));
    for (count, value, message) in
        [(u64::from(u32::MAX), "", "far more than the 1000"), (900, &*list, "far too large")]
    {
        let member = format!("{{type: OS::Heat::Value, properties: {{value: [{value}]}}}}");
        let properties = format!("{{count: {count}, resource_def: {member}}}");
        let top = format!(
            "{HOT}resources: {{a: {{type: OS::Heat::ResourceGroup, properties: {properties}}}}}"
        );
        let sandbox = Sandbox::with(&[("top.yaml", &top)]);
        says(&sandbox, "bundle -t top.yaml -o flat.yaml", 2, message);
        assert!(!sandbox.path("flat.yaml").exists());
    }
}
