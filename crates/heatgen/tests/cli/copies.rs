//! A project's copies of the built-in boot files and profiles.

use std::collections::BTreeMap;
use std::fs;

use crate::support::{HEADLINE, Sandbox, differences, files_in, repository, starter};

type Files = BTreeMap<String, String>;

const BASES: [&str; 3] = ["lab", "kubernetes", "servers"];
const EDIT: &str = "log edited-by-the-project\n";
const WAYS_TO_SAVE: [fn(&str) -> String; 5] = [
    str::to_owned,
    |text| text.replace('\n', "\r\n"),
    |text| format!("\u{feff}{text}"),
    |text| text.trim_end().to_owned(),
    |text| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n")),
];

/// The files of a folder of the repository, by their path in a project.
fn built_in(folder: &str) -> Files {
    let files = files_in(&repository(folder)).into_iter();
    files.map(|(path, text)| (format!("{folder}/{path}"), text)).collect()
}

fn with_all_boot_files(base: &str) -> Sandbox {
    let sandbox = starter(base);
    built_in("fragments/boot").iter().for_each(|(path, text)| sandbox.write(path, text));
    sandbox
}

/// The tree, and what heatgen says about it.
fn rendering(sandbox: &Sandbox, which: &str) -> (Files, String) {
    let said = sandbox.run(&format!("render {which}")).succeeds().stderr;
    let tree = files_in(&sandbox.path("heat-templates"));
    fs::remove_dir_all(sandbox.path("heat-templates")).unwrap();
    (tree, said)
}

fn assert_same((tree, said): &(Files, String), expected: &(Files, String), case: &str) {
    let differing = differences(tree, &expected.0);
    assert!(differing.is_empty(), "{case}: {differing:?}");
    assert_eq!(*said, expected.1, "{case}");
}

#[test]
fn a_copy_of_any_one_boot_file_makes_no_difference() {
    for base in BASES {
        let sandbox = starter(base);
        let expected = rendering(&sandbox, "--all");
        for (path, text) in built_in("fragments/boot") {
            sandbox.write(&path, text);
            assert_same(&rendering(&sandbox, "--all"), &expected, &format!("{path} on {base}"));
            fs::remove_file(sandbox.path(&path)).unwrap();
        }
    }
}

#[test]
fn copies_of_all_boot_files_make_no_difference_however_they_are_saved() {
    for base in BASES {
        let sandbox = starter(base);
        let expected = rendering(&sandbox, "--all");
        for (way, save) in WAYS_TO_SAVE.iter().enumerate() {
            built_in("fragments/boot").iter().for_each(|(path, it)| sandbox.write(path, save(it)));
            assert_same(&rendering(&sandbox, "--all"), &expected, &format!("way {way} on {base}"));
        }
    }
}

#[test]
fn copies_of_the_profiles_make_no_difference() {
    let sandbox = Sandbox::new();
    let expected = rendering(&sandbox, "--all");
    // The last newline stays, since in YAML it can be part of a value.
    for (opening, line_end) in [("", "\n"), ("\u{feff}", "\r\n")] {
        for (path, text) in built_in("profiles") {
            sandbox.write(&path, opening.to_owned() + &text.replace('\n', line_end));
        }
        assert_same(&rendering(&sandbox, "--all"), &expected, &format!("{line_end:?}"));
    }
    sandbox.write("profiles/k0s.yaml", sandbox.read("profiles/k0s.yaml") + "\n# Edited.\n");
    assert!(rendering(&sandbox, "k0s").0["env/k0s.yaml"].contains("# source: project\n"));
}

/// Otherwise a running stack would get another image.
#[test]
fn a_copy_of_a_profile_still_beats_the_defaults() {
    let sandbox = Sandbox::with(&[("heatgen.yaml", "defaults: {image: ours}")]);
    let has_ours = || rendering(&sandbox, "kubeadm").0["env/kubeadm.yaml"].contains(": ours\n");
    assert!(has_ours());
    built_in("profiles").iter().for_each(|(path, text)| sandbox.write(path, text));
    assert!(!has_ours());
}

