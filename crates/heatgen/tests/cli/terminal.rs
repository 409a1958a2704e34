//! Help, and colour.

use std::fs::File;
use std::io::Read;

use rustix::fs::{Mode, OFlags};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};

use crate::support::{EVERY_COMMAND, Sandbox};

const ESCAPE: char = '\u{1b}';

/// What a command shows on a terminal of its own.
fn on_terminal(line: &str, variables: &[(&str, &str)]) -> String {
    let screen = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
    grantpt(&screen).and_then(|()| unlockpt(&screen)).unwrap();
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
    let name = ptsname(&screen, Vec::new()).unwrap();
    let terminal = rustix::fs::open(name, flags, Mode::empty()).unwrap();
    let sandbox = Sandbox::for_every_command();
    let mut child = (sandbox.command().args(line.split_whitespace()))
        .env_clear()
        .env("TERM", "xterm")
        .envs(variables.iter().copied())
        .stdout(terminal.try_clone().unwrap())
        .stderr(terminal)
        .spawn()
        .unwrap();
    let mut shown = Vec::new();
    // A terminal ends with an error, once nobody writes to it any more.
    let _ = File::from(screen).read_to_end(&mut shown);
    child.wait().unwrap();
    String::from_utf8(shown).unwrap()
}

#[test]
fn a_terminal_gets_colour_unless_no_color_is_set() {
    for line in ["render -p mstr0", "check wrong.yaml", "--help", "--wrong"] {
        assert!(on_terminal(line, &[]).contains(ESCAPE), "{line}");
        let plain = on_terminal(line, &[("NO_COLOR", "1")]);
        assert!(!plain.is_empty() && !plain.contains(ESCAPE), "{line}: {plain}");
    }
    for line in EVERY_COMMAND {
        assert!(!on_terminal(line, &[("NO_COLOR", "1")]).contains(ESCAPE), "{line}");
    }
}

#[test]
fn a_pipe_gets_no_colour() {
    for line in EVERY_COMMAND.iter().chain(&["render -p mstr0", "--help", "--wrong"]) {
        let shown = Sandbox::for_every_command().run(line).to_string();
        assert!(!shown.contains(ESCAPE), "{line}: {shown}");
    }
}

#[test]
fn each_command_has_examples_in_its_help_and_a_line_in_these_tests() {
    let sandbox = Sandbox::new();
    let help = sandbox.run("--help").succeeds().stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands = listed.map_while(|line| line.split_whitespace().next());
    let commands: Vec<_> = commands.filter(|name| *name != "help").collect();
    assert!(commands.contains(&"render"), "{help}");
    for name in commands {
        let help = sandbox.run(&format!("{name} --help")).succeeds().stdout;
        let (_, examples) = help.split_once("Examples:\n").unwrap_or_default();
        assert!(examples.contains(&format!("heatgen {name}")), "{help}");
        let needs_a_cloud =
            "preflight deploy status replace inventory kubeconfig backup restore destroy"
                .contains(name);
        assert!(needs_a_cloud || EVERY_COMMAND.iter().any(|line| line.starts_with(name)), "{name}");
    }
}

#[test]
fn a_profile_or_a_stack_may_be_a_plain_argument() {
    let sandbox = Sandbox::with(&[("heatgen.yaml", "defaults: {admins: [192.0.2.1]}")]);
    let stdout = |line: &str| sandbox.run(line).succeeds().stdout;
    assert_eq!(stdout("show k0s"), stdout("show --profile k0s"));
    assert_eq!(stdout("render aio k0s"), stdout("render --profile aio k0s"));
    // With no cloud to log in to, both spellings get equally far.
    for (command, option) in [
        ("preflight", "--profile"),
        ("deploy", "--profile"),
        ("status", "--stack"),
        ("inventory", "--stack"),
        ("kubeconfig", "--stack"),
        ("destroy", "--stack"),
    ] {
        let stderr =
            |words: &str| sandbox.run(&format!("{command} {words} --os-cloud none")).stderr;
        assert_eq!(stderr("aio"), stderr(&format!("{option} aio")));
        assert!(stderr("aio").contains("`none`"), "{command}: {}", stderr("aio"));
        assert!(stderr(&format!("aio {option} aio")).contains("cannot be used with"), "{command}");
        assert!(stderr("").contains("required"), "{command}");
    }
}

#[test]
fn the_list_of_profiles_comes_as_json_too() {
    let listed = Sandbox::new().run("list --format json").succeeds().stdout;
    let listed: serde_json::Value = serde_json::from_str(&listed).unwrap();
    let aio = listed["profiles"].as_array().unwrap().iter().find(|it| it["name"] == "aio").unwrap();
    assert_eq!((&aio["source"], &aio["servers"]), (&"built-in".into(), &1.into()));
}
