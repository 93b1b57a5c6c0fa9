//! Multisampling: coverage is found for each sample, and each primitive is shaded once in a pixel.
//!
//! A primitive is a triangle, one face of a solid, or the sky. Its part of a pixel, a fragment, is
//! shaded by Direct3D's centroid rule: at the pixel's centre if it has every sample, and otherwise
//! at its sample nearest to the centre. A ray cannot be shaded where it misses, so the rule that
//! always takes the centre is not open to a tracer.

use std::ops::Range;

use glam::Vec3;

use super::visibility::find_first_hits;
use super::{PixelRuns, Tracer, off_centre};
use crate::ExplainedHit;
use crate::lanes::{Columns, Record, Simd, dispatch};
use crate::methods::Fault;
use crate::trace::{Context, FirstHitRecord, GuideRecord, HitRecord, Samples, Setup};

/// The samples of one pixel that meet one primitive.
struct Fragment {
    primitive: [u32; 3],
    /// The row of its sample nearest to the pixel's centre.
    row: usize,
    is_shaded_at_centre: bool,
    /// The distance of its farthest sample.
    far: f32,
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

fn primitive(hit: HitRecord) -> [u32; 3] {
    [hit.object, hit.part, hit.face]
}

impl Multisampler {
    /// As [`Tracer::trace`], with each fragment's colour given to all its samples.
    pub fn trace(
        &mut self,
        setup: &Setup,
        tracer: &mut Tracer,
        runs: &PixelRuns,
    ) -> Result<(), Fault> {
        let context = &mut tracer.context;
        find_first_hits(setup, context)?;
        self.fragments.clear();
        self.fragment_of.clear();
        runs.iter().for_each(|(_, rows)| self.add_pixel(context, rows.clone()));
        let wants_details = setup.guides || setup.planes || context.explained_hits.is_some();
        self.details.clear();
        self.details
            .resize(if wants_details { self.fragments.len() } else { 0 }, Details::default());

        self.swap_samples(context);
        let mut pending: Vec<usize> = (0..self.fragments.len()).collect();
        while !pending.is_empty() {
            pending = self.shade(tracer, &pending)?;
        }
        self.swap_samples(&mut tracer.context);
        self.share_out(&mut tracer.context);
        Ok(())
    }

    fn swap_samples(&mut self, context: &mut Context) {
        std::mem::swap(&mut self.samples, &mut context.samples);
        std::mem::swap(&mut self.film, &mut context.film);
    }

    fn add_pixel(&mut self, context: &Context, rows: Range<usize>) {
        let first = self.fragments.len();
        for row in rows {
            let hit = context.first_hits.row(row).hit;
            let primitive = primitive(hit);
            let known = self.fragments[first..].iter().position(|own| own.primitive == primitive);
            let index = known.map_or(self.fragments.len(), |known| first + known);
            self.fragment_of.push(index);
            let Some(fragment) = self.fragments.get_mut(index) else {
                let (far, colour) = (hit.distance, Vec3::ZERO);
                self.fragments.push(Fragment {
                    primitive,
                    row,
                    is_shaded_at_centre: false,
                    far,
                    colour,
                });
                continue;
            };
            fragment.far = fragment.far.max(hit.distance);
            if off_centre(context.film.row(row)) < off_centre(context.film.row(fragment.row)) {
                fragment.row = row;
            }
        }
        if let [only] = &mut self.fragments[first..] {
            only.is_shaded_at_centre = true;
        }
    }

    /// Shades some fragments. Returns those to shade again at a sample, since a thing that slipped
    /// between the samples hides their centre.
    fn shade(&mut self, tracer: &mut Tracer, chosen: &[usize]) -> Result<Vec<usize>, Fault> {
        let rows: Vec<u32> = chosen.iter().map(|&index| self.fragments[index].row as u32).collect();
        tracer.context.samples.select(&self.samples, &rows);
        let [x, y] = tracer.context.film.slices_mut(chosen.len());
        for (slot, &index) in chosen.iter().enumerate() {
            let Fragment { row, is_shaded_at_centre, .. } = self.fragments[index];
            [x[slot], y[slot]] = if is_shaded_at_centre { [0.5; 2] } else { self.film.row(row) };
        }
        tracer.trace()?;

        let (context, mut hidden) = (&mut tracer.context, Vec::new());
        for (slot, &index) in chosen.iter().enumerate() {
            let (fragment, seen) = (&mut self.fragments[index], context.first_hits.row(slot).hit);
            fragment.colour = context.colours.row(slot);
            // What is seen farther off shows through a cut-out, and is the fragment's to show.
            let is_hidden = primitive(seen) != fragment.primitive && seen.distance < fragment.far;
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
        let [red, green, blue] = context.colours.slices_mut(self.fragment_of.len());
        for (row, &index) in self.fragment_of.iter().enumerate() {
            [red[row], green[row], blue[row]] = self.fragments[index].colour.to_array();
        }
        if !self.details.is_empty() {
            dispatch!(simd => self.share_out_details(simd, context));
        }
    }

    #[inline(always)]
    fn share_out_details<S: Simd>(&self, simd: S, context: &mut Context) {
        for (row, &index) in self.fragment_of.iter().enumerate() {
            let details = &self.details[index];
            // Each store also fills the rows after its own, which the next stores put right.
            context.guides.store(simd, row, details.guide.broadcast(simd));
            context.first_hits.store(simd, row, details.first_hit.broadcast(simd));
            if let Some(explained_hits) = &mut context.explained_hits {
                explained_hits.extend(details.explained_hits.iter().map(|hit| (row, hit.clone())));
            }
        }
    }
}
