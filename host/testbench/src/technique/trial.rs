//! The trials of a plugin, and the verdict that they add up to.

use aalab_grade::matcher::hypotheses::usual_texturing;
use aalab_grade::model::{ModelScene, Pattern, Sampling, Texturing};
use aalab_grade::{Case, Cause, Finding, Judgement, Matcher, Policy, Technique, evidence};
use aalab_loader::PluginKind;
use aalab_plugin_api::{SamplerSettings, Wrap};
use aalab_render::methods::{Fault, PreparedTexture, Sampler};
use aalab_results::Verdict;
use image::RgbImage;
use serde::{Deserialize, Serialize};

use super::direct;
use super::expected::Expected;
use crate::PluginUnderTest;

/// How far, in pixels, a picture's edges may lie from the ideal picture's on average.
const MOST_DRIFT: f64 = 0.15;

/// One test of a plugin.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trial {
    pub name: String,
    pub shows: Vec<Technique>,
    pub judgement: Judgement,
    /// The plugin's render, as RGB bytes of the expected image's size.
    #[serde(with = "serde_bytes")]
    pub render: Option<Vec<u8>>,
}

impl Trial {
    /// Gives each failure of unknown cause the findings of a trial that could name one.
    pub fn share_findings(trials: &mut [Self]) {
        let is_unknown = |trial: &Self| {
            trial.judgement.findings.first().is_some_and(|first| first.causes[0] == Cause::Unknown)
        };
        let named =
            trials.iter().find(|one| !one.judgement.findings.is_empty() && !is_unknown(one));
        let Some(findings) = named.map(|trial| trial.judgement.findings.clone()) else { return };
        for trial in trials.iter_mut().filter(|trial| is_unknown(trial)) {
            trial.judgement.findings = findings.clone();
        }
    }

    /// A plugin fails if any trial does, and passes if the one against its expected image does.
    pub fn verdict_of(trials: &[Self]) -> Verdict {
        let verdicts = || trials.iter().map(|trial| trial.judgement.verdict);
        verdicts()
            .find(|verdict| *verdict == Verdict::Fail)
            .or(verdicts().next())
            .unwrap_or_default()
    }
}

/// Renders a case with this plugin in its place, and the model in the other.
pub fn render_case(
    plugin: PluginUnderTest,
    model: &ModelScene,
    case: &Case,
) -> Result<RgbImage, Fault> {
    if plugin.info.kind() == PluginKind::Sampler {
        let (width, height) = case.size();
        let settings =
            SamplerSettings { spp: case.sampling.count, width, height, seed: 0, frame: 0 };
        let sampler = plugin.sampler(settings)?;
        return model.with_textures(usual_texturing(case.filtering), |textures, needs| {
            model.render_with(&case.settings, sampler.as_method(), textures, needs)
        });
    }
    let filter = plugin.filter()?;
    let prepared = model.images.iter().map(|image| filter.prepare(image, [Wrap::Repeat; 2], None));
    let prepared = prepared.collect::<Result<Vec<_>, _>>()?;
    let textures: Vec<_> = prepared.iter().map(|texture| texture as &dyn PreparedTexture).collect();
    model.render_with(&case.settings, Sampler::Point(&case.sampling), &textures, filter.needs())
}

impl Expected {
    /// The tests of the plugin's own output as `technique`, with no renderer in between.
    pub fn direct_trials(
        &self,
        plugin: PluginUnderTest,
        technique: &str,
        policy: Policy,
    ) -> Vec<Trial> {
        let trial = |(name, result): direct::Tested| {
            let mut trial = self.trial(result.unwrap_or_else(Judgement::from));
            if self.kind == PluginKind::Sampler {
                let findings = trial.judgement.findings.iter_mut();
                findings.for_each(|finding| finding.blames = self.shows());
            }
            Trial { name: format!("{technique}_{name}"), ..trial }
        };
        direct::tests(plugin, technique, policy).into_iter().map(trial).collect()
    }

    /// A trial by this image's name, with no render.
    pub fn trial(&self, judgement: Judgement) -> Trial {
        Trial { name: self.name.to_owned(), shows: self.shows(), judgement, render: None }
    }

