//! Keeps the committed man page in step with `--help`. `cargo xtask golden` refreshes it.

use std::{env, fs, io};

use clap::{Command, CommandFactory};
use clap_mangen::Man;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/heatgen.1");

/// One page for the program and all of its commands.
fn page() -> io::Result<String> {
    let mut cli = crate::Cli::command().disable_help_subcommand(true);
    cli.build();
    let mut roff = Vec::new();
    let man = Man::new(cli.clone());
    man.render_title(&mut roff)?;
    man.render_name_section(&mut roff)?;
    man.render_synopsis_section(&mut roff)?;
    man.render_options_section(&mut roff)?;
    let mut page = String::from_utf8_lossy(&roff).into_owned() + &examples(&cli);
    for command in cli.get_subcommands() {
        page += &section(command)?;
    }
    // Each part comes with the same two lines of definitions.
    let preamble: String = page.split_inclusive('\n').take(2).collect();
    Ok(format!("{preamble}{}", page.replace(&preamble, "")))
}

fn section(command: &Command) -> io::Result<String> {
    let mut roff = Vec::new();
    let man = Man::new(command.clone());
    man.render_description_section(&mut roff)?;
    man.render_synopsis_section(&mut roff)?;
    man.render_options_section(&mut roff)?;
    let parts =
        String::from_utf8_lossy(&roff).replace(".SH DESCRIPTION\n", "").replace(".SH", ".SS");
    let name = command.get_name().to_uppercase();
    Ok(format!(".SH \"HEATGEN {name}\"\n{parts}{}", examples(command)))
}

fn examples(command: &Command) -> String {
    let text = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    format!(".PP\n.nf\n{}\n.fi\n", text.replace('\\', r"\e").replace('-', r"\-"))
}

#[test]
fn the_man_page_is_current() {
    let page = page().unwrap();
    if env::var_os("REFRESH_MAN_PAGE").is_some() {
        fs::write(PAGE, &page).unwrap();
    }
    assert!(fs::read_to_string(PAGE).unwrap() == page, "run `cargo xtask golden`");
}
