//! What every submission's image of one course case is held against.

use std::path::{Path, PathBuf};

use aalab_grade::course::{CourseCase, read_image};
use aalab_grade::{Case, Judge, Judgement, Likeness, Policy, Technique};
use aalab_store::Digest;
use anyhow::{Result, anyhow};
use image::RgbImage;

/// A case that can be graded.
pub struct Gradable {
    pub case: Case,
    /// The techniques that a right image is evidence of.
    pub shows: Vec<Technique>,
    pub scene_path: PathBuf,
    judge: Judge,
    /// Of the scene, the settings and the staff's image.
    pub hash: Digest,
}

pub struct CaseMatcher {
    pub matcher: Judge,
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
            let judge = Judge::new(scene, case, reference);
            Self { case, shows: judge.shows().to_owned(), scene_path, judge, hash }
        }))
    }

    pub fn prepare(self, policy: Policy) -> Result<CaseMatcher> {
        Ok(CaseMatcher { matcher: self.judge.with_policy(policy) })
    }
}

impl CaseMatcher {
    /// For an image that was handed in, and so may be a copy of the staff's.
    pub fn judge_file(&self, image: &RgbImage) -> Judgement {
        self.matcher.judge(image)
    }

    /// For an image that was made under the grader's eyes. The same seed gives the same noise.
    pub fn judge(&self, image: &RgbImage) -> Judgement {
        Judgement { likeness: Likeness::Own, ..self.matcher.judge(image) }
    }
}