    /// Holds a plugin's render of [`Self::set_up`] to the expected image, `stored`.
    pub fn judge(&self, image: RgbImage, stored: &RgbImage, policy: Policy) -> Trial {
        let (model, case) = self.set_up();
        let judgement = match self.error_limit {
            Some(limit) => self.against_ideal(&model, &case, &image, stored, limit),
            None => against_model(&model, &case, &image, stored, policy),
        };
        Trial { render: Some(image.into_raw()), ..self.trial(judgement) }
    }

    /// Judges a technique that leaves its author freedom: it must help, and must not move the picture.
    fn against_ideal(
        &self,
        model: &ModelScene,
        case: &Case,
        image: &RgbImage,
        ideal: &RgbImage,
        limit: f64,
    ) -> Judgement {
        let error = |ideal: &RgbImage, image: &RgbImage| {
            aalab_metrics::pixel_errors(ideal, image).expect("equal sizes").rmse
        };
        let aliased =
            error(ideal, &model.render(&case.settings, Sampling::CENTRE, Texturing::NEAREST));
        let mut share = error(ideal, image) / aliased;
        if self.kind == PluginKind::Filter && share > limit {
            // A filter may drop the half-texel offset, which moves the picture.
            let [_, moved] = Texturing::BILINEAR.with_either_offset();
            let moved =
                model.render(&case.settings, Sampling::new(Pattern::Stratified, 256), moved);
            share = share.min(error(&moved, image) / aliased);
        }
        let measured = format!(
            "its error is {:.0}% of that with no antialiasing, and may be {:.0}%",
            100.0 * share,
            100.0 * limit
        );
        let [right, down] = drift(image, ideal);
        let finding = match self.kind {
            PluginKind::Sampler if right.hypot(down) > MOST_DRIFT => Finding::new(
                Cause::Shift,
                format!("the picture lies {right:+.2} pixels to the right and {down:+.2} down"),
            ),
            _ if share <= limit => return Judgement::pass(measured),
            PluginKind::Sampler if share > 0.95 => Finding::new(Cause::NoAntialiasing, measured),
            PluginKind::Sampler => Finding::new(Cause::WrongSampler, measured),
            _ => Finding::new(Cause::WrongFilter, measured),
        };
        let pixels: Vec<_> =
            image.enumerate_pixels().map(|(x, y, _)| [x as u16, y as u16]).collect();
        Judgement {
            evidence: Some(evidence::picture(image, ideal, &pixels, &vec![0; pixels.len()])),
            ..Judgement::fail(finding)
        }
    }
}

fn against_model(
    model: &ModelScene,
    case: &Case,
    image: &RgbImage,
    stored: &RgbImage,
    policy: Policy,
) -> Judgement {
    let common = Matcher::prepare_common(model, case, policy);
    if !common.passes(stored) {
        let message = "the expected image is not what the renderer now makes of its scene; if that is meant, run `cargo xtask bless --only expected`";
        return Judgement::fail(Finding::new(Cause::StaleReference, message));
    }
    if common.is_beyond_doubt(image) {
        return common.judge(image, stored);
    }
    Matcher::prepare(model, case, policy).judge(image, stored)
}

/// How far `image` lies from `ideal` along each axis, by least squares on the ideal's gradient
/// (Lucas and Kanade 1981, with the axes taken apart).
fn drift(image: &RgbImage, ideal: &RgbImage) -> [f64; 2] {
    let value =
        |image: &RgbImage, x: u32, y: u32| image[(x, y)].0.map(f64::from).iter().sum::<f64>();
    [(1, 0), (0, 1)].map(|(across, down)| {
        let (mut product, mut square) = (0.0, f64::MIN_POSITIVE);
        for (x, y) in
            (1..ideal.height() - 1).flat_map(|y| (1..ideal.width() - 1).map(move |x| (x, y)))
        {
            let slope =
                0.5 * (value(ideal, x + across, y + down) - value(ideal, x - across, y - down));
            product += slope * (value(ideal, x, y) - value(image, x, y));
            square += slope * slope;
        }
        product / square
    })
}
