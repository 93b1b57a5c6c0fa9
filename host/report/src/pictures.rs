//! The pictures of a report, in the order in which they matter to a reader.
//!
//! The folder has scripts of pixel values for the first of them, and a single file keeps the first
//! of them whole.

use std::collections::BTreeSet;

use aalab_results::{Check, PictureRanking, RankBy, Reference, SceneRecord, Verdict};

use crate::contents::{BoardContents, Contents};
use crate::focus::Focus;
use crate::frames;

#[derive(Clone, Copy)]
pub struct Picture<'a> {
    pub path: &'a str,
    /// Where the pages first look at it. A check's picture has no such place.
    pub focus: Option<Focus>,
    /// Whether it stands beside an answer on the first screen.
    pub is_showcased: bool,
    /// Whether the pages read its values, as they do a render's and not a map's.
    pub is_measured: bool,
    /// Whether it is from `float_png`.
    pub holds_floats: bool,
}

impl<'a> Picture<'a> {
    fn render(path: &'a str, focus: Option<Focus>) -> Self {
        Self { path, focus, is_showcased: false, is_measured: true, holds_floats: false }
    }

    fn floats(path: &'a str, focus: Option<Focus>) -> Self {
        Self { holds_floats: true, ..Self::render(path, focus) }
    }

    fn map(path: &'a str, focus: Option<Focus>) -> Self {
        Self { is_measured: false, ..Self::render(path, focus) }
    }
}

/// Each picture once.
pub fn by_importance<'a>(contents: &'a Contents) -> Vec<Picture<'a>> {
    let Contents { results, rankings, scenes, boards, .. } = contents;
    let checks = |has_failed: bool| {
        let all = results.plugins.iter().flat_map(|plugin| &plugin.checks);
        all.filter(move |check| (check.verdict == Verdict::Fail) == has_failed).flat_map(of_check)
    };
    let references = |reference: Reference| {
        results.scenes.iter().zip(scenes).map(move |(record, scene)| {
            Picture::render(image_of(record, reference), Some(scene.focus))
        })
    };
    let headline =
        boards.iter().filter(|board| Some(board.standings.board.spp) == rankings.headline_spp);
    let first_screen = headline.map(|board| showcased(board, board.standings.board.rank_by));
    let switched = boards.iter().flat_map(|board| RankBy::ALL.map(|by| showcased(board, by)));
    let ranked = boards.iter().flat_map(|BoardContents { standings, focuses, .. }| {
        let entries = standings.board.entries.iter().chain(&standings.board.over_budget);
        focuses.iter().enumerate().map(move |(scene, focus)| {
            let images = entries.clone().filter_map(|entry| entry.scenes[scene].image.as_deref());
            images.map(|path| Picture::render(path, Some(*focus))).collect()
        })
    });
    let cells = scenes.iter().map(|scene| {
        let mut cells: Vec<_> = scene.cells.iter().flat_map(|cell| &cell.measured).collect();
        cells.sort_by(|a, b| a.accuracy.rmse.total_cmp(&b.accuracy.rmse));
        let focus = Some(scene.focus);
        let maps = cells.iter().flat_map(|cell| &cell.ray_map);
        (cells.iter().map(|cell| Picture::render(&cell.image, focus)))
            .chain(maps.map(|map| Picture::map(&map.image, focus)))
            .collect()
    });
    // A single file keeps the middle frames of the references, and the flicker maps.
    let in_motion = |is_reference: bool| {
        let stills =
            frames::stills(contents).filter(move |still| still.is_reference == is_reference);
        stills.map(|still| Picture::map(still.path, Some(still.focus)))
    };
    let shadows = contents.shadow_maps.iter().map(|shadows| {
        let (comparison, focus) = (shadows.comparison, Some(shadows.focus));
        let shown = [&comparison.rays].into_iter().chain(comparison.maps.iter().rev());
        shown.map(|render| Picture::render(&render.image, focus)).collect()
    });
    let all = (checks(true).chain(references(Reference::Ideal)).chain(checks(false)))
        .chain(in_turns(first_screen))
        .chain(in_turns(shadows))
        .chain(in_motion(true))
        .chain(references(Reference::Truth))
        .chain(in_turns(switched))
        .chain(in_turns(ranked.chain(cells)))
        .chain(in_motion(false))
        .chain(contents.ranked.into_iter().flat_map(of_ranking));
    let mut seen = BTreeSet::new();
    all.filter(|picture| seen.insert(picture.path)).collect()
}

/// The 8-bit pictures come first, since every view needs them.
fn of_ranking(ranking: &PictureRanking) -> Vec<Picture<'_>> {
    let focus = Some(crate::ranked::first_focus(ranking));
    let files = [&ranking.reference].into_iter().chain(ranking.cells.iter().map(|it| &it.picture));
    let floats = files.clone().flat_map(|file| &file.floats);
    let maps = ranking.cells.iter().flat_map(|cell| &cell.hdr_flip_map);
    (files.map(|file| Picture::render(&file.image, focus)))
        .chain(floats.map(|floats| Picture::floats(&floats.image, focus)))
        .chain(maps.map(|map| Picture::map(map, focus)))
        .collect()
}

fn image_of(scene: &SceneRecord, reference: Reference) -> &str {
    &scene.ideal.as_ref().filter(|_| reference == Reference::Ideal).unwrap_or(&scene.truth).image
}

fn of_check(check: &Check) -> impl Iterator<Item = Picture<'_>> {
    let renders = check.actual.iter().chain(&check.expected);
    (check.evidence.iter().map(|path| Picture::map(path, None)))
        .chain(renders.map(|files| Picture::render(&files.image, None)))
}

fn showcased<'a>(board: &'a BoardContents, rank_by: RankBy) -> Vec<Picture<'a>> {
    let Some(showcase) = &board.showcase else { return Vec::new() };
    let focus = Some(board.focuses[showcase.scene]);
    let panels = showcase.panels.get(&rank_by).into_iter().flatten();
    panels
        .map(|panel| Picture { is_showcased: true, ..Picture::render(panel.image, focus) })
        .collect()
}

/// The first of every list, then the second of every list, and so on.
fn in_turns<'a>(
    lists: impl Iterator<Item = Vec<Picture<'a>>>,
) -> impl Iterator<Item = Picture<'a>> {
    let mut all: Vec<_> = lists.flat_map(|list| list.into_iter().enumerate()).collect();
    all.sort_by_key(|(turn, _)| *turn);
    all.into_iter().map(|(_, picture)| picture)
}
