//! The pictures of a run's sequences that matter most to a reader.

use std::collections::BTreeSet;

use aalab_results::{BoardId, MeasuredSequence, Motion};

use crate::contents::Contents;
use crate::focus::Focus;

/// A picture that the Motion view can show without playing, and that is on no board.
pub struct Still<'a> {
    pub path: &'a str,
    pub focus: Focus,
    /// A reference's middle frame. The others are flicker maps.
    pub is_reference: bool,
}

pub fn stills<'a>(contents: &'a Contents) -> impl Iterator<Item = Still<'a>> {
    let Contents { results, boards, .. } = contents;
    let board = boards.iter().rfind(|board| board.standings.board.id == BoardId::Motion);
    let focus = move |scene: &str| {
        let on_board = board.and_then(|board| {
            let place = board.standings.board.scenes.iter().position(|name| name == scene)?;
            Some(board.focuses[place])
        });
        on_board.unwrap_or([results.run.width / 2, results.run.height / 2])
    };
    let references = results.motion.iter().flat_map(Motion::middle_references);
    let maps = results.sequences().iter().filter_map(|sequence| {
        Some((&*sequence.key.scene, &*sequence.measured.as_ref()?.flicker_map))
    });
    let all = references.map(|own| (own, true)).chain(maps.map(|own| (own, false)));
    all.map(move |((scene, path), is_reference)| Still { path, focus: focus(scene), is_reference })
}

/// Every frame once: the references, what the player opens on, and then the rest, best first.
pub fn by_importance<'a>(contents: &'a Contents) -> Vec<&'a str> {
    let Some(motion) = &contents.results.motion else { return Vec::new() };
    let mut ranked = Vec::new();
    for scene in &motion.scenes {
        let own = motion.sequences.iter().filter(|sequence| sequence.key.scene == scene.name);
        let mut own: Vec<_> = own.flat_map(|sequence| &sequence.measured).collect();
        let figures = |own: &MeasuredSequence| own.reading.on_scene.figures;
        let visible = |own| figures(own).visible_error.unwrap_or_default();
        let flicker = |own| figures(own).in_motion.unwrap_or_default().flicker;
        own.sort_by(|a, b| visible(a).total_cmp(&visible(b)));
        let worst = own.iter().copied().max_by(|a, b| flicker(a).total_cmp(&flicker(b)));
        ranked.extend(worst.into_iter().chain(own).enumerate());
    }
    ranked.sort_by_key(|(place, _)| *place);
    let references = motion.scenes.iter().flat_map(|scene| &scene.images);
    let all = references.chain(ranked.into_iter().flat_map(|(_, own)| &own.images));
    let mut seen = BTreeSet::new();
    all.map(String::as_str).filter(|path| seen.insert(*path)).collect()
}
