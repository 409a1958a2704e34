//! How much room text takes. The reader's font is unknown, so every estimate errs on the wide side.

use unicode_width::UnicodeWidthChar;

/// One style of text. Its class in the style sheet gives it a colour.
#[derive(Clone, Copy)]
pub(super) struct Font {
    pub(super) class: &'static str,
    pub(super) size: i32,
    pub(super) is_bold: bool,
}

impl Font {
    pub(super) const TITLE: Self = Self { class: "strong", size: 19, is_bold: true };
    pub(super) const NAME: Self = Self { class: "strong", size: 14, is_bold: true };
    pub(super) const NOTE: Self = Self { class: "soft", size: 13, is_bold: false };
    pub(super) const DETAIL: Self = Self { class: "soft", size: 11, is_bold: false };
    pub(super) const LABEL: Self = Self { class: "strong", size: 11, is_bold: false };
    pub(super) const COUNT: Self = Self { class: "inverse", size: 12, is_bold: true };
    pub(super) const NIC: Self = Self { class: "white", size: 11, is_bold: true };

    pub(super) const fn line_height(self) -> i32 {
        self.size + 4
    }

    pub(super) fn width(self, text: &str) -> i32 {
        let hundredths = |character: char| match character {
            'i' | 'j' | 'l' | '.' | ',' | ':' | ' ' | '·' => 30,
            'f' | 'r' | 't' | '-' | '/' => 42,
            'm' | 'w' | 'M' | 'W' | '@' | '%' => 94,
            'a'..='z' => 59,
            '0'..='9' | '_' | '=' => 62,
            _ if character.width() == Some(2) => 105,
            _ => 76,
        };
        let ems: i64 = text.chars().map(hundredths).sum();
        let weight = if self.is_bold { 109 } else { 100 };
        (ems * i64::from(self.size) * weight / 10_000 + 1).try_into().unwrap_or(i32::MAX)
    }

    /// Lines that fit `room`, broken after punctuation where there is any.
    pub(super) fn wrap(self, text: &str, room: i32) -> Vec<String> {
        let mut lines = Vec::new();
        let mut line = String::new();
        for word in text.split_inclusive([' ', '.', '-', '_', '/', '=']) {
            let pieces: Vec<String> = if self.width(word) > room {
                word.chars().map(String::from).collect()
            } else {
                vec![word.to_owned()]
            };
            for piece in pieces {
                if !line.is_empty()
                    && self.width([&line, piece.trim_end()].concat().as_str()) > room
                {
                    lines.push(std::mem::take(&mut line).trim_end().to_owned());
                }
                line += &piece;
            }
        }
        lines.push(line);
        lines
    }

    pub(super) fn widest(self, lines: &[String]) -> i32 {
        lines.iter().map(|line| self.width(line)).max().unwrap_or(0)
    }

    pub(super) fn height(self, lines: &[String]) -> i32 {
        lines.iter().map(|_| self.line_height()).sum()
    }
}
