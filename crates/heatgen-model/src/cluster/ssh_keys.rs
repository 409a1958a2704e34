//! Puts the keys of each file that `ssh_keys` names in place of its path.

use indexmap::IndexSet;

use super::Choices;
use crate::forms::{is_key_file, key_flaw};
use crate::problems::Problems;
use crate::profile::ProjectFiles;
use crate::settings::Cloud;

pub(super) fn load(choices: &mut Choices<'_>, files: &dyn ProjectFiles, problems: &mut Problems) {
    let key = Cloud::ssh_keys;
    let load = |item: &String| match is_key_file(item) {
        true => keys_in(item, files).map_err(|cause| {
            let error =
                choices.blame(format!("cannot use the keys in {item}: {cause}"), &[(key.id, "")]);
            error.help("name a file of the project with one public key on each line")
        }),
        false => Ok(vec![item.clone()]),
    };
    let items = choices.get(key).into_iter().flatten();
    let keys = IndexSet::<_>::from_iter(items.filter_map(|it| problems.take(load(it))).flatten());
    choices.expand(key, Vec::from_iter(keys));
}

fn keys_in(path: &str, files: &dyn ProjectFiles) -> Result<Vec<String>, String> {
    let text = files.read(path)?.text_with_lf();
    let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim).zip(1..);
    let key = |(line, number): (&str, u32)| match key_flaw(line) {
        Some(flaw) => Err(format!("at line {number}, {flaw}")),
        None => Ok(line.to_owned()),
    };
    let keys = lines.filter(|(line, _)| !line.is_empty() && !line.starts_with('#')).map(key);
    let keys: Vec<_> = keys.collect::<Result<_, _>>()?;
    if keys.is_empty() { Err("it has none".to_owned()) } else { Ok(keys) }
}
