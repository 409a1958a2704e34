//! Reads single values as their author meant them, whatever type YAML would give them.

use heatgen_yaml::{Data, Diagnostic, Node, Resolved, resolve_plain};

pub(crate) fn expected(what: &str, node: &Node) -> Diagnostic {
    let found = match &node.data {
        _ if node.is_null() => "there is no value here",
        Data::Scalar(_) => "",
        Data::List(_) => "this is a list",
        Data::Map(_) => "this is a map",
    };
    Diagnostic::error(format!("expected {what}")).at(&node.span, found)
}

/// The text as typed: `1.10` and `yes` are not a number and a flag here. Null is empty.
pub(crate) fn text(node: &Node) -> Result<&str, Diagnostic> {
    match &node.data {
        _ if node.is_null() => Ok(""),
        Data::Scalar(scalar) => Ok(scalar.text()),
        _ => Err(expected("text", node).help("put it in quotes, or after `|` on lines of its own")),
    }
}

/// Text without the space around it, or `None` for a list or a map.
pub(crate) fn word(node: &Node) -> Option<&str> {
    text(node).ok().map(str::trim)
}

pub(crate) fn number(node: &Node, min: u32, max: u32) -> Result<u32, Diagnostic> {
    let wanted = || expected(&format!("a whole number from {min} to {max}"), node);
    let typed = word(node).unwrap_or_default();
    let digits = typed.strip_suffix(".0").unwrap_or(typed).replace('_', "");
    match digits.parse::<u32>() {
        Ok(number) if number > 7 && digits.starts_with('0') => {
            Err(Diagnostic::error(format!("`{typed}` could be decimal or octal"))
                .at(&node.span, "YAML reads a leading zero as octal")
                .help(format!("write `{number}`")))
        }
        Ok(number) if (min..=max).contains(&number) => Ok(number),
        Ok(number) => Err(wanted().help(format!("the nearest is {}", number.clamp(min, max)))),
        Err(_) => Err(wanted().help("write digits only, with no sign or unit")),
    }
}

pub(crate) fn flag(node: &Node) -> Result<bool, Diagnostic> {
    match resolve_plain(&word(node).unwrap_or_default().to_lowercase()) {
        Resolved::Bool(flag) => Ok(flag),
        _ => Err(expected("a flag", node).help("write `true` or `false`")),
    }
}

/// The items of a list. One item needs no brackets, and null is an empty list.
pub(crate) fn items(node: &Node) -> &[Node] {
    match &node.data {
        Data::List(items) => items,
        _ if node.is_null() => &[],
        _ => std::slice::from_ref(node),
    }
}

/// The words of a list, or of text with commas, each with the node that holds it.
pub(crate) fn words(node: &Node) -> Result<Vec<(&str, &Node)>, Diagnostic> {
    let mut words = Vec::new();
    for item in items(node) {
        let pieces = text(item)?.split(',').map(str::trim).filter(|piece| !piece.is_empty());
        words.extend(pieces.map(|piece| (piece, item)));
    }
    Ok(words)
}

/// An error about a secret: it names the place, but shows no excerpt that a log would keep.
pub(crate) fn unquoted(node: &Node, problem: &str) -> Diagnostic {
    Diagnostic::error(format!("{}:{}: {problem}", node.span.source().name(), node.span.line()))
}