#[test]
fn any_one_edited_step_among_the_copies_replaces_just_itself() {
    let files = built_in("fragments/boot");
    let name = |path: &str| path.rsplit('/').next().unwrap().to_owned();
    let steps = Vec::from_iter(files.iter().filter(|it| name(it.0).starts_with(char::is_numeric)));
    for base in BASES {
        let sandbox = with_all_boot_files(base);
        // The steps that the tree has in their built-in form.
        let kept = |tree: &Files| {
            let scripts = String::from_iter(tree.values().map(String::as_str));
            let is_kept = |it: &String| scripts.contains(&format!("heatgen_keep {it} "));
            Vec::from_iter(steps.iter().map(|it| name(it.0)).filter(is_kept))
        };
        let before = kept(&rendering(&sandbox, "--all").0);
        assert!(!before.is_empty());
        for &(path, text) in steps.iter().filter(|it| before.contains(&name(it.0))) {
            sandbox.write(path, format!("{text}{EDIT}"));
            let (tree, _) = rendering(&sandbox, "--all");
            assert!(tree.values().any(|it| it.contains(EDIT)), "{path} on {base}");
            let after = kept(&tree);
            let gone = Vec::from_iter(before.iter().filter(|it| !after.contains(it)));
            assert_eq!(gone, [&name(path)], "on {base}");
            sandbox.write(path, text);
        }
    }
}

#[test]
fn an_edited_step_that_the_base_does_not_need_stays_out() {
    let (sandbox, path) = (starter("kubernetes"), "fragments/boot/06-one-first-node.sh");
    let (expected, _) = rendering(&sandbox, "--all");
    let edited = format!("{}{EDIT}", built_in("fragments/boot")[path]);
    sandbox.write(path, &edited);
    let (tree, said) = rendering(&sandbox, "--all");
    assert!(tree == expected && said.contains("warning: this file is not used"), "{said}");

    sandbox.write(path, edited.replace("# Needed if:", "#"));
    assert!(rendering(&sandbox, "--all").0["scripts/boot-workers.sh"].contains(EDIT));
}

#[test]
fn an_edited_wrapper_among_the_copies_is_used() {
    let (sandbox, path) = (with_all_boot_files("servers"), "fragments/boot/user_data.mime");
    sandbox.write(path, sandbox.read(path).replace("#cloud-config", "#cloud-config\nlocale: C"));
    assert!(rendering(&sandbox, "--all").0.values().any(|it| it.contains("locale: C")));
}

#[test]
fn edits_to_the_files_that_cannot_be_replaced_are_pointed_out() {
    let sandbox = Sandbox::with(&[
        ("fragments/boot/python/read_values.py", "pass\n"),
        ("fragments/boot/python/not_built_in.py", "pass\n"),
    ]);
    let render = format!("render {HEADLINE}");
    sandbox.run(&render).succeeds();
    sandbox.write("fragments/boot/opening.sh", EDIT);
    insta::assert_snapshot!(sandbox.refuses(&render));
}

#[test]
fn no_copy_is_blamed_for_too_much_user_data() {
    let sandbox = with_all_boot_files("lab");
    // Each is shorter than the largest built-in step.
    for number in 0..50 {
        sandbox.write(&format!("fragments/boot/65-own-{number}.sh"), ":\n".repeat(500));
    }
    let said = sandbox.refuses("render --all");
    assert!(said.contains("Nova allows") && said.contains("fragments/boot/65-own-"), "{said}");
}

#[test]
fn a_fragment_that_fails_for_a_later_server_alone_is_refused() {
    let project = "base: none
networks: {control: {cidr: 10.0.0.0/24}}
roles: {apps: {token: app, flavor: m1.small, zones: [a, b]}}";
    let sandbox = Sandbox::with(&[("heatgen.yaml", project)]);
    sandbox.run("render app2").succeeds();
    let output = "  rack: {value: {str_split: [',', 'left,right', {get_param: server_index}]}}\n";
    let copy = sandbox.read("heat-templates/fragments/SrvApps.yaml") + output;
    sandbox.write("fragments/SrvApps.yaml", copy);
    sandbox.run("render app2").succeeds();
    let refusal = sandbox.refuses("render app3");
    assert!(refusal.contains("str_split"), "{refusal}");
}
