//! Which scenes count for each board, and on which of them errors are split.

use std::collections::BTreeMap;

use aalab_results::{BoardId, MOSTLY_MAGNIFIED};

use crate::matrix::plan::Plan;
use crate::truth::pixel_classes::Shares;

/// A smaller share of a scene's pixels is too thin a basis for a board.
const LEAST_SHARE: f64 = 0.03;

/// It is the same in every shard of a run.
pub struct Coverage {
    /// Indices into the plan's scenes.
    scenes: BTreeMap<BoardId, Vec<usize>>,
    most_split: usize,
}

impl Coverage {
    /// `shares` has every textured scene that has an ideal picture.
    pub fn new(plan: &Plan, shares: &BTreeMap<usize, Shares>, most_split: usize) -> Self {
        let having = |condition: &dyn Fn(bool, Option<Shares>) -> bool| -> Vec<usize> {
            let scenes = plan.scenes.iter().enumerate();
            let found = scenes.filter(|(index, scene)| {
                let shares =
                    scene.ideal.as_ref().map(|_| shares.get(index).copied().unwrap_or_default());
                condition(scene.facts.is_textured, shares)
            });
            found.map(|(index, _)| index).collect()
        };
        let minified =
            having(&|_, shares| shares.is_some_and(|shares| shares.minified >= LEAST_SHARE));
        // A cut-out's outline is detail of its texture too.
        let has_cut_outs = |index: &usize| {
            plan.scenes[*index].ideal.is_some() && plan.scenes[*index].facts.has_alpha_maps
        };
        let detailed =
            (0..plan.scenes.len()).filter(|index| minified.contains(index) || has_cut_outs(index));
        let with_ideal = having(&|_, shares| shares.is_some());
        let (light, path): (Vec<_>, Vec<_>) = having(&|_, shares| shares.is_none())
            .into_iter()
            .partition(|index| plan.scenes[*index].settings.is_light_2d());
        // What texels lose up close is the same for every pair, and would hide the rest.
        let distant =
            having(&|_, shares| shares.is_some_and(|shares| shares.magnified <= MOSTLY_MAGNIFIED));
        let of_pairs = [&distant, &with_ideal, &path].into_iter().find(|scenes| !scenes.is_empty());
        let of_pairs =
            of_pairs.into_iter().flatten().copied().filter(|index| plan.scenes[*index].has_cells);
        let scenes = [
            (BoardId::Pairs, of_pairs.collect()),
            (BoardId::Filters, minified.clone()),
            (
                BoardId::Magnification,
                having(&|_, shares| {
                    shares.is_some_and(|shares| shares.magnified_pattern >= LEAST_SHARE)
                }),
            ),
            (
                BoardId::EdgeSamplers,
                having(&|is_textured, shares| shares.is_some() && !is_textured),
            ),
            (BoardId::TextureSamplers, detailed.collect()),
            (BoardId::PathSamplers, path),
            (BoardId::LightSamplers, light),
            (BoardId::PixelKernels, spread(&with_ideal, most_split).collect()),
        ];
        Self { scenes: scenes.into(), most_split }
    }

    /// On a tree or a finely modelled mesh, nearly every pixel is at an edge.
    pub fn explain_missing_filters(&self, plan: &Plan) {
        let is_missing = |board| self.scenes[board].is_empty();
        let has_textures =
            plan.scenes.iter().any(|scene| scene.facts.is_textured && scene.ideal.is_some());
        if has_textures
            && plan.filters.len() > 1
            && [BoardId::Filters, BoardId::Magnification].iter().all(is_missing)
        {
            log::warn!(
                "there is no board of filters, since under {}% of the pixels show a distant texture \
                 away from edges and cut-outs. With `--sampler grid --spp 1`, the board of pairs \
                 ranks the filters on all pixels",
                100.0 * LEAST_SHARE
            );
        }
    }

    pub fn counts(&self, board: BoardId, scene: usize) -> bool {
        self.scenes[&board].contains(&scene)
    }

    /// A split takes seven renders where an error takes one, so only some scenes get it.
    /// In two dimensions none does: a line's noise runs through many pixels, and would pass for bias.
    pub fn splits(&self, board: BoardId, scene: usize) -> bool {
        board != BoardId::LightSamplers
            && spread(&self.scenes[&board], self.most_split).any(|chosen| chosen == scene)
    }
}

/// At most `most` of the scenes, evenly spaced from the first to the last.
fn spread(scenes: &[usize], most: usize) -> impl Iterator<Item = usize> {
    let count = most.min(scenes.len());
    (0..count).map(move |step| scenes[(step * (scenes.len() - 1)).div_ceil((count - 1).max(1))])
}
