//! `--baseline`: what has become worse since an earlier run.

mod sequences;

use std::collections::HashMap;
use std::path::Path;

use aalab_results::{Accuracy, Cell, Measured, Results, Run, Verdict};
use anyhow::{Result, ensure};

use super::plan::Plan;
use super::publish;
use crate::own_input;

/// Error may grow by this share, which allows for another machine's rounding.
const TOLERANCE: f64 = 0.01;
/// And by a fortieth of a level, which matters where it was next to nothing.
const FLOOR: f64 = 1e-4;
/// And by this many standard errors, so that other random numbers are no regression. Among
/// 3,000 cells of unchanged quality, one passes it by chance once in a thousand runs.
const STANDARD_ERRORS: f64 = 5.0;

pub struct Baseline(Results);

impl Baseline {
    /// Reads it, and refuses one that could not be compared with this run or that lies in its way.
    pub fn load(
        path: &Path,
        out: &Path,
        run: &Run,
        plan: &Plan,
        frames: Option<u32>,
    ) -> Result<Self> {
        let (earlier, shown) = (publish::read(path)?, path.display());
        // A failing run would become the baseline, and the next one would pass.
        let file = if path.is_dir() { path.join(publish::RESULTS) } else { path.to_owned() };
        let remedy = "copy the baseline to another name, or choose another --out";
        own_input::refuse(&file, &out.join(publish::RESULTS), remedy)?;
        let conditions = |run: &Run| {
            let Run { width, height, pixel_kernel, footprints, footprint_rule, .. } = run;
            format!(
                "--size {width}x{height} --pixel-kernel {pixel_kernel} --footprints {footprints} \
                 and footprints of {footprint_rule} pixels"
            )
        };
        let (then, now) = (conditions(&earlier.run), conditions(run));
        ensure!(then == now, "the baseline {shown} has {then}, and this run has {now}");
        // A draft's noise would excuse any regression.
        ensure!(
            earlier.scenes.iter().all(|scene| scene.truth_spp >= crate::truth::LEAST_SPP),
            "the baseline {shown} is a draft; make one without --draft"
        );
        for scene in &plan.scenes {
            ensure!(
                earlier.scene(&scene.name).is_none_or(|then| then.hash == scene.hash.to_string()),
                "the scene {} or its settings have changed since the baseline {shown}; make a new baseline",
                scene.name
            );
        }
        sequences::check(earlier.motion.as_ref(), path, plan, frames)?;
        let is_planned = |Cell { key, .. }: &Cell| {
            let has = |(kind, name)| plan.plugins().any(|own| own.kind == kind && own.name == name);
            plan.scenes.iter().any(|scene| scene.name == key.scene)
                && key.plugins().all(has)
                && plan.spp.contains(&key.spp)
        };
        let shared = earlier.cells.iter().filter(|cell| is_planned(cell)).count();
        ensure!(shared > 0, "the baseline {shown} has no cell in common with this run");
        ensure!(
            earlier.cells.iter().any(|cell| is_planned(cell) && cell.measured.is_some()),
            "none of this run's cells has a picture in the baseline {shown}, so nothing could be worse; make a new baseline"
        );
        if shared < earlier.cells.len() {
            log::warn!("this run has {shared} of the baseline's {} cells", earlier.cells.len());
        }
        Ok(Self(earlier))
    }

    /// One sentence for each cell or sequence that is worse, in sorted order.
    pub fn regressions(&self, results: &Results) -> Vec<String> {
        let earlier: HashMap<_, _> = self.0.cells.iter().map(|cell| (&cell.key, cell)).collect();
        let is_checked =
            |cell: &&Cell| earlier.get(&cell.key).is_some_and(|then| then.measured.is_some());
        let (checked, all) = (results.cells.iter().filter(is_checked).count(), results.cells.len());
        if checked < all {
            log::warn!("the baseline checks only {checked} of this run's {all} cells");
        }
        let sentence = |cell: &Cell| {
            Some(format!("{}: {}", cell.key, worsening(earlier.get(&cell.key)?, cell)?))
        };
        let mut sentences: Vec<_> = results.cells.iter().filter_map(sentence).collect();
        sentences.extend(sequences::regressions(self.0.motion.as_ref(), results.motion.as_ref()));
        sentences.sort();
        sentences
    }
}

/// How much the mean squared error may change by chance. Where seeds agree, nothing is random.
fn noise_of(accuracy: &Accuracy) -> f64 {
    match &accuracy.seed_rmse[..] {
        [first, rest @ ..] if rest.iter().all(|rmse| rmse == first) => 0.0,
        _ => accuracy.mse_standard_error,
    }
}

fn worsening(before: &Cell, after: &Cell) -> Option<String> {
    let then = before.measured.as_ref()?;
    let Some(now) = &after.measured else {
        return Some(format!("the status went from ok to {}", after.status.as_str()));
    };
    let rise = |what: &str, then: &Accuracy, now: &Accuracy| {
        let noise = STANDARD_ERRORS * noise_of(then).hypot(noise_of(now));
        (now.rmse > then.rmse * (1.0 + TOLERANCE) + FLOOR
            && now.rmse.powi(2) - then.rmse.powi(2) > noise)
            .then(|| format!("{what} rose from {:.5} to {:.5}", then.rmse, now.rmse))
    };
    let of_bytes = |cell: &Measured| Accuracy {
        rmse: cell.scores.rmse,
        mse_standard_error: now.accuracy.mse_standard_error,
        ..Accuracy::default()
    };
    let verdict = || {
        (before.verdict == Verdict::Pass && after.verdict == Verdict::Fail)
            .then(|| "the verdict went from pass to fail".to_owned())
    };
    // The PNG is of the first seed alone, so its noise is known only where there is no other.
    let compares_bytes = then.accuracy.seed_rmse.is_empty() && now.accuracy.seed_rmse.is_empty();
    rise("RMSE", &then.accuracy, &now.accuracy)
        .or_else(|| {
            rise("RMSE on minified pixels", then.minified.as_ref()?, now.minified.as_ref()?)
        })
        .or_else(|| {
            rise("the PNG's RMSE", &of_bytes(then), &of_bytes(now)).filter(|_| compares_bytes)
        })
        .or_else(verdict)
}
