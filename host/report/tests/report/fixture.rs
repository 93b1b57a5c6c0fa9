use aalab_results::{
    Accuracy, Cell, CellKey, Measured, Results, SceneRecord, Scores, Status, Verdict,
};

/// A finished cell at 4 spp that traced 4 rays a pixel in 10 ms, with no noise.
pub fn cell(scene: &str, sampler: &str, filter: &str, error: f64) -> Cell {
    let accuracy = Accuracy { rmse: error, ..Accuracy::default() };
    let measured = Measured {
        real_spp: 4,
        rays_per_pixel: 4.0,
        render_s: 0.01,
        scores: Scores { rmse: error, ..Scores::default() },
        minified: Some(accuracy.clone()),
        accuracy,
        ..Measured::default()
    };
    Cell {
        key: CellKey {
            scene: scene.to_owned(),
            sampler: sampler.to_owned(),
            filter: filter.to_owned(),
            post: None,
            spp: 4,
        },
        verdict: Verdict::Pass,
        measured: Some(measured),
        ..Cell::default()
    }
}

pub trait Edit: Sized {
    fn with(self, edit: impl FnOnce(&mut Measured)) -> Self;
    fn spending(self, spp: u32, rays: f64) -> Self;
    fn ended(self, status: Status) -> Self;
}

impl Edit for Cell {
    fn with(mut self, edit: impl FnOnce(&mut Measured)) -> Self {
        edit(self.measured.as_mut().unwrap());
        self
    }

    fn spending(self, spp: u32, rays: f64) -> Self {
        Self { key: CellKey { spp, ..self.key }, ..self }.with(|cell| {
            (cell.real_spp, cell.rays_per_pixel, cell.render_s) = (spp, rays, rays / 400.0);
            cell.own_weights = rays != f64::from(spp);
        })
    }

    fn ended(self, status: Status) -> Self {
        Self { status, measured: None, reason: Some("it stopped".to_owned()), ..self }
    }
}

/// A run in which every scene is textured, half minified, and has a noiseless truth.
pub fn run(cells: impl IntoIterator<Item = Cell>) -> Results {
    let mut results = Results { cells: cells.into_iter().collect(), ..Results::default() };
    results.run.spp = vec![4];
    for cell in &results.cells {
        if results.scenes.iter().all(|scene| scene.name != cell.key.scene) {
            let name = cell.key.scene.clone();
            results.scenes.push(SceneRecord {
                name,
                textured: true,
                minified_share: 0.5,
                truth_spp: aalab_results::CONVERGED_SPP,
                ..Default::default()
            });
        }
    }
    results
}

#[track_caller]
pub fn assert_close(found: f64, expected: f64) {
    assert!((found / expected - 1.0).abs() < 1e-9, "{found} is not {expected}");
}
