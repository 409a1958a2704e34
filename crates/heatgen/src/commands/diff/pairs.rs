//! Says which stack of the old side each of the new side is.

use std::collections::BTreeSet;

use heatgen_yaml::{Diagnostic, nearest};

use super::sides::{Deployed, Side};
use crate::failure::Failure;

/// The share of their words that two env files must have in common, to be one that was renamed.
const LEAST_LIKENESS: f64 = 0.4;

pub(super) struct Pair<'a> {
    /// The name of the env file, on the new side if it has one.
    pub(super) env: &'a str,
    pub(super) renamed_from: Option<&'a str>,
    pub(super) title: String,
    pub(super) old: Option<&'a Deployed>,
    pub(super) new: Option<&'a Deployed>,
}

pub(super) fn pairs<'a>(old: &'a Side, new: &'a Side) -> Result<Vec<Pair<'a>>, Failure> {
    let by_name = |env: &'a String| Pair {
        env,
        renamed_from: None,
        title: env.clone(),
        old: old.stacks.get(env),
        new: new.stacks.get(env),
    };
    if old.is_folder && new.is_folder {
        let mut pairs = Vec::from_iter(new.stacks.keys().map(by_name));
        let gone = old.stacks.keys().filter(|env| !new.stacks.contains_key(*env)).map(by_name);
        let gone = follow_renames(gone.collect(), &mut pairs);
        pairs.extend(gone);
        return Ok(pairs);
    }
    let (single, other) = if new.is_folder { (old, new) } else { (new, old) };
    let pair = |env: &'a String| {
        if !other.is_folder {
            let title = match old.label == new.label {
                true => new.label.clone(),
                false => format!("{} -> {}", old.label, new.label),
            };
            return Ok(Pair { title, old: old.stacks.values().next(), ..by_name(env) });
        }
        if other.stacks.contains_key(env) {
            return Ok(by_name(env));
        }
        let help = match nearest(env, other.stacks.keys().map(String::as_str)) {
            Some(near) => format!("name the env file itself; the nearest is that of `{near}`"),
            None => "name the env file itself".to_owned(),
        };
        Err(Diagnostic::error(format!("{} has no env file for `{env}`", other.label))
            .help(help)
            .into())
    };
    single.stacks.keys().map(pair).collect()
}

/// Gives new env files the old selves that they are most like. Returns those that are still gone.
fn follow_renames<'a>(mut gone: Vec<Pair<'a>>, pairs: &mut [Pair<'a>]) -> Vec<Pair<'a>> {
    let added = pairs.iter().enumerate().filter(|(_, pair)| pair.old.is_none() && !gone.is_empty());
    let added = Vec::from_iter(added.map(|(at, pair)| (at, words(pair.new))));
    let mut candidates = Vec::new();
    for (from, old_words) in gone.iter().map(|pair| words(pair.old)).enumerate() {
        let scored = added.iter().map(|(to, words)| (likeness(&old_words, words), from, *to));
        candidates.extend(scored.filter(|(likeness, ..)| *likeness >= LEAST_LIKENESS));
    }
    candidates.sort_by(|one, other| other.0.total_cmp(&one.0));
    for (_, from, to) in candidates {
        let (from, to) = (&mut gone[from], &mut pairs[to]);
        if to.old.is_none() && from.old.is_some() {
            (to.old, to.renamed_from) = (from.old.take(), Some(from.env));
            to.title = format!("{} -> {}", from.env, to.env);
        }
    }
    gone.retain(|pair| pair.old.is_some());
    gone
}

/// Each word with the one before it, so that a value counts together with its key.
fn words(stack: Option<&Deployed>) -> BTreeSet<(String, String)> {
    let text = String::from_utf8_lossy(stack.map_or(&[], |it| &it.text));
    let code = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    let words = code.flat_map(|line| line.split(|it: char| !it.is_alphanumeric() && it != '_'));
    let words = Vec::from_iter([""].into_iter().chain(words.filter(|word| !word.is_empty())));
    words.windows(2).map(|two| (two[0].to_owned(), two[1].to_owned())).collect()
}

fn likeness<T: Ord>(one: &BTreeSet<T>, other: &BTreeSet<T>) -> f64 {
    let shared = one.intersection(other).count();
    if one == other { 1.0 } else { shared as f64 / (one.len() + other.len() - shared) as f64 }
}
