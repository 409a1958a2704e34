//! Rows and columns for people to read.

use heatgen_fleet::words::one_line;
use unicode_width::UnicodeWidthStr;

pub(crate) struct Table {
    pub(crate) columns: Vec<Column>,
}

pub(crate) struct Column {
    pub(crate) heading: &'static str,
    pub(crate) content: Content,
    /// The lines of each row's cell.
    cells: Vec<Vec<String>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Content {
    /// Names and values, as they are typed.
    Code,
    Words,
    Number,
}

impl Table {
    pub(crate) fn rows(&self) -> impl Iterator<Item = Vec<&[String]>> {
        let count = self.columns.first().map_or(0, |column| column.cells.len());
        (0..count).map(|row| self.columns.iter().map(|it| it.cells[row].as_slice()).collect())
    }

    /// Aligned for a terminal, under headings in capitals.
    pub(crate) fn to_text(&self) -> String {
        let widths = Vec::from_iter(self.columns.iter().map(Column::width));
        let line = |cells: Vec<&str>| {
            let cells = cells.into_iter().zip(&self.columns).zip(&widths);
            let padded = cells.map(|((text, column), width)| column.pad(text, *width));
            format!("{}\n", Vec::from_iter(padded).join("  ").trim_end())
        };
        let headings = Vec::from_iter(self.columns.iter().map(|it| it.heading));
        let mut text = String::from_iter((!headings.is_empty()).then(|| line(headings)));
        text.make_ascii_uppercase();
        for row in self.rows() {
            let height = row.iter().map(|cell| cell.len()).max().unwrap_or(0);
            let across = |index| row.iter().map(move |it| it.get(index).map_or("", String::as_str));
            text.extend((0..height).map(|index| line(across(index).collect())));
        }
        text
    }
}

impl Column {
    pub(crate) fn of<T, Lines: IntoIterator<Item: ToString>>(
        heading: &'static str,
        content: Content,
        rows: &[T],
        cell: impl Fn(&T) -> Lines,
    ) -> Self {
        let lines = |row| cell(row).into_iter().map(|line| one_line(&line.to_string())).collect();
        Self { heading, content, cells: rows.iter().map(lines).collect() }
    }

    pub(crate) fn is_blank(&self) -> bool {
        self.cells.iter().all(Vec::is_empty)
    }

    fn width(&self) -> usize {
        self.cells.iter().flatten().map(|line| line.width()).fold(self.heading.len(), usize::max)
    }

    fn pad(&self, text: &str, width: usize) -> String {
        let padding = " ".repeat(width - text.width());
        if self.content == Content::Number { padding + text } else { [text, &padding].concat() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_letters_line_up_and_no_text_steers_the_terminal() {
        let rows = [("東京", 7), ("a\n\u{1b}[2J", 1200)];
        let columns = vec![
            Column::of("Name", Content::Code, &rows, |row| [row.0]),
            Column::of("N", Content::Number, &rows, |row| [row.1]),
        ];
        assert_eq!(
            Table { columns }.to_text(),
            "NAME       N\n東京       7\na \u{fffd}[2J  1200\n"
        );
    }
}
