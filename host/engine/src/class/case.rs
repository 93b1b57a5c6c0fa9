//! What every submission's image of one course case is held against.

use std::path::{Path, PathBuf};

use aalab_grade::course::{CourseCase, read_image};
use aalab_grade::{Case, Judgement, Matcher, ModelScene, Policy, Technique};
use aalab_scene::Scene;
use aalab_store::{Cache, Digest};
use anyhow::{Result, anyhow};
use image::RgbImage;

use crate::host;

const MATCHERS: &str = "matchers";

/// A case that can be graded. Its comparison renders are not yet made.
pub struct Gradable {
    pub case: Case,
    /// The techniques that a right image is evidence of.
    pub shows: Vec<Technique>,
    pub scene_path: PathBuf,
    scene: Scene,
    reference: RgbImage,
    /// Of the scene, the settings and the staff's image.
    pub hash: Digest,
}

pub struct CaseMatcher {
    pub matcher: Matcher,
    reference: RgbImage,
}

impl Gradable {
    /// The outer error is a fault in the course's files; the inner one says why a sound case goes
    /// ungraded.
    pub fn open(course: &Path, listed: &CourseCase) -> Result<Result<Self, String>> {
        let Some(reference) = &listed.reference else {
            return Ok(Err("the course has no image for this config".to_owned()));
        };
        let path = course.join(reference);
        let reference = read_image(&path, listed.config.size)
            .map_err(|finding| anyhow!("{}: {}", path.display(), finding.message))?;
        let scene = listed.load_scene(course)?;
        let scene_path = listed.scene_path(course)?;
        Ok(Case::from_config(&listed.config, &scene, reference.dimensions()).map(|case| {
            let hash = Digest::of(&(scene.content_hash, case, Digest::of_bytes(&reference)));
            Self { case, shows: case.shows(), scene_path, scene, reference, hash }
        }))
    }

    /// Makes the comparison renders, unless the cache has them.
    pub fn prepare(self, policy: Policy) -> Result<CaseMatcher> {
        let Self { case, scene, reference, hash, .. } = self;
        let key = Digest::of(&(host::digest()?, hash, policy));
        let matcher = Cache::shared()?.get_or(MATCHERS, key, || {
            Ok(Matcher::prepare(&ModelScene::new(&scene)?, &case, policy).admit(&reference))
        })?;
        Ok(CaseMatcher { matcher, reference })
    }
}

impl CaseMatcher {
    pub fn judge(&self, image: &RgbImage) -> Judgement {
        self.matcher.judge(image, &self.reference)
    }
}
