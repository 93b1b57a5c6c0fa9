//! Multisampling: coverage is found for each sample, and each primitive is shaded once in a pixel.
//!
//! A primitive is a triangle, one face of a solid, or the sky. Its part of a pixel, a fragment, is
//! shaded by Direct3D's centroid rule: at the pixel's centre if it has every sample, and otherwise
//! at its sample nearest to the centre. A ray cannot be shaded where it misses, so the rule that
//! always takes the centre is not open to a tracer.
//!
//! Alpha is part of shading, so a cut-out keeps or discards its whole fragment.

use std::ops::Range;

use glam::Vec3;

use super::coverage::find_first_hits;
use super::{PixelRuns, off_centre};
use crate::ExplainedHit;
use crate::lanes::Columns;
use crate::methods::Fault;
use crate::trace::{Context, FirstHitRecord, GuideRecord, HitRecord, Samples, Setup};

/// Traces and shades the context's samples.
type Shade<'a> = &'a mut dyn FnMut(&mut Context) -> Result<(), Fault>;

/// A hit's object, part and face.
type Primitive = [u32; 3];

fn primitive(hit: HitRecord) -> Primitive {
    [hit.object, hit.part, hit.face]
}

/// The samples of one pixel that meet one primitive.
struct Fragment {
    primitive: Primitive,
    is_cut_out: bool,
    /// The row of its sample nearest to the pixel's centre.
    row: usize,
    is_shaded_at_centre: bool,
    /// The least distance among its samples.
    near: f32,
    /// What the ray that shaded it saw, and the colour of that.
    seen: Primitive,
    colour: Vec3,
}

/// What shading tells of a fragment besides its colour.
#[derive(Clone, Default)]
struct Details {
    guide: GuideRecord,
    first_hit: FirstHitRecord,
    explained_hits: Vec<ExplainedHit>,
}

/// One thread's working state.
#[derive(Default)]
pub struct Multisampler {
    /// The wave's own samples and film positions, while the context holds those to shade.
    samples: Samples,
    film: Columns<[f32; 2]>,
    fragments: Vec<Fragment>,
    /// By fragment. Empty unless something asks for them.
    details: Vec<Details>,
    /// By row.
    fragment_of: Vec<usize>,
}

impl Multisampler {
    /// Finds the colours of the context's samples: each takes that of its fragment.
    pub fn trace(
        &mut self,
        setup: &Setup,
        context: &mut Context,
        shade: Shade,
        runs: &PixelRuns,
    ) -> Result<(), Fault> {
        find_first_hits(setup, context, None)?;
        self.fragments.clear();
        self.fragment_of.clear();
        self.details.clear();
        for (_, rows) in runs {
            let first = self.fragments.len();
            for row in rows.clone() {
                let fragment = self.add_sample(setup, context, first, row);
                self.fragment_of.push(fragment);
            }
            if let [only] = &mut self.fragments[first..] {
                only.is_shaded_at_centre = true;
            }
        }
        self.shade_all(setup, context, shade, 0..self.fragments.len())?;
        if self.fragments.iter().any(Fragment::is_discarded) {
            self.uncover(setup, context, shade, runs)?;
        }
        self.share_out(context);
        Ok(())
    }

    /// Adds a sample to one of its pixel's fragments, which are those from `first` on. Returns which.
    #[inline(always)]
    fn add_sample(&mut self, setup: &Setup, context: &Context, first: usize, row: usize) -> usize {
        let hit = context.first_hits.row(row).hit;
        let own = primitive(hit);
        let Some(known) = self.fragments[first..].iter().position(|known| known.primitive == own)
        else {
            self.fragments.push(Fragment {
                primitive: own,
                is_cut_out: setup.world.geometry.is_cut_out(hit),
                row,
                is_shaded_at_centre: false,
                near: hit.distance,
                seen: own,
                colour: Vec3::ZERO,
            });
            return self.fragments.len() - 1;
        };
        let fragment = &mut self.fragments[first + known];
        fragment.near = fragment.near.min(hit.distance);
        if off_centre(context.film.row(row)) < off_centre(context.film.row(fragment.row)) {
            fragment.row = row;
        }
        first + known
    }

