//! The flags that say how a scene is read and rendered, which `render` and `run` share.

use aalab_engine::Overrides;
use aalab_render::{Footprints, Lights};
use aalab_scene::{Integrator, limits};

use super::shadows::ShadowFlags;
use super::{choices, value_name};

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Rendering")]
pub struct SceneFlags {
    /// The kernel that weighs samples into pixels [default: box, the mean of a pixel's own samples]
    #[arg(long, value_name = "P")]
    pub pixel_kernel: Option<String>,
    /// How light is carried [default: what the scene says; else direct for a model, and whitted]
    #[arg(long, value_enum, ignore_case = true)]
    integrator: Option<IntegratorFlag>,
    /// Bounces after the eye ray [default: what the scene says, or 4; 16 in a scene for light-2d]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=i64::from(limits::DEPTH)))]
    depth: Option<u32>,
    /// Cast no shadows
    #[arg(long)]
    no_shadows: bool,
    #[command(flatten)]
    shadow_flags: ShadowFlags,
    /// Read no textures; surfaces keep their diffuse colour
    #[arg(long)]
    no_textures: bool,
    /// Which lights shine
    #[arg(long, value_enum, ignore_case = true)]
    lights: Option<LightsFlag>,
    /// How a sample's extent on a texture is found [default: differentials]
    #[arg(long, value_enum, ignore_case = true)]
    footprints: Option<FootprintsFlag>,
    /// Scale footprints by 2^B: below 0 is sharper and shimmers more [default: 0]
    #[arg(long, value_name = "B", value_parser = parse_mip_bias, allow_hyphen_values = true)]
    mip_bias: Option<f32>,
    /// Give each sample a whole pixel's footprint, in place of one that shrinks with the count
    #[arg(long)]
    pixel_footprints: bool,
    /// Use the camera's aperture and focal length, as the path tracer's scenes do anyway
    #[arg(long)]
    depth_of_field: bool,
    /// The same seed gives the same picture [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Leave out what a scene has that aalab does not know, in place of refusing the scene
    #[arg(long)]
    ignore_unknown: bool,
}

choices!(IntegratorFlag for Integrator {
    Whitted,
    Direct,
    Path,
    #[value(name = "light-2d")]
    Light2d,
});
choices!(LightsFlag for Lights { All, Directional, });
choices!(FootprintsFlag for Footprints { Differentials, Cones, });

fn parse_mip_bias(text: &str) -> Result<f32, String> {
    let bias = text.trim().parse().ok().filter(|bias: &f32| bias.abs() <= 16.0);
    bias.ok_or_else(|| "expected a number of mip levels from -16 to 16, as in -0.5".into())
}

impl SceneFlags {
    pub fn overrides(&self) -> anyhow::Result<Overrides> {
        Ok(Overrides {
            pixel_kernel: self.pixel_kernel.clone(),
            integrator: self.integrator.map(Into::into),
            depth: self.depth,
            no_shadows: self.no_shadows,
            shadow_maps: self.shadow_flags.mapping()?,
            no_textures: self.no_textures,
            lights: self.lights.map(Into::into),
            footprints: self.footprints.map(Into::into),
            mip_bias: self.mip_bias,
            pixel_footprints: self.pixel_footprints,
            depth_of_field: self.depth_of_field,
            seed: self.seed,
            ignore_unknown: self.ignore_unknown,
        })
    }

    /// The flags that were given, as words of a command.
    pub fn words(&self) -> Vec<String> {
        let valued = [
            ("--pixel-kernel", self.pixel_kernel.clone()),
            ("--integrator", self.integrator.and_then(value_name)),
            ("--depth", self.depth.map(|depth| depth.to_string())),
            ("--lights", self.lights.and_then(value_name)),
            ("--footprints", self.footprints.and_then(value_name)),
            ("--mip-bias", self.mip_bias.map(|bias| bias.to_string())),
            ("--seed", self.seed.map(|seed| seed.to_string())),
        ];
        let switches = [
            ("--no-shadows", self.no_shadows),
            ("--no-textures", self.no_textures),
            ("--pixel-footprints", self.pixel_footprints),
            ("--depth-of-field", self.depth_of_field),
            ("--ignore-unknown", self.ignore_unknown),
        ];
        let valued = valued.into_iter().chain(self.shadow_flags.values());
        let valued = valued.filter_map(|(flag, value)| Some([flag.to_owned(), value?]));
        let switches = switches.into_iter().filter(|(_, is_on)| *is_on);
        valued.flatten().chain(switches.map(|(flag, _)| flag.to_owned())).collect()
    }
}
