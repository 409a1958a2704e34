//! The box that stands for a role or a router.

use svg::node::element::{Group, Path};

use super::font::Font;
use super::shapes::{centred, circle, line, paragraph, rounded};
use crate::commands::show::diagram::Device;

const PADDING: i32 = 11;
/// The room for text, beyond which it wraps.
const WIDEST_TEXT: i32 = 142;
const NARROWEST_TEXT: i32 = 76;
const SPACING: i32 = 5;
const ROUTER_WIDTH: i32 = 68;
const ROUTER_HEIGHT: i32 = 76;
/// Four arrows that point away from the origin.
const ROUTER_SYMBOL: &str = "M-9 0H9M0-9V9M-6-3l-3 3 3 3M6-3l3 3-3 3M-3-6l3-3 3 3M-3 6l3 3 3-3";

pub(super) struct Card<'a> {
    pub(super) device: &'a Device,
    pub(super) width: i32,
    badge: Option<String>,
    name: Vec<String>,
    details: Vec<String>,
    labels: Vec<Vec<String>>,
}

impl<'a> Card<'a> {
    pub(super) fn of(device: &'a Device) -> Self {
        let badge = device.count.map(|count| format!("×{count}"));
        let beside_name = badge.as_deref().map_or(0, |badge| badge_width(badge) + SPACING);
        let name = Font::NAME.wrap(&device.name, WIDEST_TEXT - beside_name);
        let details: Vec<_> =
            device.details.iter().flat_map(|it| Font::DETAIL.wrap(it, WIDEST_TEXT)).collect();
        let admitted = device.admitted.iter().map(|(traffic, from)| format!("{traffic} ← {from}"));
        let labels = admitted.chain(device.labels.iter().cloned());
        let labels = Vec::from_iter(labels.map(|it| Font::LABEL.wrap(&it, WIDEST_TEXT)));
        let widths = [
            Font::NAME.widest(&name) + beside_name,
            Font::DETAIL.widest(&details),
            Font::LABEL.widest(&labels.concat()),
        ];
        let width = match badge {
            Some(_) => widths.into_iter().fold(NARROWEST_TEXT, i32::max) + 2 * PADDING,
            None => ROUTER_WIDTH,
        };
        Self { device, width, badge, name, details, labels }
    }

    pub(super) fn is_router(&self) -> bool {
        self.badge.is_none()
    }

    pub(super) fn height(&self) -> i32 {
        if self.is_router() {
            return ROUTER_HEIGHT;
        }
        let labels: i32 = self.labels.iter().map(|it| Font::LABEL.height(it) + 1).sum();
        self.rule_y() + if labels > 0 { SPACING + labels + PADDING - 3 } else { 2 }
    }

    fn details_y(&self) -> i32 {
        PADDING + Font::NAME.height(&self.name) + SPACING
    }

    /// The line above the labels.
    fn rule_y(&self) -> i32 {
        self.details_y() + Font::DETAIL.height(&self.details) + SPACING + 2
    }

    /// Draws into `group`, from its corner.
    pub(super) fn draw(&self, group: Group) -> Group {
        let group = group.add(rounded(0, 0, self.width, self.height(), 10).set("class", "card"));
        match &self.badge {
            Some(badge) => self.draw_role(group, badge),
            None => self.draw_router(group),
        }
    }

    fn draw_role(&self, mut group: Group, badge: &str) -> Group {
        let (width, height) = (badge_width(badge), Font::NAME.line_height());
        let left = self.width - PADDING - width;
        group = paragraph(group, Font::NAME, PADDING, PADDING, &self.name)
            .add(rounded(left, PADDING, width, height, height / 2).set("class", "strong"))
            .add(centred(Font::COUNT, left + width / 2, PADDING + height / 2, badge));
        group = paragraph(group, Font::DETAIL, PADDING, self.details_y(), &self.details);
        let mut y = self.rule_y();
        if !self.labels.is_empty() {
            group = group.add(line((0, y), (self.width, y)).set("class", "rule"));
        }
        for label in &self.labels {
            group = paragraph(group, Font::LABEL, PADDING, y + SPACING + 1, label);
            y += Font::LABEL.height(label) + 1;
        }
        group
    }

    fn draw_router(&self, group: Group) -> Group {
        let (x, y) = (self.width / 2, PADDING + 16);
        let arrows = Path::new().set("class", "arrows").set("d", ROUTER_SYMBOL);
        group
            .add(circle(x, y, 16).set("class", "strong"))
            .add(arrows.set("transform", format!("translate({x} {y})")))
            .add(centred(Font::NAME, x, ROUTER_HEIGHT - 18, &self.device.name))
    }
}

fn badge_width(badge: &str) -> i32 {
    Font::COUNT.width(badge) + 10
}
