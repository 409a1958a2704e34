//! The diagram as an image. It brings its own background, and follows the reader's colour scheme.

mod card;
mod font;
mod layout;
mod shapes;

use svg::Document;
use svg::node::element::{Group, Style, Title};

use self::font::Font;
use self::layout::{Band, LANE_INSET, Layout, MARGIN, Seat};
use self::shapes::{at, centred, circle, line, paragraph, rounded, text};
use super::diagram::{Diagram, Lane, Link, LinkKind};

pub(super) fn write(diagram: &Diagram) -> String {
    let layout = Layout::of(diagram);
    let Layout { width, height, .. } = layout;
    let page = Document::new()
        .set("class", "heatgen")
        .set("role", "img")
        .set("width", width)
        .set("height", height)
        .set("viewBox", (0, 0, width, height))
        .add(Title::new(format!("Networks and roles of {}", diagram.title)))
        .add(Style::new(include_str!("style.css").trim_end()))
        .add(rounded(1, 1, width - 2, height - 2, 14).set("class", "page"))
        .add(heading(&layout));
    let lanes = diagram.lanes.iter().zip(&layout.bands).map(|(it, band)| lane(it, band, &layout));
    let devices = layout.seats.iter().map(|seat| device(seat, diagram, &layout));
    let page = lanes.chain(devices).fold(page, Document::add);
    format!("{}\n", page.add(legend(diagram, &layout)))
}

fn heading(layout: &Layout<'_>) -> Group {
    let title = paragraph(at(MARGIN, MARGIN - 4), Font::TITLE, 0, 0, &layout.title);
    paragraph(title, Font::NOTE, 0, Font::TITLE.height(&layout.title) + 3, &layout.notes)
}

fn lane(lane: &Lane, band: &Band, layout: &Layout<'_>) -> Group {
    let (width, middle) = (layout.width - 2 * MARGIN, band.height / 2);
    let cable = line((layout.lines_x - MARGIN, middle), (width - LANE_INSET, middle));
    let group = at(MARGIN, band.y)
        .add(rounded(0, 0, width, band.height, 8).set("class", "band").set("fill", lane.colour))
        .add(
            cable.set("stroke", lane.colour).set("stroke-width", 3).set("stroke-linecap", "round"),
        );
    paragraph(group, Font::NAME, LANE_INSET, 4, &band.name).add(text(
        Font::DETAIL,
        LANE_INSET,
        band.height - 12,
        &lane.detail,
    ))
}

/// A card, its wire, and a mark where that meets each network that it is on.
fn device(seat: &Seat<'_>, diagram: &Diagram, layout: &Layout<'_>) -> Group {
    let links = &seat.card.device.links;
    let level = |link: &Link| layout.bands[link.lane].middle();
    let farthest = links.iter().map(level).max_by_key(|y| y.abs_diff(seat.y)).unwrap_or(seat.y);
    let wire = line((seat.x, seat.y), (seat.x, farthest)).set("class", "wire");
    let marks = links
        .iter()
        .map(|link| mark(at(seat.x, level(link)), link.kind, diagram.lanes[link.lane].colour));
    marks.fold(Group::new().add(wire), Group::add).add(seat.card.draw(at(seat.left(), seat.y)))
}

fn mark(group: Group, kind: LinkKind, colour: &str) -> Group {
    match kind {
        LinkKind::Nic(number) => group.add(circle(0, 0, 10).set("fill", colour)).add(centred(
            Font::NIC,
            0,
            0,
            &number.to_string(),
        )),
        LinkKind::Port(address) => address
            .iter()
            .fold(group.add(rounded(-7, -7, 14, 14, 3).set("fill", colour)), |group, address| {
                group.add(text(Font::DETAIL, 12, -10, &address.to_string()))
            }),
        LinkKind::AddressOnly => group.add(
            circle(0, 0, 6).set("class", "inverse").set("stroke", colour).set("stroke-width", 2.5),
        ),
    }
}

/// Explains the kinds of mark that the diagram has.
fn legend(diagram: &Diagram, layout: &Layout<'_>) -> Group {
    let entry = |link: &Link| match link.kind {
        LinkKind::Nic(_) => ("NIC, in order", LinkKind::Nic(1)),
        LinkKind::Port(_) => ("router port", LinkKind::Port(None)),
        LinkKind::AddressOnly => (Diagram::address_only(link.lane), link.kind),
    };
    let links = diagram.devices.iter().flat_map(|device| &device.links);
    let mut group = at(MARGIN + LANE_INSET + 6, layout.height - MARGIN);
    let mut x = 0;
    for (meaning, kind) in indexmap::IndexMap::<_, _>::from_iter(links.map(entry)) {
        let sample = mark(at(x, 0), kind, diagram.lanes[0].colour);
        group = group.add(sample.add(text(Font::DETAIL, 16, 0, meaning)));
        x += Font::DETAIL.width(meaning) + 44;
    }
    group
}
