//! Guesses the stacks of a folder of hand-written templates.

use heatgen_analyze::Files;
use heatgen_analyze::check::FileRole;
use heatgen_fleet::words::shell_word;

use crate::commands::check::gather;
use crate::commands::diff::sides::folder_of;
use crate::failure::Failure;
use crate::folder::Folder;

/// The `-t` and `-e` of each. A top template is one that no other file names. An env file belongs to
/// the top template above it, if there is just one.
pub(super) fn in_folder(folder: &Folder) -> Result<Vec<String>, Failure> {
    let mut paths = Vec::new();
    if folder.join(".").is_dir() {
        gather(folder, ".", &mut paths)?;
    }
    let paths = paths.iter().map(|it| it.trim_start_matches("./"));
    let files = Vec::from_iter(paths.filter(|it| FileRole::is_possible(it)).filter_map(|path| {
        let content = folder.read(path).ok()?;
        Some((path, FileRole::of(&content)?, String::from_utf8(content).ok()?))
    }));
    let with_role = |role| files.iter().filter(move |it| it.1 == role).map(|it| it.0);
    let is_named = |path: &str| {
        let name = &path[folder_of(path).len()..];
        let lines = files.iter().filter(|it| it.0 != path).flat_map(|it| it.2.lines());
        let code = lines.map(|it| it.split('#').next().unwrap_or_default());
        code.flat_map(|it| it.split([' ', '/', '"', '\'', ',', '}', ']'])).any(|it| it == name)
    };
    let tops = Vec::from_iter(with_role(FileRole::Template).filter(|it| !is_named(it)));
    let mut stacks = Vec::new();
    for top in &tops {
        let is_its = |env: &&str| tops.iter().filter(|it| env.starts_with(folder_of(it))).eq([top]);
        let template = format!("-t {}", shell_word(top));
        let with_env = |env| format!("{template} -e {}", shell_word(env));
        let own = Vec::from_iter(with_role(FileRole::Environment).filter(is_its).map(with_env));
        stacks.extend(if own.is_empty() { vec![template] } else { own });
    }
    Ok(stacks)
}
