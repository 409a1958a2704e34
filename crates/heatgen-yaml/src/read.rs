//! Builds the tree from the parser's events: aliases, merge keys, repeated keys and limits.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use serde_saphyr::granit_parser::{
    self as parser, ErrorKind, Event, Options, Parser, ScalarStyle, ScanError, StrInput, Tag,
};

use crate::{Data, Diagnostic, Entry, Node, Resolved, Scalar, Source, Span, resolve_plain};

/// The largest file that is read.
pub const MAX_BYTES: usize = 16 << 20;
/// How deep lists and maps may nest.
const MAX_DEPTH: usize = 100;
/// How many values one file may spell out.
const MAX_VALUES: usize = 1_000_000;
/// How many values anchors and aliases may copy in one file. Long text counts for more.
const MAX_COPIED: usize = 250_000;
const BYTES_PER_VALUE: usize = 64;

/// The one document of a file.
#[derive(Clone, Debug)]
pub struct Document {
    pub root: Node,
    pub duplicates: Vec<Duplicate>,
}

/// A key written twice in one map. The tree holds the second value.
#[derive(Clone, Debug)]
pub struct Duplicate {
    pub key: String,
    pub first: Span,
    pub second: Span,
    /// Whether the two values are equal.
    pub is_same: bool,
}

/// Reads a file as PyYAML does. A file without content has a null root.
pub fn read(source: &Arc<Source>) -> Result<Document, Diagnostic> {
    Reader::new(source, Dialect::PyYaml)?.document()
}

/// Reads each document of a file that is meant for Kubernetes.
pub fn read_stream(source: &Arc<Source>) -> Result<Vec<Node>, Diagnostic> {
    let (mut reader, mut roots) = (Reader::new(source, Dialect::Go)?, Vec::new());
    loop {
        match reader.next()? {
            (Event::StreamEnd { .. }, _) => return Ok(roots),
            (event, span) if event.is_node() => roots.push(reader.node(event, span, 0)?),
            _ => {}
        }
    }
}

/// Go's library takes a bare `=`, and an anchor that is defined again.
#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    PyYaml,
    Go,
}

fn check_characters(source: &Arc<Source>) -> Result<(), Diagnostic> {
    let text = source.text();
    if text.len() > MAX_BYTES {
        let title = format!("{} is larger than {} MiB", source.name(), MAX_BYTES >> 20);
        return Err(Diagnostic::error(title).help("split it, or check that it is the right file"));
    }
    let forbidden = |c: char| c.is_control() && !matches!(c, '\t' | '\n' | '\r' | '\u{85}');
    // Most files are printable ASCII, which this finds out many bytes at a time.
    let is_usual = |byte: u8| matches!(byte, b' '..=b'~' | b'\n');
    if text.bytes().fold(true, |all, byte| all & is_usual(byte)) {
        return Ok(());
    }
    match text.char_indices().find(|&(_, c)| forbidden(c)) {
        None => Ok(()),
        Some((at, c)) => Err(Diagnostic::error("YAML allows no control characters")
            .at(&Span::new(source, at..at + 1), format!("U+{:04X}", u32::from(c)))
            .help("remove it, and save the file as UTF-8 text")),
    }
}

struct Reader<'a> {
    source: &'a Arc<Source>,
    dialect: Dialect,
    parser: Parser<'a, StrInput<'a>>,
    anchor_names: BTreeMap<Cow<'a, str>, Span>,
    anchored: BTreeMap<usize, Node>,
    values: usize,
    copied: usize,
    duplicates: Vec<Duplicate>,
}

impl<'a> Reader<'a> {
    fn new(source: &'a Arc<Source>, dialect: Dialect) -> Result<Self, Diagnostic> {
        check_characters(source)?;
        let mut options = Options::default();
        options.block_scalar_eof_without_line_feed = true;
        options.emit_anchor_events = dialect == Dialect::PyYaml;
        options.set_emit_comments(false);
        Ok(Self {
            source,
            dialect,
            parser: Parser::new_from_str_with_options(source.text(), options),
            anchor_names: BTreeMap::new(),
            anchored: BTreeMap::new(),
            values: 0,
            copied: 0,
            duplicates: Vec::new(),
        })
    }

    fn document(mut self) -> Result<Document, Diagnostic> {
        let mut root = None;
        loop {
            match self.next()? {
                (Event::StreamEnd { .. }, _) => break,
                (Event::DocumentStart { .. }, span) if root.is_some() => {
                    return Err(Diagnostic::error("a file holds only one YAML document")
                        .at(&span, "a second one starts here")
                        .help("remove the `---`, or move what follows it to a file of its own"));
                }
                (event, span) if event.is_node() => root = Some(self.node(event, span, 0)?),
                _ => {}
            }
        }
        let root = root.unwrap_or_else(|| Node {
            span: Span::new(self.source, 0..0),
            data: Data::Scalar(Scalar { text: "".into(), resolved: Resolved::Null }),
        });
        Ok(Document { root, duplicates: self.duplicates })
    }

