//! The few SVG elements that the diagram is drawn with.

use svg::node::element::{Circle, Group, Line, Rectangle, Text};

use super::font::Font;

pub(super) fn rounded(x: i32, y: i32, width: i32, height: i32, radius: i32) -> Rectangle {
    Rectangle::new()
        .set("x", x)
        .set("y", y)
        .set("width", width)
        .set("height", height)
        .set("rx", radius)
}

pub(super) fn line((x1, y1): (i32, i32), (x2, y2): (i32, i32)) -> Line {
    Line::new().set("x1", x1).set("y1", y1).set("x2", x2).set("y2", y2)
}

pub(super) fn circle(x: i32, y: i32, radius: i32) -> Circle {
    Circle::new().set("cx", x).set("cy", y).set("r", radius)
}

/// Text that starts at `x`, with its middle at the height `y`.
pub(super) fn text(font: Font, x: i32, y: i32, content: &str) -> Text {
    let baseline = y + (font.size * 35 + 50) / 100;
    let text = Text::new(content).set("class", font.class).set("font-size", font.size);
    let text = text.set("x", x).set("y", baseline);
    if font.is_bold { text.set("font-weight", 600) } else { text }
}

pub(super) fn centred(font: Font, x: i32, y: i32, content: &str) -> Text {
    text(font, x, y, content).set("text-anchor", "middle")
}

/// Adds lines of text to `group`, from `top` down.
pub(super) fn paragraph(group: Group, font: Font, x: i32, top: i32, lines: &[String]) -> Group {
    let middles = (0..).map(|index| top + font.line_height() * index + font.line_height() / 2);
    lines.iter().zip(middles).fold(group, |group, (line, y)| group.add(text(font, x, y, line)))
}

/// A group whose content is placed from its own corner.
pub(super) fn at(x: i32, y: i32) -> Group {
    Group::new().set("transform", format!("translate({x} {y})"))
}
