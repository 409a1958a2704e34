//! The tokens of yaql, and whether they make an expression.

/// Longer ones come before their prefixes.
const OPERATORS: [&str; 16] =
    ["=>", "->", "?.", "=~", "!~", ">=", "<=", "!=", ".", "+", "-", "*", "/", ">", "<", "="];
const WORD_OPERATORS: [&str; 4] = ["and", "or", "in", "mod"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Token {
    Operand,
    /// `+` and `-`, which stand before or between operands.
    Sign,
    Not,
    Binary,
    /// `=>`, which names an argument or makes an entry of a map.
    Arrow,
    /// `(`, `[` or `{`, with the bracket that closes it.
    Open(char),
    /// A name followed at once by `(`.
    Call,
    Close(char),
    Comma,
}

/// Operands and operators must alternate, and brackets match. Precedence makes no text invalid.
pub(super) fn error(expression: &str) -> Option<String> {
    // Each open bracket: what closes it, and whether it holds arguments.
    let mut open = Vec::new();
    let (mut rest, mut previous) = (expression.trim(), Token::Binary);
    while !rest.is_empty() {
        let unexpected = || {
            let next: String = rest.chars().take(20).take_while(|&c| c != '\n').collect();
            Some(format!("does not expect `{next}`"))
        };
        let Some((token, length)) = next_token(rest) else { return unexpected() };
        let after_operand = matches!(previous, Token::Operand | Token::Close(_));
        let at_argument = matches!(previous, Token::Open(_) | Token::Call | Token::Comma);
        let in_arguments = open.last().is_some_and(|&(_, holds_arguments)| holds_arguments);
        let fits = match token {
            Token::Sign | Token::Open(']') => true,
            Token::Operand | Token::Not | Token::Call | Token::Open(_) => !after_operand,
            Token::Binary => after_operand,
            Token::Arrow => after_operand && in_arguments,
            Token::Comma => in_arguments && (after_operand || at_argument),
            Token::Close(bracket) => {
                let is_empty = in_arguments && at_argument && previous != Token::Comma;
                open.pop().is_some_and(|(wanted, _)| wanted == bracket)
                    && (after_operand || is_empty)
            }
        };
        match token {
            _ if !fits => return unexpected(),
            Token::Open(closer) => open.push((closer, closer != ')')),
            Token::Call => open.push((')', true)),
            _ => {}
        }
        (rest, previous) = (rest[length..].trim_start(), token);
    }
    match (open.last(), previous) {
        (Some((closer, _)), _) => Some(format!("lacks a `{closer}`")),
        (None, Token::Operand | Token::Close(_)) => None,
        _ => Some("ends too early".to_owned()),
    }
}

/// Each token with its text, up to the first thing that is none.
pub(super) fn tokens(mut rest: &str) -> impl Iterator<Item = (Token, &str)> {
    std::iter::from_fn(move || {
        let (token, length) = next_token(rest.trim_start())?;
        let text;
        (text, rest) = rest.trim_start().split_at(length);
        Some((token, text))
    })
}

/// The token at the start of `text`, and its length.
fn next_token(text: &str) -> Option<(Token, usize)> {
    let word_end = |from: usize| {
        let end = text[from..].find(|c: char| !c.is_alphanumeric() && c != '_');
        end.map_or(text.len(), |end| from + end)
    };
    Some(match text.chars().next()? {
        '(' => (Token::Open(')'), 1),
        '[' => (Token::Open(']'), 1),
        '{' => (Token::Open('}'), 1),
        closer @ (')' | ']' | '}') => (Token::Close(closer), 1),
        ',' => (Token::Comma, 1),
        '$' => (Token::Operand, word_end(1)),
        quote @ ('"' | '\'' | '`') => (Token::Operand, string_length(text, quote)?),
        first if first.is_alphanumeric() || first == '_' => match text.split_at(word_end(0)) {
            (word, rest) if rest.starts_with('(') && !WORD_OPERATORS.contains(&word) => {
                (Token::Call, word.len() + 1)
            }
            ("not", _) => (Token::Not, 3),
            (word, _) if WORD_OPERATORS.contains(&word) => (Token::Binary, word.len()),
            (word, _) => (Token::Operand, word.len()),
        },
        _ => match *OPERATORS.iter().find(|operator| text.starts_with(**operator))? {
            "+" | "-" => (Token::Sign, 1),
            "=>" => (Token::Arrow, 2),
            operator => (Token::Binary, operator.len()),
        },
    })
}

fn string_length(text: &str, quote: char) -> Option<usize> {
    let mut escaped = false;
    let (end, _) = text.char_indices().skip(1).find(|&(_, c)| {
        let closes = c == quote && !escaped;
        escaped = c == '\\' && !escaped;
        closes
    })?;
    Some(end + 1)
}
