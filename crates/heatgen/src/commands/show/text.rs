//! The overview as aligned text.

use unicode_width::UnicodeWidthStr;

use super::one_line;
use super::overview::Overview;
use super::tables::{self, Column, Content, Table};

pub(super) fn write(overview: &Overview<'_>) -> String {
    let mut title = vec![overview.profile.to_owned()];
    title.extend(overview.description.iter().flat_map(|it| it.lines()).map(one_line));
    let facts = tables::facts(overview);
    let width = facts.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    let facts = facts.iter().map(|(name, text)| format!("{name:width$}  {text}")).collect();
    let blocks = [title, facts].into_iter().chain(tables::tables(overview).map(|it| lines(&it)));
    let blocks = blocks.filter(|lines| !lines.is_empty()).map(|lines| lines.join("\n") + "\n");
    Vec::from_iter(blocks).join("\n")
}

fn lines(table: &Table) -> Vec<String> {
    let widths: Vec<_> = table.columns.iter().map(width).collect();
    let line = |cells: Vec<&str>| {
        let cells = cells.into_iter().zip(&table.columns).zip(&widths);
        let padded = cells.map(|((text, column), width)| {
            let padding = " ".repeat(width - text.width());
            if column.content == Content::Number {
                padding + text
            } else {
                [text, &padding].concat()
            }
        });
        Vec::from_iter(padded).join("  ").trim_end().to_owned()
    };
    let mut lines = Vec::new();
    if !table.columns.is_empty() {
        lines.push(line(table.columns.iter().map(|it| it.heading).collect()).to_uppercase());
    }
    for row in table.rows() {
        let height = row.iter().map(|cell| cell.len()).max().unwrap_or(0);
        let across = |index| row.iter().map(move |cell| cell.get(index).map_or("", String::as_str));
        lines.extend((0..height).map(|index| line(across(index).collect())));
    }
    lines.extend(table.footnote.clone());
    lines
}

fn width(column: &Column) -> usize {
    column.cells.iter().flatten().map(|line| line.width()).fold(column.heading.len(), usize::max)
}
