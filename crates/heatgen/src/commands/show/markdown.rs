//! The overview as GitHub-flavoured Markdown.

use heatgen_fleet::words::one_line;

use super::overview::Overview;
use super::tables::{self, Section};
use crate::table::{Content, Table};

pub(super) fn write(overview: &Overview<'_>) -> String {
    let mut blocks = vec![format!("# {}", code(overview.profile))];
    blocks.extend(overview.description.map(|text| paragraph(&one_line(text))));
    let facts = tables::facts(overview).into_iter();
    let facts = facts.map(|(name, text)| format!("- **{name}:** {}", words(&text)));
    blocks.push(Vec::from_iter(facts).join("\n"));
    for Section { title, table, footnote } in tables::sections(overview) {
        let grid = (!table.columns.is_empty()).then(|| grid(&table));
        let parts = Vec::from_iter(grid.into_iter().chain(footnote.as_deref().map(words)));
        blocks.extend((!parts.is_empty()).then(|| format!("## {title}")));
        blocks.extend(parts);
    }
    blocks.join("\n\n") + "\n"
}

fn grid(table: &Table) -> String {
    let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let contents = || table.columns.iter().map(|column| column.content);
    let rule = |content| if content == Content::Number { "--:" } else { "---" }.to_owned();
    let cell = |(lines, content): (&[String], Content)| {
        let escaped =
            lines.iter().map(|it| if content == Content::Code { code(it) } else { words(it) });
        Vec::from_iter(escaped).join("<br>")
    };
    let mut lines = vec![
        line(table.columns.iter().map(|column| column.heading.to_owned()).collect()),
        line(contents().map(rule).collect()),
    ];
    lines.extend(table.rows().map(|row| line(row.into_iter().zip(contents()).map(cell).collect())));
    lines.join("\n")
}

/// A code span has no way to hold these characters that every renderer of tables agrees on.
fn code(text: &str) -> String {
    if text.contains(['`', '|']) {
        format!("<code>{}</code>", words(text))
    } else {
        format!("`{text}`")
    }
}

fn words(text: &str) -> String {
    let escaped = |character| match character {
        '&' => "&amp;".to_owned(),
        '<' => "&lt;".to_owned(),
        '>' => "&gt;".to_owned(),
        '|' => "&#124;".to_owned(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '~' | '#' | '$' => format!("\\{character}"),
        _ => character.to_string(),
    };
    text.chars().map(escaped).collect()
}

/// At the start of a line, `-` or `1.` would open a list.
fn paragraph(text: &str) -> String {
    let mut text = words(text);
    let after_digits = text.trim_start_matches(|it: char| it.is_ascii_digit());
    if after_digits.starts_with(['-', '+', '.', ')']) {
        text.insert(text.len() - after_digits.len(), '\\');
    }
    text
}