    fn next(&mut self) -> Result<(Event<'a>, Span), Diagnostic> {
        loop {
            let Some(next) = self.parser.next_event() else {
                return Ok((Event::stream_end(), Span::new(self.source, 0..0)));
            };
            let (event, place) = next.map_err(|error| syntax_error(self.source, &error))?;
            let span = self.span(&place);
            let Event::Anchor { name, .. } = event else { return Ok((event, span)) };
            if let Some(first) = self.anchor_names.insert(name.clone(), span.clone()) {
                return Err(Diagnostic::error(format!("the anchor `&{name}` is defined twice"))
                    .at(&span, "again here")
                    .also(&first, "first here")
                    .help("give each anchor a name of its own"));
            }
        }
    }

    fn span(&self, place: &parser::Span) -> Span {
        let range = place.byte_range().unwrap_or_default();
        let length =
            self.source.text().get(range.clone()).map_or(0, |text| text.trim_ascii_end().len());
        Span::new(self.source, range.start..range.start + length)
    }

    fn node(&mut self, event: Event<'a>, span: Span, depth: usize) -> Result<Node, Diagnostic> {
        if depth > MAX_DEPTH {
            return Err(too_deep(&span));
        }
        self.values += 1;
        if self.values > MAX_VALUES {
            let title = format!("{} holds over {MAX_VALUES} values", self.source.name());
            return Err(
                Diagnostic::error(title).help("split it, or check that it is the right file")
            );
        }
        if let Some(id) = event.alias_id() {
            let node = self.anchored.get(&id).cloned().ok_or_else(|| {
                Diagnostic::error("an alias stands inside the value that it names").at(&span, "")
            })?;
            self.charge(&node, &span, depth)?;
            return Ok(node);
        }
        let tag = event.tag().map(|tag| known_tag(tag, &span)).transpose()?;
        let node = match (event.scalar(), &event) {
            (Some((text, style)), _) => Node { data: scalar(text, style, tag), span },
            (_, Event::SequenceStart { .. }) => self.list(span, depth)?,
            _ => self.map(span, depth)?,
        };
        if let Some(id) = event.anchor_id() {
            self.charge(&node, &node.span, depth)?;
            self.anchored.insert(id, node.clone());
        }
        Ok(node)
    }

    /// A node that is not a key, so that `<<` and `=` have no meaning.
    fn value(&mut self, event: Event<'a>, span: Span, depth: usize) -> Result<Node, Diagnostic> {
        let is_reserved = matches!(span.text(), "<<" | "=") && self.dialect == Dialect::PyYaml;
        if is_reserved && event.tag().is_none() && is_plain(&event) {
            return Err(Diagnostic::error(format!("YAML 1.1 reserves a bare `{}`", span.text()))
                .at(&span, "")
                .help("put it in quotes"));
        }
        self.node(event, span, depth)
    }

    fn list(&mut self, start: Span, depth: usize) -> Result<Node, Diagnostic> {
        let mut items = Vec::new();
        let end = loop {
            match self.next()? {
                (event, span) if event.is_node() => {
                    items.push(self.value(event, span, depth + 1)?)
                }
                (_, end) => break end,
            }
        };
        Ok(Node { span: extent(start, &end, items.first()), data: Data::List(items) })
    }

    fn map(&mut self, start: Span, depth: usize) -> Result<Node, Diagnostic> {
        // Most maps are function calls, which have one entry.
        let (mut own, mut merged) = (Vec::with_capacity(1), Vec::new());
        let end = loop {
            let (event, span) = self.next()?;
            if !event.is_node() {
                break span;
            }
            let is_merge = span.text() == "<<" && is_plain(&event);
            let key = self.node(event, span, depth + 1)?;
            let (event, span) = self.next()?;
            let mut value = self.value(event, span, depth + 1)?;
            if value.span.range().is_empty() {
                value.span = key.span.clone();
            }
            if is_merge {
                merge(&mut merged, value)?;
            } else {
                own.push(Entry { key: scalar_key(key)?, value });
            }
        };
        let mut entries = last_of_each_key(own, |duplicate| self.duplicates.push(duplicate));
        let span = extent(start, &end, entries.first().map(|entry| &entry.key));
        if !merged.is_empty() {
            merged.append(&mut entries);
            entries = last_of_each_key(merged, drop);
        }
        Ok(Node { span, data: Data::Map(entries) })
    }

    /// Counts a copy of `node` against the limits.
    fn charge(&mut self, node: &Node, at: &Span, depth: usize) -> Result<(), Diagnostic> {
        self.copied += 1 + node.text().map_or(0, str::len) / BYTES_PER_VALUE;
        if depth > MAX_DEPTH {
            return Err(too_deep(at));
        }
        if self.copied > MAX_COPIED {
            return Err(Diagnostic::error(format!("aliases expand to over {MAX_COPIED} values"))
                .at(at, "the limit is passed here")
                .help("look for aliases of values that are themselves made of aliases"));
        }
        let items = node.as_list().unwrap_or_default();
        let entries = node.as_map().unwrap_or_default().iter().flat_map(|e| [&e.key, &e.value]);
        items.iter().chain(entries).try_for_each(|child| self.charge(child, at, depth + 1))
    }
}

