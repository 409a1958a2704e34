//! Where everything goes. Lanes run across; each card stands above or below them, on a wire.

use super::card::Card;
use super::font::Font;
use crate::commands::show::diagram::Diagram;

pub(super) const MARGIN: i32 = 24;
/// From a lane's edge to its text.
pub(super) const LANE_INSET: i32 = 14;
const LANE_GAP: i32 = 6;
const WIDEST_LANE_NAME: i32 = 200;
const CARD_GAP: i32 = 12;
/// The stretch of wire between a card and the nearest lane.
const LEAD: i32 = 18;
/// Beside a router's wire stand its addresses.
const ADDRESS_ROOM: i32 = 108;
const WIRE_GAP: i32 = 44;
/// With more roles, every other one goes below the lanes, which halves the width.
const MOST_ROLES_IN_A_ROW: usize = 6;
const NARROWEST: i32 = 600;
const LEGEND_HEIGHT: i32 = 34;

pub(super) struct Layout<'a> {
    pub(super) width: i32,
    pub(super) height: i32,
    pub(super) title: Vec<String>,
    /// The description and the summary.
    pub(super) notes: Vec<String>,
    /// Where the lanes' lines start, after their names.
    pub(super) lines_x: i32,
    pub(super) bands: Vec<Band>,
    pub(super) seats: Vec<Seat<'a>>,
}

/// A lane's place.
pub(super) struct Band {
    pub(super) name: Vec<String>,
    pub(super) y: i32,
    pub(super) height: i32,
}

/// A card's place.
pub(super) struct Seat<'a> {
    pub(super) card: Card<'a>,
    /// Of its wire, and so of its middle.
    pub(super) x: i32,
    pub(super) y: i32,
    is_below: bool,
}

impl<'a> Layout<'a> {
    pub(super) fn of(diagram: &'a Diagram) -> Self {
        let mut bands = Vec::from_iter(diagram.lanes.iter().map(|lane| Band::named(&lane.name)));
        let names = bands.iter().map(|band| Font::NAME.widest(&band.name));
        let details = diagram.lanes.iter().map(|lane| Font::DETAIL.width(&lane.detail));
        let lines_x = MARGIN + names.chain(details).max().unwrap_or(0) + 2 * LANE_INSET;
        let mut seats = seat(diagram, lines_x);
        let width = seats.iter().map(|seat| seat.right() + MARGIN).fold(NARROWEST, i32::max);

        let room = width - 2 * MARGIN;
        let title = Font::TITLE.wrap(&diagram.title, room);
        let notes = diagram.description.iter().chain([&diagram.summary]);
        let notes: Vec<_> = notes.flat_map(|note| Font::NOTE.wrap(note, room)).collect();
        let row_height = |is_below| {
            let row = seats.iter().filter(|seat| seat.is_below == is_below);
            row.map(|seat| seat.card.height() + LEAD).max().unwrap_or(0)
        };
        let (above, below) = (row_height(false), row_height(true));

        let top = MARGIN + Font::TITLE.height(&title) + Font::NOTE.height(&notes) + LEAD + above;
        let mut bottom = top - LANE_GAP;
        for band in &mut bands {
            band.y = bottom + LANE_GAP;
            bottom = band.y + band.height;
        }
        for seat in &mut seats {
            seat.y = if seat.is_below { bottom + LEAD } else { top - above };
        }
        let height = bottom + below + LEGEND_HEIGHT + MARGIN / 2;
        Self { width, height, title, notes, lines_x, bands, seats }
    }
}

/// Each card as far left as the last one in its row and the last wire let it.
fn seat(diagram: &Diagram, lines_x: i32) -> Vec<Seat<'_>> {
    let routers = diagram.devices.iter().filter(|device| device.count.is_none()).count();
    let has_two_rows = diagram.devices.len() - routers > MOST_ROLES_IN_A_ROW;
    let mut seats: Vec<Seat<'_>> = Vec::new();
    for (index, card) in diagram.devices.iter().map(Card::of).enumerate() {
        let is_below = has_two_rows && index >= routers && (index - routers).is_multiple_of(2);
        let after_wire = match seats.last() {
            Some(last) if last.card.is_router() => last.x + ADDRESS_ROOM,
            Some(last) => last.x + WIRE_GAP,
            None => lines_x + WIRE_GAP / 2,
        };
        let neighbour = seats.iter().rfind(|seat| seat.is_below == is_below);
        let left = neighbour.map_or(MARGIN, |seat| seat.right() + CARD_GAP);
        seats.push(Seat { x: after_wire.max(left + card.width / 2), y: 0, is_below, card });
    }
    seats
}

impl Band {
    fn named(name: &str) -> Self {
        let name = Font::NAME.wrap(name, WIDEST_LANE_NAME);
        Self { y: 0, height: Font::NAME.height(&name) + Font::DETAIL.line_height() + 9, name }
    }

    pub(super) fn middle(&self) -> i32 {
        self.y + self.height / 2
    }
}

impl Seat<'_> {
    pub(super) fn left(&self) -> i32 {
        self.x - self.card.width / 2
    }

    fn right(&self) -> i32 {
        self.left() + self.card.width
    }
}