    /// Finds the coverage of what lies behind discarded fragments, so that its edges are smoothed too.
    fn uncover(
        &mut self,
        setup: &Setup,
        context: &mut Context,
        shade: Shade,
        runs: &PixelRuns,
    ) -> Result<(), Fault> {
        let goes_past = |row: usize, hit| {
            let fragment = &self.fragments[self.fragment_of[row]];
            fragment.is_discarded() && fragment.seen != primitive(hit)
        };
        find_first_hits(setup, context, Some(&goes_past))?;
        let first_behind = self.fragments.len();
        let mut uncovered = Vec::new();
        for (_, rows) in runs {
            let first = self.fragments.len();
            for row in rows.clone() {
                let front = &self.fragments[self.fragment_of[row]];
                if front.is_discarded() && front.seen != primitive(context.first_hits.row(row).hit)
                {
                    uncovered.push((row, self.add_sample(setup, context, first, row)));
                }
            }
        }
        self.shade_all(setup, context, shade, first_behind..self.fragments.len())?;
        // At a sample's own place the cut-out may be solid after all. It stays discarded.
        for (row, index) in uncovered {
            if self.fragments[index].seen == self.fragments[index].primitive {
                self.fragment_of[row] = index;
            }
        }
        Ok(())
    }

    fn shade_all(
        &mut self,
        setup: &Setup,
        context: &mut Context,
        shade: Shade,
        fragments: Range<usize>,
    ) -> Result<(), Fault> {
        if setup.guides || setup.planes || context.explained_hits.is_some() {
            self.details.resize(self.fragments.len(), Details::default());
        }
        self.swap_samples(context);
        let mut pending: Vec<usize> = fragments.collect();
        while !pending.is_empty() {
            pending = self.shade(context, shade, &pending)?;
        }
        self.swap_samples(context);
        Ok(())
    }

    fn swap_samples(&mut self, context: &mut Context) {
        std::mem::swap(&mut self.samples, &mut context.samples);
        std::mem::swap(&mut self.film, &mut context.film);
    }

    /// Shades some fragments. Returns those to shade again at a sample, since a thing that slipped
    /// between the samples hides their centre.
    fn shade(
        &mut self,
        context: &mut Context,
        shade: Shade,
        chosen: &[usize],
    ) -> Result<Vec<usize>, Fault> {
        let rows: Vec<u32> = chosen.iter().map(|&index| self.fragments[index].row as u32).collect();
        context.samples.select(&self.samples, &rows);
        for (slot, &index) in chosen.iter().enumerate() {
            let Fragment { row, is_shaded_at_centre, .. } = self.fragments[index];
            let film_xy = if is_shaded_at_centre { [0.5; 2] } else { self.film.row(row) };
            context.film.set_row(slot, film_xy);
        }
        shade(context)?;

        let mut hidden = Vec::new();
        for (slot, &index) in chosen.iter().enumerate() {
            let (fragment, hit) = (&mut self.fragments[index], context.first_hits.row(slot).hit);
            (fragment.seen, fragment.colour) = (primitive(hit), context.colours.row(slot));
            let shows_through = fragment.is_cut_out && hit.distance >= fragment.near;
            let is_hidden = fragment.seen != fragment.primitive && !shows_through;
            if is_hidden && std::mem::take(&mut fragment.is_shaded_at_centre) {
                hidden.push(index);
            }
            if let Some(details) = self.details.get_mut(index) {
                let (guide, first_hit) = (context.guides.row(slot), context.first_hits.row(slot));
                *details = Details { guide, first_hit, explained_hits: Vec::new() };
            }
        }
        for (slot, hit) in context.explained_hits.iter_mut().flat_map(|hits| hits.drain(..)) {
            self.details[chosen[slot]].explained_hits.push(hit);
        }
        Ok(hidden)
    }

    fn share_out(&self, context: &mut Context) {
        for (row, &index) in self.fragment_of.iter().enumerate() {
            context.colours.set_row(row, self.fragments[index].colour);
            let Some(details) = self.details.get(index) else { continue };
            context.guides.set_row(row, details.guide);
            context.first_hits.set_row(row, details.first_hit);
            if let Some(explained_hits) = &mut context.explained_hits {
                explained_hits.extend(details.explained_hits.iter().map(|hit| (row, hit.clone())));
            }
        }
    }
}

impl Fragment {
    fn is_discarded(&self) -> bool {
        self.is_cut_out && self.seen != self.primitive
    }
}