fn is_plain(event: &Event<'_>) -> bool {
    matches!(event.scalar(), Some((_, ScalarStyle::Plain { .. })))
}

#[derive(Clone, Copy)]
enum Tagged {
    Text,
    Float,
    Other,
}

fn known_tag(tag: &Tag, span: &Span) -> Result<Tagged, Diagnostic> {
    match tag.core_suffix() {
        Some("str") => Ok(Tagged::Text),
        Some("float") => Ok(Tagged::Float),
        Some(_) => Ok(Tagged::Other),
        None => Err(Diagnostic::error(format!("unknown YAML tag `{}`", tag.original()))
            .at(span, "")
            .help("put text that starts with `!` in quotes")),
    }
}

fn scalar(text: &str, style: ScalarStyle, tag: Option<Tagged>) -> Data {
    let text = if matches!(style, ScalarStyle::Plain { implicit: true, .. }) { "" } else { text };
    let resolved = match (tag, style) {
        (Some(Tagged::Float), _) => text.parse().map_or(resolve_plain(text), Resolved::Float),
        (Some(Tagged::Other), _) | (None, ScalarStyle::Plain { .. }) => resolve_plain(text),
        (Some(Tagged::Text) | None, _) => Resolved::Text,
    };
    Data::Scalar(Scalar { text: text.into(), resolved })
}

/// The whole of a flow collection, or the first part of a block one.
fn extent(start: Span, end: &Span, first: Option<&Node>) -> Span {
    if start.text().starts_with(['[', '{']) {
        return Span::new(start.source(), start.range().start..end.range().start + 1);
    }
    let own_first = first.filter(|node| node.span.range().start >= start.range().start);
    own_first.map_or(start, |node| node.span.clone())
}

fn scalar_key(key: Node) -> Result<Node, Diagnostic> {
    match key.data {
        Data::Scalar(_) => Ok(key),
        _ => Err(Diagnostic::error("a list or a map cannot be a key")
            .at(&key.span, "")
            .help("put text that starts with `{` or `[` in quotes")),
    }
}

/// As in Python, a repeated key keeps its first place and takes its last value.
fn last_of_each_key(entries: Vec<Entry>, mut on_repeat: impl FnMut(Duplicate)) -> Vec<Entry> {
    // Most maps are small, and have plain keys that all differ.
    let is_plain =
        |it: &Entry| it.key.as_scalar().is_some_and(|key| key.resolve() == Resolved::Text);
    let is_new = |(at, it): (usize, &Entry)| {
        is_plain(it) && entries[..at].iter().all(|other| other.name() != it.name())
    };
    if entries.len() < 2 || (entries.len() < 12 && entries.iter().enumerate().all(is_new)) {
        return entries;
    }
    let mut unique = IndexMap::with_capacity_and_hasher(entries.len(), RandomState::default());
    for entry in entries {
        if let (at, Some(old)) = unique.insert_full(entry.json_key(), entry) {
            let (key, second) = (old.name().to_owned(), unique[at].key.span.clone());
            let is_same = old.value.to_json() == unique[at].value.to_json();
            on_repeat(Duplicate { key, first: old.key.span, second, is_same });
        }
    }
    unique.into_values().collect()
}

/// Adds what a `<<` names. Of several maps, the earlier wins.
fn merge(merged: &mut Vec<Entry>, value: Node) -> Result<(), Diagnostic> {
    let maps = match value.data {
        Data::List(items) => items,
        _ => vec![value],
    };
    for map in maps.into_iter().rev() {
        let Data::Map(entries) = map.data else {
            return Err(Diagnostic::error("`<<` takes a map or a list of maps").at(&map.span, ""));
        };
        merged.extend(entries);
    }
    Ok(())
}

fn too_deep(span: &Span) -> Diagnostic {
    Diagnostic::error(format!("lists and maps nest more than {MAX_DEPTH} deep"))
        .at(span, "")
        .help("flatten the value")
}

fn syntax_error(source: &Arc<Source>, error: &ScanError) -> Diagnostic {
    let at = error.marker().byte_offset().unwrap_or_default();
    let span = Span::new(source, at..at + 1);
    let help = match error.kind() {
        ErrorKind::RecursionLimitExceeded => return too_deep(&span),
        ErrorKind::TabNotAllowed
        | ErrorKind::TabInBlockIndentation
        | ErrorKind::TabInIndentation => "indent with spaces, not tabs",
        ErrorKind::UnknownAnchor => "put text that starts with `*` in quotes",
        ErrorKind::UnexpectedCharacter { .. } => "put text that starts with this sign in quotes",
        ErrorKind::UnclosedQuotedScalar => "close the quotes",
        ErrorKind::UnclosedFlowCollection { .. } => "close the bracket",
        _ => "check the indentation and brackets up to here, and quote text that holds `: `",
    };
    let error = Diagnostic::error("this is not valid YAML").at(&span, error.info());
    // It looks like a space, and the parser stumbles only later.
    match source.text().find(":\u{a0}") {
        Some(colon) => error
            .also(&Span::new(source, colon + 1..colon + 3), "this is a no-break space")
            .help("type a plain space after the colon"),
        None => error.help(help),
    }
}
