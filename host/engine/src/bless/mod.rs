//! The only writer of `references/`.

mod truth;

use aalab_store::write_file;
use aalab_testbench::technique::expected;
use aalab_worker::Pool;
use anyhow::{Result, ensure};
pub(crate) use truth::{Audit, Bless};

use crate::loaded_scene::{SceneFacts, SceneSource};
use crate::truth::store::{Kind, Store};
use crate::{bundle, failure, matrix, picture_file, scene_list};

/// Which references to make anew.
pub struct BlessSpec {
    /// Limits the work to the truth of these bundled scenes.
    pub scenes: Vec<String>,
    pub truth: bool,
    pub expected: bool,
    /// Spares the references that are up to date.
    pub stale: bool,
    /// Writes nothing.
    pub check: bool,
    pub pool: Pool,
}

/// Returns how many references it leaves stale.
pub fn run(spec: &BlessSpec) -> Result<usize> {
    ensure!(bundle::checkout().is_some() || spec.check, "blessing works only in a checkout");
    let truths = if spec.truth {
        bless_truth(spec, Kind::Truth)? + bless_truth(spec, Kind::Ideal)?
    } else {
        0
    };
    let images = if spec.expected && spec.scenes.is_empty() { bless_expected(spec)? } else { 0 };
    Ok(truths + images)
}

/// Returns how many expected images it leaves stale.
fn bless_expected(spec: &BlessSpec) -> Result<usize> {
    let (references, mut stale) = (bundle::references()?, 0);
    for expected in expected::distinct() {
        let (image, record) = expected.make();
        let path = references.join(expected::FOLDER).join(expected.name);
        let is_current =
            expected.load(&references).is_ok_and(|stored| expected::agree(&stored, &image))
                && aalab_scene::read_text(&path.with_extension("json"))
                    .is_ok_and(|stored| stored.lines().eq(record.lines()));
        if spec.check && !is_current {
            log::info!("{}: stale: it is missing, or not what the model renders", expected.name);
            stale += 1;
        } else if !(spec.check || spec.stale && is_current) {
            write_file(&path.with_extension("png"), &picture_file::png(&image))?;
            write_file(&path.with_extension("json"), record.as_bytes())?;
            log::info!("{}: expected image written", expected.name);
        }
    }
    Ok(stale)
}

/// Returns how many stored pictures of this kind it leaves stale.
fn bless_truth(spec: &BlessSpec, kind: Kind) -> Result<usize> {
    let (store, mut scenes) = (Store::open(kind)?, scene_list::bundled()?);
    for name in &spec.scenes {
        ensure!(scenes.contains_key(name), "there is no bundled scene {name}");
    }
    let mut stale = 0;
    for image in store.images().filter(|_| spec.scenes.is_empty()) {
        if scenes.contains_key(&*image.file_stem().unwrap_or_default().to_string_lossy()) {
            continue;
        }
        log::info!("{}: its scene is gone", image.display());
        if spec.check {
            stale += 1;
        } else {
            std::fs::remove_file(image)?;
            std::fs::remove_file(image.with_extension("json"))?;
        }
    }
    scenes.retain(|name, _| spec.scenes.is_empty() || spec.scenes.contains(name));
    let mut worker = spec.pool.worker();
    for (name, path) in scenes {
        let source = SceneSource::new(path);
        let facts = SceneFacts::of(&source.load()?);
        let settings = crate::truth::settings_of(facts.settings(matrix::DEFAULT_SIZE));
        if kind == Kind::Ideal && settings.integrator.traces_paths() {
            continue;
        }
        let subject = format!("{}/{name}", kind.name());
        if spec.stale || spec.check {
            let cause = match store.find(facts.hash, &settings) {
                None => Some("nothing stored is of this scene as it now is".to_owned()),
                Some((image, record)) => {
                    let audit = Audit { kind, source: source.clone(), image, record };
                    failure::without_plugins(&mut worker, &audit, "the renderer")
                        .unwrap_or_else(|error| Some(format!("{error:#}")))
                }
            };
            let Some(cause) = cause else { continue };
            log::info!("{subject}: stale: {cause}");
            if spec.check {
                stale += 1;
                continue;
            }
        }
        let (record, image) = failure::without_plugins(
            &mut worker,
            &Bless { kind, source, settings },
            "the renderer",
        )?;
        store.write(&name, &record, &image)?;
        log::info!(
            "{subject}: {} spp, noise {:.6}, {} kB",
            record.spp,
            record.noise,
            image.len() / 1000
        );
    }
    Ok(stale)
}
