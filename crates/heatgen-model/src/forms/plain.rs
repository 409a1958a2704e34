//! Text, names, numbers, flags and words.

use heatgen_yaml::{Diagnostic, Entry, Help, Node, Span, nearest};
use indexmap::IndexMap;
use serde_json::Value as Json;

use crate::reading::{Domain, Form, Spelt, Word, scalar};

pub(crate) const MOST_SERVERS: u32 = 10_000;

pub(crate) fn text() -> Form<String> {
    Form::new(Domain::Text, |node| scalar::text(node).map(str::to_owned))
}

/// Text that is not empty, on one line.
pub(crate) fn line() -> Form<String> {
    Form::new(Domain::Text, |node| {
        let line = Vec::from_iter(scalar::text(node)?.split_whitespace()).join(" ");
        let missing = || scalar::expected("text", node).help("write some, or remove the key");
        Some(line).filter(|it| !it.is_empty()).ok_or_else(missing)
    })
}

/// The name of something in the cloud.
pub(crate) fn name() -> Form<String> {
    Form::new(Domain::Name, |node| {
        let name = scalar::word(node).filter(|it| !it.is_empty() && !it.contains(char::is_control));
        name.map(str::to_owned).ok_or_else(|| {
            scalar::expected("a name", node).help("write it on one line, or remove the key")
        })
    })
}

pub(crate) fn optional_name() -> Form<String> {
    name().or_blank(Domain::OrBlank(&Domain::Name)).map(Option::unwrap_or_default)
}

/// A name that is safe in a parameter's name, a shell script and a path.
pub(crate) fn identifier() -> Form<String> {
    Form::new(Domain::Text, |node| {
        let name = scalar::text(node)?.trim();
        check_identifier(name, &node.span).map(|()| name.to_owned())
    })
}

pub(crate) fn check_identifier(name: &str, span: &Span) -> Result<(), Diagnostic> {
    const LONGEST: usize = 64;
    let allowed = |it: char| it.is_ascii_alphanumeric() || it == '_';
    let starts_well = name.starts_with(|it: char| it.is_ascii_alphabetic());
    if starts_well && name.len() <= LONGEST && name.chars().all(allowed) {
        return Ok(());
    }
    let way_out = format!("start with a letter, and use up to {LONGEST} letters, digits and `_`");
    Err(Diagnostic::error(format!("`{name}` cannot be a name")).at(span, "").help(way_out))
}

/// The name of something that is declared elsewhere.
pub(crate) fn reference() -> Form<String> {
    text().map(|name| name.trim().to_lowercase())
}

pub(crate) fn number(min: u32, max: u32) -> Form<u32> {
    Form::new(Domain::Number { min, max }, move |node| scalar::number(node, min, max))
}

pub(crate) fn any_number() -> Form<u32> {
    number(0, u32::MAX)
}

pub(crate) fn port() -> Form<u32> {
    Form::new(Domain::Port, |node| scalar::number(node, 1, u16::MAX.into()))
}

pub(crate) fn flag() -> Form<bool> {
    Form::new(Domain::Flag, scalar::flag)
}

pub(crate) fn text_flag() -> Form<bool> {
    Form::new(Domain::TextFlag, scalar::flag)
}

pub(crate) fn one_of<E: Spelt>() -> Form<E> {
    let word = |&it: &E| Word {
        word: it.into(),
        parameter: it.in_parameter(),
        meaning: it.get_documentation(),
    };
    Form::new(Domain::OneOf(E::VARIANTS.iter().map(word).collect()), move |node| {
        let (typed, mut all) =
            (scalar::word(node).unwrap_or_default(), E::VARIANTS.iter().copied());
        let is_typed = |word| scalar::word(node).is_some_and(|it| it.eq_ignore_ascii_case(word));
        let words = Vec::<&str>::from_iter(all.clone().map(Into::into));
        all.find(|&it| is_typed(it.in_parameter()) || is_typed(it.into())).ok_or_else(|| {
            let near = nearest(typed, words.clone()).map(|it| Help::did_you_mean(typed, it));
            let error = scalar::expected(&format!("one of: {}", words.join(", ")), node);
            error.help(near.unwrap_or("write one of those".into()))
        })
    })
}

pub(crate) fn data() -> Form<Json> {
    Form::new(Domain::Data, |node| match node.to_json() {
        data @ (Json::Array(_) | Json::Object(_)) => Ok(data),
        _ => {
            Err(scalar::expected("a list or a map", node).help("write `[a, b]` or `{key: value}`"))
        }
    })
}

/// A program's flags by name, each with its value as it was typed.
pub(crate) fn flags() -> Form<IndexMap<String, String>> {
    Form::new(Domain::Map(Domain::Any.into()), |node| {
        let flag = |entry: &Entry| {
            let name = entry.name().trim_start_matches('-').to_lowercase();
            if name.is_empty() || name.contains(|it: char| !it.is_ascii_alphanumeric() && it != '-')
            {
                let error = scalar::expected("the name of a flag", &entry.key);
                return Err(error.help("write such as `oidc-client-id: k8s`"));
            }
            let words = scalar::items(&entry.value).iter().map(scalar::text);
            Ok((name, words.collect::<Result<Vec<_>, _>>()?.join(",")))
        };
        entries(node)?.iter().map(flag).collect()
    })
}

/// A map that is another program's to judge.
pub(crate) fn fields() -> Form<serde_json::Map<String, Json>> {
    Form::new(Domain::Map(Domain::Any.into()), |node| {
        Ok(entries(node)?.iter().map(|it| (it.name().to_owned(), it.value.to_json())).collect())
    })
}

fn entries(node: &Node) -> Result<&[Entry], Diagnostic> {
    let entries = node.as_map().or(node.is_null().then_some(&[]));
    entries.ok_or_else(|| scalar::expected("a map", node).help("write `{key: value}`"))
}

/// A value that can only be read once the rest of the file is.
pub(crate) fn deferred() -> Form<Node> {
    Form::new(Domain::Any, |node| Ok(node.clone()))
}
