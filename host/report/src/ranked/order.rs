//! The ranks of pictures, and how their errors fall with cost.

use std::collections::BTreeMap;

use aalab_results::{Fit, PictureCost, PictureMeasure, PictureRanking, RankedCell, fitted_slope};
use anyhow::{Result, ensure};

/// Orders the cells, and works out all that follows from their scores and costs.
pub fn settle(ranking: &mut PictureRanking, rank_by: Option<PictureMeasure>) -> Result<()> {
    let measures = ranking.measures();
    let rank_by = rank_by.unwrap_or(measures[0]);
    ensure!(
        measures.contains(&rank_by),
        "cannot rank by {}, since not every picture was compared as floats of one kind; these can \
         be ranked by {}",
        rank_by.label(),
        measures.iter().map(|measure| measure.label()).collect::<Vec<_>>().join(", ")
    );
    ranking.run.rank_by = rank_by;
    let loss = |cell: &RankedCell| cell.comparison.loss(rank_by).unwrap_or(f64::INFINITY);
    ranking
        .cells
        .sort_by(|a, b| a.is_reference.cmp(&b.is_reference).then(loss(a).total_cmp(&loss(b))));
    let losses: Vec<f64> = ranking.entrants().map(loss).collect();
    for cell in &mut ranking.cells {
        let better = losses.partition_point(|other| *other < loss(cell));
        cell.rank = (!cell.is_reference).then_some(better as u32 + 1);
        let seconds = cell.seconds.filter(|_| measures.contains(&PictureMeasure::Rmse));
        let product = seconds.map(|seconds| seconds * cell.comparison.scores.rmse.powi(2));
        cell.efficiency = product.map(f64::recip).filter(|efficiency| efficiency.is_finite());
    }
    ranking.convergence = fits(ranking);
    Ok(())
}

fn fits(ranking: &PictureRanking) -> Vec<Fit> {
    // Pictures of one series and count, as from several seeds, make one point.
    let mut series = BTreeMap::<&str, BTreeMap<_, Vec<&RankedCell>>>::new();
    for (index, cell) in ranking.entrants().enumerate() {
        let Some(name) = &cell.series else { continue };
        series
            .entry(name)
            .or_default()
            .entry(cell.picture.spp.ok_or(index))
            .or_default()
            .push(cell);
    }
    let mut fits = Vec::new();
    for (name, groups) in series {
        for against in [PictureCost::Spp, PictureCost::Seconds] {
            for &measure in ranking.measures() {
                let mut points: Vec<[f64; 2]> =
                    groups.values().filter_map(|cells| point(cells, measure, against)).collect();
                points.sort_by(|a, b| a[0].total_cmp(&b[0]));
                let (series, slope) = (name.to_owned(), fitted_slope(&points));
                fits.extend((!points.is_empty()).then_some(Fit {
                    series,
                    measure,
                    against,
                    points,
                    slope,
                }));
            }
        }
    }
    fits
}

/// The mean cost and error. That of RMSE is the root of the mean square.
fn point(cells: &[&RankedCell], measure: PictureMeasure, against: PictureCost) -> Option<[f64; 2]> {
    let power = if measure == PictureMeasure::Rmse { 2.0 } else { 1.0 };
    let own = |cell: &&RankedCell| {
        let cost = match against {
            PictureCost::Spp => cell.picture.spp?.into(),
            PictureCost::Seconds => cell.seconds?,
        };
        Some([cost, cell.comparison.loss(measure)?.powf(power)])
    };
    let all: Vec<[f64; 2]> = cells.iter().filter_map(own).collect();
    let mean = |axis: usize| all.iter().map(|point| point[axis]).sum::<f64>() / all.len() as f64;
    (!all.is_empty()).then(|| [mean(0), mean(1).powf(power.recip())])
}
