//! Nothing is lost or half written, whatever goes wrong around a run.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::process::{Child, Stdio};
use std::time::{Duration, SystemTime};

use insta::assert_snapshot;

use crate::support::{EVERY_COMMAND, HEADLINE, Run, Sandbox};

/// A write past 8 KiB kills the process, which is in the middle of some file then.
const KILLED_IN_A_WRITE: &str = "ulimit -c 0; ulimit -f 16";
/// The same write fails instead, as on a full disk.
const FULL_DISK: &str = "trap '' XFSZ; ulimit -f 16";
/// Changes the templates and every env file.
const NEW_TOPOLOGY: &str = "roles: {frrs: null}";

fn rendered() -> Sandbox {
    let sandbox = Sandbox::with(&[("profiles/a.yaml", ""), ("profiles/b.yaml", "extends: k0s")]);
    sandbox.run("render --all").succeeds();
    sandbox
}

fn rendered_then_edited() -> Sandbox {
    let sandbox = rendered();
    sandbox.write("heatgen.yaml", NEW_TOPOLOGY);
    sandbox
}

fn after(line: &str, sandbox: Sandbox) -> BTreeMap<String, String> {
    sandbox.run(line).succeeds();
    sandbox.files()
}

/// Leaves out what a killed run had staged.
fn visible(sandbox: &Sandbox) -> BTreeMap<String, String> {
    sandbox.files().into_iter().filter(|(path, _)| !path.contains("/.heatgen-")).collect()
}

fn start(sandbox: &Sandbox, line: &str) -> Child {
    let mut command = sandbox.command();
    command.args(line.split_whitespace()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command.spawn().unwrap()
}

#[test]
fn a_kill_in_a_write_changes_nothing_and_the_next_run_clears_up() {
    for project in [Sandbox::new, rendered_then_edited] {
        let sandbox = project();
        let before = sandbox.files();
        assert_eq!(sandbox.run_under(KILLED_IN_A_WRITE, "render -p aio").status, None);
        assert!(sandbox.files() != before, "the run was killed before it wrote");
        assert!(visible(&sandbox) == before);
        assert!(after("render -p aio", sandbox) == after("render -p aio", project()));
    }
}

/// Where the kill lands varies, and no place may matter.
#[test]
fn a_kill_among_the_moves_leaves_whole_files_and_the_next_run_mends_the_tree() {
    let cases: [(fn() -> Sandbox, _); 2] = [(Sandbox::new, "aio"), (rendered_then_edited, "a")];
    for (project, first_moved) in cases {
        let sandbox = project();
        let (old, new) = (sandbox.files(), after("render --all", project()));
        let watched = sandbox.path(&format!("heat-templates/env/{first_moved}.yaml"));
        let inode = || watched.metadata().map(|it| it.ino()).ok();
        let old_inode = inode();
        let mut render = start(&sandbox, "render --all");
        while inode() == old_inode && render.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        render.kill().unwrap();
        render.wait().unwrap();

        for (path, text) in visible(&sandbox) {
            assert!([&old, &new].iter().any(|it| it.get(&path) == Some(&text)), "{path}");
        }
        assert!(after("render --all", sandbox) == new);
    }
}

#[test]
fn any_render_mends_a_tree_that_was_cut_short() {
    let new = after("render --all", rendered_then_edited());
    for moved in [&["env/a.yaml"][..], &["env/a.yaml", "env/b.yaml"]] {
        let sandbox = rendered_then_edited();
        for path in moved.iter().map(|path| format!("heat-templates/{path}")) {
            sandbox.write(&path, &new[&path]);
        }
        assert!(after("render -p a", sandbox) == new, "after {moved:?}");
    }
}

#[test]
fn a_full_disk_changes_nothing() {
    let cases = [
        (Sandbox::new(), "render -p aio"),
        (rendered_then_edited(), "render --all"),
        (Sandbox::new(), "init"),
    ];
    let errors = cases.map(|(sandbox, line)| {
        let before = sandbox.files();
        let run = sandbox.run_under(FULL_DISK, line).exits(2);
        assert!(sandbox.files() == before, "{line}");
        run.stderr
    });
    assert_snapshot!(errors.concat());
}

#[test]
fn an_import_that_is_killed_or_out_of_space_leaves_no_profile() {
    let large = format!("parameters: {{functions_override: {}}}", "x".repeat(9000));
    let sandbox = Sandbox::with(&[("small.yaml", "parameters: {}"), ("large.yaml", &large)]);
    let (before, line) = (sandbox.files(), "import small.yaml large.yaml");
    assert!(sandbox.run_under(FULL_DISK, line).exits(2).stderr.contains("profiles/large.yaml"));
    assert!(sandbox.files() == before);
    assert_eq!(sandbox.run_under(KILLED_IN_A_WRITE, line).status, None);
    assert!(visible(&sandbox) == before);
    sandbox.run(line).succeeds();
}

#[test]
fn renders_at_the_same_moment_give_the_tree_of_one_after_another() {
    let profiles = ["aio", "k0s", "telco", HEADLINE];
    for project in [Sandbox::new, rendered_then_edited] {
        let sandbox = project();
        for render in profiles.map(|name| start(&sandbox, &format!("render -p {name}"))) {
            Run::from(render.wait_with_output().unwrap()).succeeds();
        }
        assert!(sandbox.files() == after(&format!("render -p {}", profiles.join(" ")), project()));
    }
}

#[test]
fn only_the_files_that_change_are_touched() {
    let sandbox = rendered();
    let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000);
    let paths = sandbox.files().into_keys().filter(|path| path.starts_with("heat-templates"));
    let paths: Vec<_> = paths.chain(["heat-templates".to_owned()]).collect();
    for path in &paths {
        File::open(sandbox.path(path)).unwrap().set_modified(long_ago).unwrap();
    }
    let touched = || {
        let modified = |path: &str| sandbox.path(path).metadata().unwrap().modified().unwrap();
        Vec::from_iter(paths.iter().filter(|path| modified(path) != long_ago))
    };
    sandbox.run("render --all").succeeds();
    assert_eq!(touched(), [""; 0]);
    sandbox.write("profiles/a.yaml", "image: new");
    sandbox.run("render --all").succeeds();
    assert_eq!(touched(), ["heat-templates/env/a.yaml", "heat-templates"]);
}

