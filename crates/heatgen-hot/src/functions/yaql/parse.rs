//! Reads the common part of yaql into a tree.

use std::iter::Peekable;
use std::vec;

use super::syntax::{Token, tokens};

/// It bounds the depth of the tree too.
const MOST_TOKENS: usize = 500;
/// From the loosest to the tightest. `not` binds between the second and the third.
const LEVELS: [&[&str]; 5] =
    [&["or"], &["and"], &["=", "!=", "<", "<=", ">", ">=", "in"], &["+", "-"], &["*", "/", "mod"]];

pub(super) enum Node<'a> {
    /// A number, a bare word, a text with its quotes, or a variable.
    Atom(&'a str),
    /// `.KEY`, or `?.KEY` if null passes through.
    Key { of: Box<Self>, key: &'a str, passes_null: bool },
    /// The receiver is the first argument.
    Method { name: &'a str, arguments: Vec<Self>, passes_null: bool },
    /// An operator too. Brackets are named `[` and `{`, and an index `[]`.
    Function(&'a str, Vec<Self>),
}

/// `None` for what lies outside that part.
pub(super) fn parse(expression: &str) -> Option<Node<'_>> {
    let all = Vec::from_iter(tokens(expression).take(MOST_TOKENS + 1));
    let is_short = all.len() <= MOST_TOKENS;
    let mut parser = Parser(all.into_iter().peekable());
    is_short.then(|| parser.binary(0))?.filter(|_| parser.0.peek().is_none())
}

struct Parser<'a>(Peekable<vec::IntoIter<(Token, &'a str)>>);

impl<'a> Parser<'a> {
    fn take(&mut self, wanted: &[&str]) -> Option<&'a str> {
        self.0.next_if(|(_, text)| wanted.contains(text)).map(|(_, text)| text)
    }

    fn binary(&mut self, level: usize) -> Option<Node<'a>> {
        if level == 2 && self.take(&["not"]).is_some() {
            return Some(Node::Function("not", vec![self.binary(level)?]));
        }
        let Some(operators) = LEVELS.get(level) else { return self.signed() };
        let mut left = self.binary(level + 1)?;
        while let Some(operator) = self.take(operators) {
            left = Node::Function(operator, vec![left, self.binary(level + 1)?]);
        }
        Some(left)
    }

    fn signed(&mut self) -> Option<Node<'a>> {
        if self.take(&["-"]).is_some() {
            return Some(Node::Function("-", vec![Node::Atom("0"), self.signed()?]));
        }
        let mut node = self.primary()?;
        while let Some(operator) = self.take(&[".", "?.", "["]) {
            let passes_null = operator == "?.";
            node = match operator {
                "[" => Node::Function("[]", self.arguments(vec![node], "]")?),
                _ => match self.0.next()? {
                    (Token::Call, name) => Node::Method {
                        name: name.trim_end_matches('('),
                        arguments: self.arguments(vec![node], ")")?,
                        passes_null,
                    },
                    (Token::Operand, key) if is_word(key) => {
                        Node::Key { of: node.into(), key, passes_null }
                    }
                    _ => return None,
                },
            };
        }
        Some(node)
    }

    fn primary(&mut self) -> Option<Node<'a>> {
        Some(match self.0.next()? {
            (Token::Operand, text) => Node::Atom(text),
            (Token::Call, name) => {
                Node::Function(name.trim_end_matches('('), self.arguments(Vec::new(), ")")?)
            }
            (_, "(") => self.binary(0).filter(|_| self.take(&[")"]).is_some())?,
            (_, "[") => Node::Function("[", self.arguments(Vec::new(), "]")?),
            (_, "{") => Node::Function("{", self.arguments(Vec::new(), "}")?),
            _ => return None,
        })
    }

    fn arguments(&mut self, mut all: Vec<Node<'a>>, closer: &str) -> Option<Vec<Node<'a>>> {
        let mut is_closed = self.take(&[closer]).is_some();
        while !is_closed {
            let first = self.binary(0)?;
            all.push(match self.take(&["=>"]) {
                Some(arrow) => Node::Function(arrow, vec![first, self.binary(0)?]),
                None => first,
            });
            is_closed = self.take(&[",", closer])? == closer;
        }
        Some(all)
    }
}

/// Whether yaql takes it for text as it stands.
pub(super) fn is_word(atom: &str) -> bool {
    atom.starts_with(|it: char| it.is_ascii_alphabetic())
        && !["true", "false", "null"].contains(&atom)
}
