//! What `--frames` renders where the user gave no list: what games use, on scenes that shimmer.

use aalab_results::Method;

use crate::matrix::spec::{MotionSpec, RunSpec};

/// A floor that recedes, thin edges, and an object that moves over texture.
const SCENES: [&str; 3] = ["checker-floor", "fence", "gravel-and-print"];

/// At one sample a pixel this is no antialiasing at all.
const CENTRED: &str = "grid";

/// Supersampling on an ordered grid, a rotated one and a scrambled one, and multisampling.
const SAMPLERS: [&str; 4] = [CENTRED, "rotated-grid", "sobol", "msaa"];

pub const POSTS: [&str; 2] = ["fxaa", "smaa"];

/// The partner of every method that is not a filter, if the run has it.
const USUAL_FILTER: &str = "anisotropic";

/// It leaves its noise for a temporal method to average, so it is tried with each.
const NOISY_FILTER: &str = "stochastic";

impl RunSpec {
    /// This run with sequences. Every frame needs a reference, so a list that was left out stands
    /// for fewer scenes or samplers than it does in a still run.
    pub fn in_motion(mut self, frames: u32, temporals: Vec<String>) -> Self {
        if self.scenes.is_empty() {
            self.scenes = SCENES.map(Into::into).into();
            log::info!("With --frames, the scenes are {}; name any others", SCENES.join(", "));
        }
        let is_lineup = self.samplers.is_empty();
        if is_lineup {
            self.samplers = SAMPLERS.map(Into::into).into();
            log::info!(
                "With --frames, the samplers are {}, and only the usual combinations move; \
                 with --sampler, every combination does",
                SAMPLERS.join(", ")
            );
        }
        Self { motion: Some(MotionSpec { frames, temporals, is_lineup }), ..self }
    }
}

/// The names of a run's plugins, by kind.
pub struct Names<'a> {
    pub samplers: Vec<&'a str>,
    pub filters: Vec<&'a str>,
    pub posts: Vec<&'a str>,
    pub temporals: Vec<&'a str>,
}

impl Names<'_> {
    /// Each filter, post-process and temporal method on one centred ray, and each sampler at each count.
    pub fn lineup(&self, counts: &[u32]) -> Vec<(Method, u32)> {
        let usual =
            if self.filters.contains(&USUAL_FILTER) { USUAL_FILTER } else { self.filters[0] };
        let centred = |filter, post, temporal| (method(CENTRED, filter, post, temporal), 1);
        let mut all: Vec<_> = self.filters.iter().map(|own| centred(own, None, None)).collect();
        all.extend(self.posts.iter().map(|post| centred(usual, Some(post), None)));
        for filter in self.filters.iter().filter(|own| [usual, NOISY_FILTER].contains(own)) {
            all.extend(self.temporals.iter().map(|own| centred(filter, None, Some(own))));
        }
        for sampler in &self.samplers {
            all.extend(counts.iter().map(|spp| (method(sampler, usual, None, None), *spp)));
        }
        all
    }

    /// Every sampler with every filter, alone and with each post-process and temporal method.
    pub fn combinations(&self, counts: &[u32]) -> Vec<(Method, u32)> {
        let [posts, temporals] = [&self.posts, &self.temporals]
            .map(|names| std::iter::once(None).chain(names.iter().copied().map(Some)));
        let mut all = Vec::new();
        for filter in &self.filters {
            for sampler in &self.samplers {
                for post in posts.clone() {
                    for temporal in temporals.clone() {
                        let method = method(sampler, filter, post, temporal);
                        all.extend(counts.iter().map(|spp| (method.clone(), *spp)));
                    }
                }
            }
        }
        all
    }
}

fn method(sampler: &str, filter: &str, post: Option<&str>, temporal: Option<&str>) -> Method {
    Method {
        sampler: Some(sampler.into()),
        filter: Some(filter.into()),
        post: post.map(Into::into),
        temporal: temporal.map(Into::into),
        kernel: None,
    }
}