#[test]
fn a_closed_pipe_changes_no_exit_status() {
    let mistakes = ["render -p mstr0", "check missing.yaml", "--wrong"];
    for line in EVERY_COMMAND.iter().chain(&mistakes).chain(&["--help", "--version"]) {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let sandbox = Sandbox::for_every_command();
        let mut command = sandbox.command();
        command.args(line.split_whitespace()).stdout(writer.try_clone().unwrap()).stderr(writer);
        let usual = Sandbox::for_every_command().run(line).status;
        assert_eq!(command.status().unwrap().code(), usual, "{line}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_result_that_cannot_be_written_is_an_error() {
    let full = fs::OpenOptions::new().write(true).open("/dev/full").unwrap();
    let output = Sandbox::new().command().arg("list").stdout(full).output().unwrap();
    assert_snapshot!(Run::from(output).exits(2).stderr);
}

/// Root may write anywhere, so the run is made in a user namespace where it is not root.
#[cfg(target_os = "linux")]
#[test]
fn a_read_only_folder_in_the_output_leaves_the_whole_tree_as_it_was() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = rendered_then_edited();
    sandbox.write("heatgen.yaml", format!("{NEW_TOPOLOGY}\nparameters: {{motd: {{default: hi}}}}"));
    let fragments = sandbox.path("heat-templates/fragments");
    let allow = |mode| fs::set_permissions(&fragments, fs::Permissions::from_mode(mode)).unwrap();
    let before = sandbox.files();
    allow(0o555);
    let as_user = r#"[ "$(id -u)" != 0 ] || exec unshare --user "$0" render --all"#;
    let run = sandbox.run_under(as_user, "render --all");
    allow(0o755);
    assert!(run.exits(2).stderr.contains("cannot write in heat-templates/fragments"));
    assert!(before == sandbox.files());
}
