//! Finds each part of a tree in the text that was written from it. That gives what reading the text
//! would, for a sixth of the work.

use std::sync::Arc;

use crate::{Data, Entry, Node, Resolved, Scalar, Source, Span, Tree, resolve_plain};

/// `source` is what a [`Writer`](crate::Writer) has made of `tree`, comments included.
pub fn locate(tree: Tree, source: &Arc<Source>) -> Node {
    Cursor { source, at: 0 }.node(tree)
}

struct Cursor<'a> {
    source: &'a Arc<Source>,
    at: usize,
}

impl<'a> Cursor<'a> {
    fn node(&mut self, tree: Tree) -> Node {
        match tree {
            Tree::Inline(tree) => self.node(*tree),
            Tree::Text(text) => self.text(text),
            Tree::Null | Tree::Bool(_) | Tree::Number(_) => {
                let word = self.rest().split([',', ']', '}', '\n']).next().unwrap_or_default();
                self.text(word.into())
            }
            Tree::List(items) => self.collection('[', |cursor, is_flow| {
                let item = |item| {
                    cursor.take(usize::from(!is_flow));
                    cursor.node(item)
                };
                Data::List(items.into_iter().map(item).collect())
            }),
            Tree::Map(entries) => self.collection('{', |cursor, _| {
                let entry =
                    |(key, value)| Entry { key: cursor.text(key), value: cursor.node(value) };
                Data::Map(entries.into_iter().map(entry).collect())
            }),
        }
    }

    fn collection(&mut self, bracket: char, parts: impl FnOnce(&mut Self, bool) -> Data) -> Node {
        let is_flow = self.rest().starts_with(bracket);
        let start = self.take(usize::from(is_flow));
        let data = parts(self, is_flow);
        let span = match &data {
            Data::List(items) if !is_flow => items.first().map(|first| first.span.clone()),
            Data::Map(entries) if !is_flow => entries.first().map(|first| first.key.span.clone()),
            _ => None,
        };
        let span = span.unwrap_or_else(|| Span::new(self.source, start..self.take(1) + 1));
        Node { span, data }
    }

    fn text(&mut self, text: Arc<str>) -> Node {
        let is_block = self.rest().starts_with('|');
        if is_block {
            // Its place is that of its lines, without the header.
            let lines = self.rest().split_once('\n').unwrap_or_default().1;
            self.at = self.source.text().len() - lines.trim_start().len();
        }
        let rest = self.source.text().get(self.at..).unwrap_or_default();
        let (length, resolved) = match rest.as_bytes() {
            _ if is_block => {
                let lines = rest.lines().take(text.lines().count());
                (lines.map(|line| line.len() + 1).sum::<usize>().saturating_sub(1), Resolved::Text)
            }
            [b'"', ..] => (double_quoted_length(rest), Resolved::Text),
            [b'\'', ..] => (text.len() + text.matches('\'').count() + 2, Resolved::Text),
            _ => (text.len(), resolve_plain(&text)),
        };
        let span = Span::new(self.source, self.at..self.at + length);
        self.at = span.range().end;
        Node { span, data: Data::Scalar(Scalar { text, resolved }) }
    }

    /// Passes a dash or a bracket, and tells where that was.
    fn take(&mut self, length: usize) -> usize {
        self.rest();
        self.at += length;
        self.at - length
    }

    /// Passes all that stands between two parts, and gives the text from the next one on.
    fn rest(&mut self) -> &'a str {
        let text = self.source.text();
        loop {
            match text.as_bytes().get(self.at..).unwrap_or_default() {
                // `? ` opens a very long key.
                [b' ' | b'\n' | b',' | b':', ..] | [b'?', b' ', ..] => self.at += 1,
                comment @ [b'#', ..] => {
                    self.at += comment.iter().take_while(|it| **it != b'\n').count()
                }
                _ => return text.get(self.at..).unwrap_or_default(),
            }
        }
    }
}

fn double_quoted_length(text: &str) -> usize {
    let mut is_escaped = false;
    let closing = text.bytes().skip(1).position(|byte| {
        let closes = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        closes
    });
    closing.map_or(text.len(), |inside| inside + 2)
}
