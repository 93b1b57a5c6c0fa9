//! Tests one edit of a fit at the probes where it makes a difference.
//!
//! An edit that merely lessens the error of some other, unknown fault must not be named, so the
//! image has to side with it at most of those probes, and closely.

use aalab_render::ShapeKind;

use super::search::{FEWEST_TELLING, Fit, Search};
use crate::model::program::{Edit, Quirk};

/// The least difference, in levels, that rounding cannot make up, and the least that can be seen.
const FAINT: f32 = 3.0;
const VISIBLE: f32 = 8.0;

/// Areas are in pixels.
#[derive(Debug, Default)]
pub struct Vote {
    telling: f32,
    siding: f32,
    against: f32,
    matching: f32,
    voters: usize,
    /// Where the image sides with the edit, and the edit can be seen.
    pub visible: f32,
    pub shapes: Vec<ShapeKind>,
    moves_the_view: bool,
}

impl Vote {
    pub fn new(search: &Search, edit: &Edit, with: &Fit, without: &Fit) -> Self {
        let moves_the_view = search.brief.displacement(edit) >= Some(0.75);
        let mut vote = Self { moves_the_view, ..Self::default() };
        for (probe, (edited, plain)) in
            search.probes.iter().zip(with.estimates.iter().zip(&without.estimates))
        {
            let apart = (edited.colour - plain.colour).abs().max_element();
            let is_apart = apart > FAINT + edited.deviation.min(plain.deviation);
            // A free edit moves only where that helps, so it answers for every miss that it could mend.
            let is_telling = match edit {
                Edit::Quirk(Quirk::LeakingShadows) => {
                    plain.has_shadow
                        && probe.observed.element_sum() > plain.colour.element_sum()
                        && probe.error(plain) > VISIBLE + 2.0 * plain.deviation
                }
                Edit::Quirk(Quirk::StrayShadows) => {
                    probe.error(plain) > VISIBLE + 2.0 * plain.deviation
                }
                _ => is_apart,
            };
            if !is_telling {
                continue;
            }
            let (error, other) = (probe.error(edited), probe.error(plain));
            vote.telling += probe.area;
            vote.matching += probe.area * f32::from(probe.matches(edited));
            if error < 0.5 * other {
                (vote.siding, vote.voters) = (vote.siding + probe.area, vote.voters + 1);
                vote.visible += probe.area * f32::from(apart > VISIBLE + edited.deviation);
                let shape = plain.surface.map(|surface| surface.0);
                vote.shapes.extend(shape.filter(|shape| !vote.shapes.contains(shape)));
            } else if other < 0.5 * error {
                vote.against += probe.area;
            }
        }
        vote
    }

    /// Whether the edit accounts for the image, where it makes a difference, well enough to name it.
    pub fn is_likely(&self) -> bool {
        let (share, matching) = if self.moves_the_view { (0.4, 0.0) } else { (0.55, 0.3) };
        self.voters >= FEWEST_TELLING
            && self.siding >= share * self.telling
            && self.siding >= 3.0 * self.against
            && self.matching >= matching * self.telling
    }

    /// Whether it accounts for it so well that a student may lose points for it. A picture that is
    /// out of place shows that by its edges, whatever their colours.
    pub fn is_decisive(&self) -> bool {
        let is_close = self.siding >= 0.65 * self.telling && self.matching >= 0.6 * self.telling;
        self.is_likely() && (is_close || self.moves_the_view && self.siding >= 5.0 * self.against)
    }
}
