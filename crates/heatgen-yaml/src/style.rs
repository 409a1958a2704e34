//! Chooses quotes and styles so that a YAML 1.1 reader takes a value back unchanged.

use serde::ser::{Serialize, Serializer};
use serde_saphyr::{DoubleQuoted, FlowMap, FlowSeq};

use crate::{Resolved, Tree, resolve_plain};

/// The lines of `key: value`, from the left margin.
pub(crate) fn entry_text(key: &str, value: &Tree, widest: usize) -> String {
    let options = serde_saphyr::ser_options! {
        compact_list_indent: false,
        folded_wrap_chars: usize::MAX,
    };
    serde_saphyr::to_string_with_options(&Entry(key, value, widest), options)
        .expect("every tree has a YAML form")
}

pub(crate) fn ends_in_block_scalar(tree: &Tree) -> bool {
    match tree {
        Tree::Text(text) => text.contains('\n') && suits_block_scalar(text),
        Tree::List(items) => items.last().is_some_and(ends_in_block_scalar),
        Tree::Map(entries) => entries.last().is_some_and(|(_, value)| ends_in_block_scalar(value)),
        Tree::Inline(tree) => ends_in_block_scalar(tree),
        Tree::Null | Tree::Bool(_) | Tree::Number(_) => false,
    }
}

/// Characters that YAML 1.1 forbids, takes as a line break, or that its readers disagree on.
pub(crate) fn needs_escape(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Leading space and trailing empty lines would make the text depend on what surrounds it.
fn suits_block_scalar(text: &str) -> bool {
    !text.starts_with(char::is_whitespace)
        && !text.strip_suffix('\n').unwrap_or(text).ends_with(char::is_whitespace)
        && !text.contains(|character| !matches!(character, '\n' | '\t') && needs_escape(character))
}

struct Entry<'a>(&'a str, &'a Tree, usize);

impl Serialize for Entry<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map([(self.0, Styled { tree: self.1, in_flow: false, widest: self.2 })])
    }
}

struct Styled<'a> {
    tree: &'a Tree,
    in_flow: bool,
    widest: usize,
}

impl Serialize for Styled<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { in_flow, widest, .. } = *self;
        let styled = |tree| Styled { tree, in_flow, widest };
        match self.tree {
            Tree::Null => serializer.serialize_unit(),
            Tree::Bool(flag) => serializer.serialize_bool(*flag),
            Tree::Number(number) => number.serialize(serializer),
            Tree::Text(text) if needs_quotes(text, in_flow) => {
                DoubleQuoted(&**text).serialize(serializer)
            }
            Tree::Text(text) => serializer.serialize_str(text),
            Tree::List(items) => serializer.collect_seq(items.iter().map(styled)),
            Tree::Map(entries) => {
                serializer.collect_map(entries.iter().map(|(key, value)| (&**key, styled(value))))
            }
            Tree::Inline(tree) => {
                let flow = Styled { tree, in_flow: true, widest };
                match **tree {
                    Tree::List(_) if !in_flow && fits(tree, widest) => {
                        FlowSeq(flow).serialize(serializer)
                    }
                    Tree::Map(_) if !in_flow && fits(tree, widest) => {
                        FlowMap(flow).serialize(serializer)
                    }
                    _ => styled(tree).serialize(serializer),
                }
            }
        }
    }
}

pub(crate) fn fits(tree: &Tree, widest: usize) -> bool {
    width(tree).is_some_and(|width| width <= widest) && has_flow_safe_keys(tree)
}

/// About how many columns `tree` takes in flow style, or `None` if it needs several lines.
fn width(tree: &Tree) -> Option<usize> {
    match tree {
        Tree::Null | Tree::Bool(_) | Tree::Number(_) => Some(5),
        Tree::Text(text) => (!text.as_bytes().contains(&b'\n')).then_some(text.len()),
        Tree::List(items) => items.iter().map(|item| Some(width(item)? + 2)).sum(),
        Tree::Map(entries) => {
            entries.iter().map(|(key, value)| Some(key.len() + width(value)? + 4)).sum()
        }
        Tree::Inline(tree) => width(tree),
    }
}

/// In flow style libyaml misreads a bare `?`, and its older releases refuse a bare `:`.
const UNSAFE_IN_FLOW: [char; 2] = ['?', ':'];

/// A key cannot be forced into quotes.
fn has_flow_safe_keys(tree: &Tree) -> bool {
    match tree {
        Tree::List(items) => items.iter().all(has_flow_safe_keys),
        Tree::Map(entries) => entries
            .iter()
            .all(|(key, value)| !key.contains(UNSAFE_IN_FLOW) && has_flow_safe_keys(value)),
        Tree::Inline(tree) => has_flow_safe_keys(tree),
        _ => true,
    }
}

fn needs_quotes(text: &str, in_flow: bool) -> bool {
    if text.contains('\n') {
        return !suits_block_scalar(text);
    }
    text.contains(needs_escape)
        || text.ends_with(char::is_whitespace)
        || (in_flow && text.contains(UNSAFE_IN_FLOW))
        || resolve_plain(text) != Resolved::Text
        || crate::scalar::number(text).is_some()
}
