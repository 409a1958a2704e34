//! The manual's examples run, and its links lead somewhere.
//!
//! A block whose first line is `# PATH` is a file, and `# heatgen.yaml` starts a new project. In an
//! `sh` block each `heatgen` command must succeed. A `console` block also shows what it prints.
//! Chores run the blocks marked `sh cloud` and `sh install`.

use std::fs;
use std::path::Path;

use crate::support::{Sandbox, files_in, repository};

fn pages() -> Vec<(String, String)> {
    let docs = files_in(&repository("docs")).into_iter().filter(|(path, _)| path.ends_with(".md"));
    let readme = ("README.md".to_owned(), fs::read_to_string(repository("README.md")).unwrap());
    docs.map(|(path, text)| (format!("docs/{path}"), text)).chain([readme]).collect()
}

/// The fenced blocks of a page, each with its language.
pub(crate) fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("\n```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
}

fn prose(page: &str) -> String {
    page.split("\n```").step_by(2).collect()
}

/// The arguments of a line that runs heatgen.
pub(crate) fn arguments(line: &str) -> Option<&str> {
    line.strip_prefix("heatgen ")?.split(['#', '>']).next()
}

/// The path that a block's first line names.
fn file_name(block: &str) -> Option<&str> {
    let name = block.lines().next()?.strip_prefix("# ")?;
    (!name.contains(' ') && name.contains('.')).then_some(name)
}

/// Runs the examples of one page, and counts the commands.
fn follow(path: &str, page: &str) -> usize {
    let (mut sandbox, mut commands) = (Sandbox::new(), 0);
    for (language, block) in blocks(page) {
        if let Some(file) = file_name(block) {
            if file == "heatgen.yaml" {
                sandbox = Sandbox::new();
            }
            sandbox.write(file, format!("{block}\n"));
        } else if language == "sh" {
            for line in block.lines().filter_map(arguments) {
                let run = sandbox.run(line);
                assert_eq!(run.status, Some(0), "{path}: heatgen {line}\n{run}");
                commands += 1;
            }
        } else if language == "console" {
            for example in format!("\n{block}").split("\n$ ").skip(1) {
                let (line, shown) = example.split_once('\n').unwrap_or((example, ""));
                let arguments = arguments(line).unwrap_or_else(|| panic!("{path}: {line}"));
                let run = sandbox.run_under("exec 2>&1", arguments);
                assert_eq!(run.stdout.trim(), shown.trim(), "{path}: {line}");
                commands += 1;
            }
        }
    }
    commands
}

#[test]
fn the_examples_do_what_the_pages_say() {
    let commands: usize = pages().iter().map(|(path, page)| follow(path, page)).sum();
    assert!(commands >= 10, "only {commands} commands were found");
}

/// The pages whose every command is run, each with the kinds of block that a chore runs for it.
const FOLLOWED_WHOLE: [(&str, &[&str]); 2] =
    [("README.md", &["sh cloud", "sh install"]), ("docs/tutorial.md", &["sh cloud"])];

/// The commands of a page that neither [`follow`], a chore nor `.ci/run` would run.
fn unclaimed<'a>(page: &'a str, of_chores: &[&str]) -> Vec<&'a str> {
    let is_run = |language: &str, line: &str| match language {
        "sh" => arguments(line).is_some() && !line.contains([';', '&', '|']),
        "console" => true,
        _ => of_chores.contains(&language),
    };
    let in_blocks = blocks(page)
        .filter(|(_, block)| file_name(block).is_none())
        .flat_map(|(language, block)| block.lines().filter(move |line| !is_run(language, line)));

    let ci = fs::read_to_string(repository(".ci/run")).unwrap();
    let programs = ["heatgen", "cargo", "pip", "pipx", "git", "ssh", "kubectl", "openstack"];
    let spans = page.split("\n```").step_by(2).flat_map(|it| it.split('`').skip(1).step_by(2));
    let in_prose = spans
        .filter(|span| span.split_once([' ', '\n']).is_some_and(|(it, _)| programs.contains(&it)))
        .filter(|command| !ci.contains(&format!("\nstep {command} ")));
    in_blocks.chain(in_prose).collect()
}

#[test]
fn every_command_of_the_readme_and_the_tutorial_has_a_runner() {
    for (path, of_chores) in FOLLOWED_WHOLE {
        let page = fs::read_to_string(repository(path)).unwrap();
        assert_eq!(unclaimed(&page, of_chores), [""; 0], "nothing runs these commands of {path}");
    }
    let strays = "Run `heatgen list`.\n```text\nheatgen init\n```\n```sh\nmkdir a\n```\n";
    assert_eq!(unclaimed(strays, &[]), ["heatgen init", "mkdir a", "heatgen list"]);
}

fn has_anchor(page: &str, anchor: &str) -> bool {
    let slug = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|it: char| !it.is_alphanumeric() && !"-_".contains(it), "")
    };
    prose(page).lines().any(|line| line.starts_with('#') && slug(line) == anchor)
}

#[test]
fn every_link_leads_somewhere_and_the_readme_lists_every_page() {
    let readme = fs::read_to_string(repository("README.md")).unwrap();
    for (path, page) in pages() {
        assert!(
            path == "README.md" || readme.contains(&format!("({path})")),
            "{path} is not listed"
        );
        let prose = prose(&page);
        let links = prose.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let own = repository(&path);
            let target = if file.is_empty() {
                own
            } else {
                own.parent().unwrap_or(Path::new("")).join(file)
            };
            assert!(target.exists(), "{path}: {link}");
            assert!(
                anchor.is_empty() || has_anchor(&fs::read_to_string(target).unwrap(), anchor),
                "{path}: {link}"
            );
        }
    }
}

#[test]
fn the_workflow_of_init_pins_the_version_that_wrote_it() {
    let sandbox = Sandbox::new();
    sandbox.run("init --github").succeeds();
    let workflow = sandbox.yaml(".github/workflows/heatgen.yml");
    assert_eq!(workflow["env"]["HEATGEN_VERSION"], env!("CARGO_PKG_VERSION"));
}
