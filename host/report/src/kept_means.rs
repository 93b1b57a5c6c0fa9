//! What a summary says of the cut-outs and highlights that filters keep.

use aalab_results::{KeptMean, KeptMeans};

/// One sentence for each scene and each of the two, with the filters nearest to the truth and furthest.
pub fn sentences(all: &[KeptMeans]) -> Vec<String> {
    let of_scene = |kept: &[KeptMeans]| {
        [
            sentence(kept, "coverage of cut-outs", |kept| kept.coverage),
            sentence(kept, "highlights", |kept| kept.highlight),
        ]
    };
    all.chunk_by(|a, b| a.scene == b.scene).flat_map(of_scene).flatten().collect()
}

fn sentence(
    all: &[KeptMeans],
    what: &str,
    part: fn(&KeptMeans) -> Option<KeptMean>,
) -> Option<String> {
    let percent = |kept| part(kept).map(|KeptMean { mean, truth }| 100.0 * mean / truth);
    let mut filters: Vec<_> = all.iter().filter_map(|kept| Some((kept, percent(kept)?))).collect();
    filters.sort_by(|a, b| (a.1 - 100.0).abs().total_cmp(&(b.1 - 100.0).abs()));
    let ((KeptMeans { scene, filter, .. }, nearest), others) = filters.split_first()?;
    let furthest = others.last().map(|(kept, percent)| {
        format!(", which is closest; {} is furthest, with {percent:.1}%", kept.filter)
    });
    let furthest = furthest.unwrap_or_default();
    Some(format!("On {scene}, {filter} gives {nearest:.1}% of the true {what}{furthest}."))
}
