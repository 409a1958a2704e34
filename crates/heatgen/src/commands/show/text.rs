//! The overview as aligned text.

use heatgen_fleet::words::one_line;

use super::overview::Overview;
use super::tables::{self, Section};

pub(super) fn write(overview: &Overview<'_>) -> String {
    let description = overview.description.iter().flat_map(|it| it.lines());
    let title = [overview.profile].into_iter().chain(description).map(|it| one_line(it) + "\n");
    let facts = tables::facts(overview);
    let width = facts.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    let facts = facts.iter().map(|(name, text)| format!("{name:width$}  {text}\n"));
    let sections = tables::sections(overview).map(|Section { table, footnote, .. }| {
        table.to_text() + &footnote.map(|it| it + "\n").unwrap_or_default()
    });
    let blocks = [title.collect(), facts.collect()].into_iter().chain(sections);
    Vec::from_iter(blocks.filter(|it: &String| !it.is_empty())).join("\n")
}
