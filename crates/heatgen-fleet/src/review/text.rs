//! A review for a terminal.

use anstyle::{AnsiColor, Style};

use super::Review;
use super::outline::{self, Tone};
use super::summary::headline;

impl Review {
    pub fn to_text(&self, has_colour: bool) -> String {
        let paint = |style: Style, text: &str| match has_colour && !text.trim().is_empty() {
            true => format!("{style}{text}{style:#}"),
            false => text.to_owned(),
        };
        let mut lines = vec![paint(Style::new().bold(), &headline(self))];
        for section in outline::sections(self) {
            lines.push(String::new());
            lines.push(paint(Style::new().bold(), &section.titles.join(", ")));
            for entry in &section.entries {
                let line = |(label, text): (String, _)| {
                    format!("  {}{text}", paint(style(entry.tone), &label))
                };
                lines.extend(entry.lines().map(line));
            }
        }
        lines.join("\n") + "\n"
    }
}

fn style(tone: Tone) -> Style {
    match tone {
        Tone::Failing | Tone::Destructive => AnsiColor::Red.on_default().bold(),
        Tone::Changing => AnsiColor::Yellow.on_default(),
        Tone::Adding => AnsiColor::Green.on_default(),
        Tone::Quiet => Style::new().dimmed(),
    }
}
