//! Chooses the cells on which all the methods of a board can be judged alike. A method's *partner*
//! is the rest of its cell: a sampler's filter, or a filter's sampler.

use std::collections::{BTreeMap, BTreeSet};

use aalab_results::Cell;

use super::curve::Score;
use super::group_cells::{GroupCells, Pixels, Point, SceneCells};
use super::{MethodKey, geometric_mean, mean};

/// Standard errors in half of a 95% interval.
const Z_95: f64 = 1.96;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ranked {
    Samplers,
    Filters,
    Pairs,
}

/// The methods that finished beside one partner on one scene, each by its sample counts.
type PartnerCells<'a> = BTreeMap<MethodKey<'a>, BTreeMap<u32, Point>>;

pub(super) struct Comparison<'a> {
    pub ranked: Ranked,
    pub spp: u32,
    pub scenes: Vec<&'a SceneCells<'a>>,
    /// Each method's cells at `spp`, finished or not.
    pub methods: BTreeMap<MethodKey<'a>, Vec<&'a Cell>>,
    /// By scene, then by partner.
    partners: Vec<Vec<PartnerCells<'a>>>,
}

impl<'a> Comparison<'a> {
    pub fn new(group_cells: &'a GroupCells, ranked: Ranked, spp: u32) -> Self {
        let pixels = if ranked == Ranked::Filters { Pixels::Minified } else { Pixels::All };
        let mut scenes = group_cells.informative(pixels);
        scenes.retain(|scene| {
            scene.cells.iter().any(|cell| cell.key.spp == spp && cell.measured.is_some())
        });
        let any_textured = scenes.iter().any(|scene| scene.record.textured);
        let mut methods = BTreeMap::<MethodKey, Vec<&Cell>>::new();
        let mut partners: Vec<Vec<PartnerCells>> = Vec::new();
        for scene in &scenes {
            // A pair keeps its filter on every scene, so that it is the same method throughout.
            let textured = scene.record.textured || (ranked == Ranked::Pairs && any_textured);
            let mut by_partner = BTreeMap::<MethodKey, PartnerCells>::new();
            for cell in &scene.cells {
                let (method, partner) = ranked.split(cell, textured);
                if cell.key.spp == spp {
                    methods.entry(method).or_default().push(cell);
                }
                if let Some(point) = scene.point(cell, pixels) {
                    let curve = by_partner.entry(partner).or_default().entry(method).or_default();
                    curve.entry(cell.key.spp).or_insert(point);
                }
            }
            for partner_cells in by_partner.values_mut() {
                partner_cells.retain(|_, curve| curve.contains_key(&spp));
            }
            // A post-process hides what samplers and filters do, so it is a partner of last resort.
            if by_partner.keys().any(|[_, _, post]| post.is_none()) {
                by_partner.retain(|[_, _, post], _| post.is_none());
            }
            partners.push(
                by_partner
                    .into_values()
                    .filter(|partner_cells| !partner_cells.is_empty())
                    .collect(),
            );
        }
        // A method that lacks a scene goes unranked, so it has no say in which partners are kept.
        let is_complete = |key: &MethodKey| {
            partners.iter().all(|partners| {
                partners.iter().any(|partner_cells| partner_cells.contains_key(key))
            })
        };
        let complete: BTreeSet<MethodKey> = methods.keys().copied().filter(is_complete).collect();
        partners.iter_mut().for_each(|partners| keep_fair(partners, &complete, ranked, spp));
        Self { ranked, spp, scenes, methods, partners }
    }

    /// A method's score at each count that it finished with every partner, `spp` first. Empty if it
    /// lacks a partner.
    pub fn curve(&self, method: &MethodKey) -> Vec<Score> {
        let first = self
            .partners
            .iter()
            .flatten()
            .next()
            .and_then(|partner_cells| partner_cells.get(method));
        let others = first.into_iter().flat_map(BTreeMap::keys).filter(|spp| **spp != self.spp);
        let Some(requested) = self.score(method, self.spp) else { return Vec::new() };
        std::iter::once(requested)
            .chain(others.filter_map(|spp| self.score(method, *spp)))
            .collect()
    }

    /// Whether a method traced the rays that it was asked for, with every partner.
    pub fn follows_request(&self, method: &MethodKey) -> bool {
        let mut curves =
            self.partners.iter().flatten().filter_map(|partner_cells| partner_cells.get(method));
        curves.all(|curve| curve[&self.spp].follows_request)
    }

    fn score(&self, method: &MethodKey, spp: u32) -> Option<Score> {
        let on_scene = |partners: &Vec<PartnerCells<'a>>| {
            let points =
                partners.iter().map(|partner_cells| partner_cells.get(method)?.get(&spp).copied());
            points.collect::<Option<Vec<Point>>>().filter(|points| !points.is_empty())
        };
        let points: Vec<Vec<Point>> = self.partners.iter().map(on_scene).collect::<Option<_>>()?;
        let by_scene = |figure: fn(&Point) -> f64| {
            points.iter().map(move |partners| geometric_mean(partners.iter().map(figure)))
        };
        let scene_errors: Vec<f64> = by_scene(|point| point.error).collect();
        // Partners share a seed, so only separate scenes average its noise down.
        let variances =
            points.iter().map(|partners| mean(partners.iter().map(|p| p.standard_error)).powi(2));
        let seed_noise = Z_95 * variances.sum::<f64>().sqrt() / points.len() as f64;
        // Errors closer than the truth's noise are to tie, so each margin gets half its square.
        let floors = self.scenes.iter().map(|scene| scene.error_floor());
        let truth_noise = mean(floors.zip(&scene_errors).map(|(floor, error)| floor / error));
        Some(Score {
            spp,
            error: geometric_mean(scene_errors.iter().copied()),
            scene_errors,
            margin: (seed_noise.powi(2) + truth_noise.powi(2) / 2.0).sqrt(),
            rays_per_pixel: geometric_mean(by_scene(|point| point.rays)),
            render_s: geometric_mean(by_scene(|point| point.seconds)),
            interpolated: false,
        })
    }
}

impl Ranked {
    /// What a cell is evidence of, and in whose company. An untextured scene has one partner for
    /// samplers, as its filters share an image.
    fn split<'a>(self, cell: &'a Cell, textured: bool) -> (MethodKey<'a>, MethodKey<'a>) {
        let (sampler, post) = (Some(&*cell.key.sampler), cell.key.post.as_deref());
        let filter = textured.then_some(&*cell.key.filter);
        match self {
            Self::Samplers => ([sampler, None, None], [None, filter, post]),
            Self::Filters => ([None, filter, None], [sampler, None, post]),
            Self::Pairs => ([sampler, filter, post], [None; 3]),
        }
    }
}

/// Keeps the partners that all of `methods` finished with, so that none skips a hard case.
fn keep_fair(
    partners: &mut Vec<PartnerCells>,
    methods: &BTreeSet<MethodKey>,
    ranked: Ranked,
    spp: u32,
) {
    let present = |partner_cells: &PartnerCells| {
        methods.iter().filter(|key| partner_cells.contains_key(*key)).count()
    };
    let most = partners.iter().map(present).max().unwrap_or(0);
    partners.retain(|partner_cells| present(partner_cells) == most);
    if most < methods.len() {
        partners.truncate(1);
    }
    // An adaptive sampler is no fair partner, since it gives a worse filter more rays.
    let is_even = |partner_cells: &PartnerCells| {
        partner_cells.values().all(|curve| curve[&spp].follows_request)
    };
    if ranked == Ranked::Filters && partners.iter().any(is_even) {
        partners.retain(is_even);
    }
}
