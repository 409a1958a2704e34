//! A review as a comment on a pull request. All that comes from the templates stands in code
//! blocks, where it cannot become markup.

use super::Review;
use super::outline::{self, Item, Section, Tone};
use super::summary::headline;

/// GitHub takes 65,536 characters. The rest is room for what a workflow adds.
const MAX_BYTES: usize = 64_000;
/// For the heading, the summary and the last line.
const RESERVED_BYTES: usize = 1000;

impl Review {
    pub fn to_markdown(&self) -> String {
        let sections = outline::sections(self);
        let shown = within_limit(&sections);
        let mut page = format!("### heatgen diff\n\n**{}**\n", headline(self));
        for (section, entries) in sections.iter().zip(&shown).filter(|(_, it)| !it.is_empty()) {
            page += &block(section, entries);
        }
        let all: usize = sections.iter().map(|section| section.entries.len()).sum();
        match all - shown.iter().map(Vec::len).sum::<usize>() {
            0 => page,
            left => {
                page + &format!("\n{left} of {all} entries do not fit here: run `heatgen diff`.\n")
            }
        }
    }
}

/// The entries to show of each section. No dangerous one gives way to a harmless one.
fn within_limit(sections: &[Section]) -> Vec<Vec<&Item>> {
    let mut shown = vec![Vec::new(); sections.len()];
    let mut room = MAX_BYTES - RESERVED_BYTES;
    for dangerous in [true, false] {
        for (section, chosen) in sections.iter().zip(&mut shown) {
            for entry in section.entries.iter().filter(|it| it.is_dangerous() == dangerous) {
                let frame = if chosen.is_empty() { block(section, &[]).len() } else { 0 };
                let text = lines(entry);
                let Some(left) = room.checked_sub(frame + text.len() + 2 * backticks(&text)) else {
                    return shown;
                };
                room = left;
                chosen.push(entry);
            }
        }
    }
    shown
}

fn block(section: &Section, entries: &[&Item]) -> String {
    const NAMED: usize = 50;
    let mut titles = Vec::from_iter(section.titles.iter().take(NAMED).map(|title| code(title)));
    if section.titles.len() > NAMED {
        titles.push(format!("and {} more", section.titles.len() - NAMED));
    }
    let open = if section.tone() <= Tone::Destructive { " open" } else { "" };
    let body: String = entries.iter().map(|entry| lines(entry)).collect();
    let fence = "`".repeat(3 + backticks(&body));
    let titles = titles.join(", ");
    format!(
        "\n<details{open}><summary>{titles}</summary>\n\n{fence}diff\n{body}{fence}\n\n</details>\n"
    )
}

/// The sign at the start of a line gives it its colour.
fn lines(entry: &Item) -> String {
    let sign = match entry.tone {
        Tone::Failing | Tone::Destructive => '-',
        Tone::Changing => '!',
        Tone::Adding => '+',
        Tone::Quiet => ' ',
    };
    let signs = [sign].into_iter().chain(std::iter::repeat(' '));
    signs
        .zip(entry.lines())
        .map(|(sign, (label, text))| format!("{sign} {label}{text}\n"))
        .collect()
}

/// The length of the longest run of them.
fn backticks(text: &str) -> usize {
    text.split(|it| it != '`').map(str::len).max().unwrap_or(0)
}

fn code(text: &str) -> String {
    format!("<code>{}</code>", text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"))
}
