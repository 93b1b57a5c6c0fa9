//! The flags that choose how the lamps' shadows are found.

use aalab_engine::ShadowMapOverrides;
use aalab_scene::limits;
use anyhow::{Result, bail};

/// Past this, in texels or as a bias, a shadow is no longer where its caster is.
const MOST_SPREAD: f32 = 8.0;

#[derive(Clone, Debug, Default, clap::Args)]
pub struct ShadowFlags {
    /// How the lamps' shadows are found. References always trace rays [default: rays]
    #[arg(long, value_enum, ignore_case = true, conflicts_with = "no_shadows")]
    shadows: Option<Method>,
    /// Texels across a shadow map [default: 1024, or 2048 in a scene with cut-outs]
    #[arg(long, value_name = "N", value_parser = parse_resolution)]
    shadow_resolution: Option<u32>,
    /// Against acne: 1 keeps a plane from shadowing itself, and more loosens shadows [default: 1]
    #[arg(long, value_name = "B", value_parser = parse_spread)]
    #[arg(allow_negative_numbers = true)]
    shadow_bias: Option<f32>,
    /// The radius, in texels, over which the sampler spreads the reads of a shadow map [default: 0.5]
    #[arg(long, value_name = "R", value_parser = parse_spread)]
    #[arg(allow_negative_numbers = true)]
    shadow_jitter: Option<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
enum Method {
    Rays,
    Map,
}

fn parse_resolution(text: &str) -> Result<u32, String> {
    let (least, most) = limits::SHADOW_RESOLUTIONS.into_inner();
    let side = text.trim().parse().ok().filter(|side| (least..=most).contains(side));
    side.ok_or_else(|| format!("expected one whole number from {least} to the limit of {most}"))
}

fn parse_spread(text: &str) -> Result<f32, String> {
    let spread = text.trim().parse().ok().filter(|spread| (0.0..=MOST_SPREAD).contains(spread));
    spread.ok_or_else(|| format!("expected one number from 0 to {MOST_SPREAD}, as in 0.5"))
}

impl ShadowFlags {
    pub fn mapping(&self) -> Result<Option<ShadowMapOverrides>> {
        if self.shadows != Some(Method::Map) {
            if let Some((flag, _)) = self.values()[1..].iter().find(|(_, value)| value.is_some()) {
                bail!("{flag} needs --shadows map");
            }
            return Ok(None);
        }
        Ok(Some(ShadowMapOverrides {
            resolution: self.shadow_resolution,
            bias: self.shadow_bias,
            jitter: self.shadow_jitter,
        }))
    }

    /// Each flag, with its value if it was given.
    pub fn values(&self) -> [(&'static str, Option<String>); 4] {
        [
            ("--shadows", self.shadows.and_then(super::value_name)),
            ("--shadow-resolution", self.shadow_resolution.map(|side| side.to_string())),
            ("--shadow-bias", self.shadow_bias.map(|bias| bias.to_string())),
            ("--shadow-jitter", self.shadow_jitter.map(|jitter| jitter.to_string())),
        ]
    }
}
