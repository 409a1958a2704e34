//! Reads shell: its syntax, the functions that it defines, and the commands that it calls.

use std::collections::BTreeSet;

use brush_parser::{ParseError, ParserOptions, Token, parse_tokens, tokenize_str};

/// The parser recurses, and tries each level of brackets in several ways.
const MOST_DEPTH: usize = 12;
const RUNNERS: [&str; 4] = ["retry", "attempt", "wait_until", "on_every_boot"];
const KEYWORDS: [&str; 9] = ["if", "then", "elif", "else", "while", "until", "do", "!", "{"];

/// A command's words as they are written, each with its line, counted from 1.
pub(super) type Call = Vec<(usize, String)>;

pub(super) enum Unread {
    /// A mistake on this line, or at the end.
    Syntax(Option<usize>, String),
    /// It may be valid, but is beyond the parser.
    TooHard,
}

/// The functions that it defines at the start of a line.
pub(super) fn definitions(script: &str) -> impl Iterator<Item = &str> {
    script.lines().filter_map(|line| definition(line).0)
}

/// Each word that may call a function, however the script comes to run it.
pub(super) fn names_used(script: &str) -> BTreeSet<&str> {
    let code = script.lines().filter(|line| !line.trim_start().starts_with('#'));
    code.flat_map(|line| definition(line).1.split(|it| !is_in_name(it))).collect()
}

/// The function whose definition `line` opens, if any, and the rest of the line.
fn definition(line: &str) -> (Option<&str>, &str) {
    let line = line.trim_start();
    let named = line.strip_prefix("function ").unwrap_or(line);
    let (name, rest) = named.split_at(named.find(|it| !is_in_name(it)).unwrap_or(named.len()));
    let is_one = !name.is_empty() && (named != line || rest.trim_start().starts_with("()"));
    if is_one { (Some(name), rest) } else { (None, line) }
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The commands that `call` runs: its own, and those that it hands to a helper.
pub(super) fn commands(call: &Call) -> Vec<(usize, &str)> {
    let (is_step, mut commands) = (call.first().is_some_and(|(_, it)| it == "step"), Vec::new());
    let mut is_command = true;
    for (position, (line, argument)) in call.iter().enumerate() {
        is_command |= is_step && position >= 2;
        for word in argument.trim_matches(['"', '\'']).split_whitespace() {
            commands.extend(is_command.then_some((*line, word)));
            is_command &= RUNNERS.contains(&word) || word.parse::<u32>().is_ok();
        }
    }
    commands
}

/// Every command, those in `$(...)` too.
pub(super) fn calls(script: &str) -> Result<Vec<Call>, Unread> {
    if depth(script) > MOST_DEPTH {
        return Err(Unread::TooHard);
    }
    let tokens =
        tokenize_str(&format!("{script}\n")).map_err(|it| Unread::Syntax(None, it.to_string()));
    let calls = tokens.and_then(|tokens| match parse_tokens(&tokens, &ParserOptions::default()) {
        Ok(_) => Ok(calls_in(&tokens, 0)),
        Err(ParseError::ParsingNear(at)) => {
            Err(Unread::Syntax(Some(at.line), "bash does not expect this".into()))
        }
        Err(_) => Err(Unread::Syntax(None, "a `fi`, `done`, `esac` or `}` is missing".into())),
    });
    calls.map_err(|fault| if has_rare_form(script) { Unread::TooHard } else { fault })
}

/// Whether it has something that bash takes and the parser may not: `select`, `for` with braces,
/// `#` in a regular expression, or `case` or a comment inside `$(...)`.
fn has_rare_form(script: &str) -> bool {
    let has_word = |text: &str, word| text.split_whitespace().any(|it| it == word);
    let mut inner = script.split("$(").skip(1).filter_map(|it| Some(it.split_once(')')?.0));
    inner.any(|it| has_word(it, "case") || it.contains('#'))
        || script.lines().map(str::trim).any(|line| {
            line.split_once("=~").is_some_and(|(_, pattern)| pattern.contains('#'))
                || line.starts_with("select ")
                || (line.starts_with("for ") && has_word(line, "{"))
        })
}

fn calls_in(tokens: &[Token], lines_before: usize) -> Vec<Call> {
    let (mut calls, mut inner) = (Vec::<Call>::new(), Vec::new());
    let (mut starts, mut is_in_array) = (true, false);
    for (at, token) in tokens.iter().enumerate() {
        let line = lines_before + token.location().start.line;
        let earlier = |back| at.checked_sub(back).map_or("", |it| tokens[it].to_str());
        let Token::Word(word, _) = token else {
            let sign = token.to_str();
            is_in_array =
                sign != ")" && (is_in_array || (sign == "(" && earlier(1).ends_with('=')));
            starts = !is_in_array && !sign.contains(['<', '>']);
            // What follows a redirection is no argument.
            calls.push(vec![(line, String::new())]);
            continue;
        };
        let is_quoted_document =
            ["<<", "<<-"].contains(&earlier(2)) && earlier(1).contains(['\'', '"', '\\']);
        if !is_quoted_document && !word.starts_with('\'') {
            inner.extend(substituted(word, line - 1));
        }
        match calls.last_mut() {
            _ if starts && KEYWORDS.contains(&word.as_str()) => continue,
            Some(call) if !starts => call.push((line, word.clone())),
            _ => calls.push(vec![(line, word.clone())]),
        }
        starts = false;
    }
    calls.extend(inner);
    calls
}

/// The commands in a word's `$(...)` and backticks, each as far as the next bracket or backtick.
fn substituted(word: &str, lines_before: usize) -> Vec<Call> {
    let starts = word.match_indices("$(").chain(word.match_indices('`').step_by(2));
    let inner = starts.filter(|(at, _)| !word[..*at].ends_with('\\')).filter_map(|(at, sign)| {
        let tokens = tokenize_str(word[at + sign.len()..].split(['(', ')', '`']).next()?).ok()?;
        Some(calls_in(&tokens, lines_before + word[..at].matches('\n').count()))
    });
    inner.flatten().collect()
}

fn depth(script: &str) -> usize {
    let brackets =
        script.chars().map(|it| isize::from("({".contains(it)) - isize::from(")}".contains(it)));
    let commands = script
        .split(['\n', ';', '&', '|'])
        .flat_map(|it| it.split_whitespace().take_while(|word| !word.starts_with('#')));
    let blocks = commands.map(|word| match word {
        "then" | "do" | "case" => 1,
        "fi" | "done" | "esac" | "elif" => -1,
        _ => 0,
    });
    deepest(brackets).max(deepest(blocks))
}

fn deepest(steps: impl Iterator<Item = isize>) -> usize {
    let depths = steps.scan(0_usize, |depth, step| {
        *depth = depth.saturating_add_signed(step);
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}
