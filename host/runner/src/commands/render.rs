//! `aalab render`, and `aalab CONFIG.ini`.

use std::path::PathBuf;

use aalab_engine::render::{
    self, ExplainedPixel, FrameFiles, MOST_FRAMES, RenderSpec, View, Written,
};
use aalab_render::{ExplainedDetails, ExplainedHit, ExplainedLookup, ExplainedSample, Shift};
use anstream::{eprint, eprintln, println};
use anyhow::Result;

use crate::exit::Outcome;
use crate::flags::{
    PluginFolders, SceneFlags, WorkerFlags, choices, parse_pixel, parse_size, parse_spp,
};
use crate::terminal::printable;

/// Render one picture, or a sequence of frames, from a scene or a CS1230 config
#[derive(clap::Args)]
#[command(after_help = "\
A plugin P is named id[:key=value]...; `aalab plugins` lists them. Flags override a config.

Examples:
  aalab render scene.json --sampler sobol --spp 16 --filter ewa:max-anisotropy=16 --out a.png
  aalab render fence --frames 32 --temporal taa --out frames
  aalab render config.ini --size 512x384
  aalab render config.ini --view mip-level --out levels.png
  aalab render zone-plate --view ideal --shift 0.25,0 --out ideal.exr
  aalab render config.ini --explain 512,400")]
pub struct Arguments {
    /// A scene's JSON file, a glTF or OBJ model, a config's INI file, or the name of a bundled scene
    #[arg(value_name = "SCENE.json | MODEL.glb | CONFIG.ini")]
    input: PathBuf,
    /// Where the samples go [default: stratified; with --temporal, grid]
    #[arg(long, value_name = "P")]
    sampler: Option<String>,
    /// The texture filter [default: trilinear]
    #[arg(long, value_name = "P")]
    filter: Option<String>,
    /// A post-process
    #[arg(long, value_name = "P")]
    post: Option<String>,
    /// Samples per pixel [default: 4; with --temporal, 1]
    #[arg(long, value_name = "N", value_parser = parse_spp)]
    spp: Option<u32>,
    /// The picture's size [default: 1024x768]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<(u32, u32)>,
    /// Move the pixel grid over the scene, in pixels, right and down
    #[arg(long, value_name = "X,Y", value_parser = parse_shift, allow_hyphen_values = true)]
    shift: Option<Shift>,
    /// A PNG, EXR, BMP or TGA file [default: the config's output, or SCENE-render.png]; with
    /// --frames, a folder [default: SCENE-frames]
    #[arg(long, short, value_name = "PATH")]
    out: Option<PathBuf>,
    /// Draw this in place of the picture; a map has a legend below it
    #[arg(long, value_enum)]
    view: Option<ViewFlag>,
    /// Print one pixel's samples, hits and texture look-ups, and write no file
    #[arg(long, value_name = "X,Y", value_parser = parse_pixel, conflicts_with_all = ["view", "out"])]
    explain: Option<(u32, u32)>,
    /// Print the explanation as JSON
    #[arg(long, requires = "explain")]
    json: bool,
    /// Render this many frames of the scene's animation, or of a slow camera move if it has none
    #[arg(long, value_name = "N", help_heading = "Sequences", conflicts_with = "explain")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(MOST_FRAMES)))]
    frames: Option<u32>,
    /// The first frame to write; a temporal method still gathers those before it [default: 0]
    #[arg(long, value_name = "N", help_heading = "Sequences", requires = "frames")]
    first_frame: Option<u32>,
    /// Let the temporal method first see this many frames, played backwards into frame 0 [default: 0]
    #[arg(long, value_name = "N", help_heading = "Sequences", requires = "temporal")]
    #[arg(value_parser = clap::value_parser!(u32).range(..=i64::from(MOST_FRAMES)))]
    warm_up: Option<u32>,
    /// A method that gathers samples from frame to frame
    #[arg(
        long,
        value_name = "P",
        help_heading = "Sequences",
        requires = "frames",
        conflicts_with = "view"
    )]
    temporal: Option<String>,
    /// The frames' format [default: png]
    #[arg(long, value_name = "FORMAT", help_heading = "Sequences", requires = "frames")]
    #[arg(value_parser = ["png", "exr", "bmp", "tga"], ignore_case = true)]
    frame_format: Option<String>,
    #[command(flatten)]
    plugins: PluginFolders,
    #[command(flatten)]
    scene: SceneFlags,
    #[command(flatten)]
    workers: WorkerFlags,
}

choices!(ViewFlag for View {
    /// log2 of the footprint's longer side, on the first texture that each pixel's centre ray meets
    MipLevel,
    /// The ratio of that footprint's axes
    Anisotropy,
    /// Camera rays traced through each pixel
    Rays,
    /// The scene with nothing above the pixel grid's Nyquist limit: no aliasing and no blur
    Ideal,
    /// Each surface's own colour: linear, unlit and after alpha, and 0 on a miss
    BaseColour,
    /// The shading normal in the world, after any normal map
    Normal,
    /// The pixels that count for filters in red, for magnification in green, and for samplers in blue
    BoardPixels,
});

fn parse_shift(text: &str) -> Result<Shift, String> {
    let most = aalab_scene::limits::IMAGE_SIDE as f32;
    let number = |text: &str| text.trim().parse().ok().filter(|pixels: &f32| pixels.abs() <= most);
    let shift = text.split_once(',').and_then(|(x, y)| Some(Shift([number(x)?, number(y)?])));
    shift.ok_or_else(|| format!("expected X,Y in pixels, as in 0.25,-0.5, each within {most} of 0"))
}

pub fn run(arguments: Arguments) -> Result<Outcome> {
    let Arguments { input, sampler, filter, temporal, post, spp, size, out, view, .. } = arguments;
    let (overrides, pool) = (arguments.scene.overrides()?, arguments.workers.pool());
    let plugin_folders = arguments.plugins.folders;
    let shift = arguments.shift.unwrap_or_default();
    let spec = RenderSpec {
        input,
        sampler,
        filter,
        temporal,
        post,
        spp,
        size,
        shift,
        overrides,
        plugin_folders,
        pool,
    };
    if let Some(pixel) = arguments.explain {
        let (pixel, log) = render::explain(&spec, pixel)?;
        print_pixel(&pixel, arguments.json)?;
        eprint!("{}", printable(&log));
        return Ok(Outcome::Passed);
    }
    let Written { path, summary, log } = match arguments.frames {
        None => render::to_file(&spec, view.map(Into::into), out)?,
        Some(count) => {
            let first = arguments.first_frame.unwrap_or(0);
            let stem = spec.input.file_stem().unwrap_or_default().to_string_lossy();
            let files = FrameFiles {
                frames: first..first.saturating_add(count),
                warm_up: arguments.warm_up.unwrap_or(0),
                folder: out.unwrap_or_else(|| format!("{stem}-frames").into()),
                extension: arguments.frame_format.map_or("png".into(), |name| name.to_lowercase()),
            };
            render::to_folder(&spec, view.map(Into::into), files)?
        }
    };
    eprint!("{}", printable(&log));
    eprintln!("Wrote {} ({summary})", printable(&path.display().to_string()));
    Ok(Outcome::Passed)
}

fn print_pixel(pixel: &ExplainedPixel, as_json: bool) -> Result<()> {
    if as_json {
        println!("{}", serde_json::to_string(pixel)?);
        return Ok(());
    }
    let ExplainedPixel { pixel: (x, y), colour, bytes, samples, .. } = pixel;
    println!("Pixel {x},{y}: colour {}, stored as {bytes:?}", tuple(colour));
    for (index, ExplainedSample { film_xy, weight, colour, hits }) in samples.iter().enumerate() {
        println!(
            "\nSample {index} at {}: weight {weight:.4}, colour {}",
            tuple(film_xy),
            tuple(colour)
        );
        if hits.is_empty() {
            println!("  meets nothing");
        }
        hits.iter().for_each(|hit| print_hit(hit, &pixel.texture_sizes));
    }
    Ok(())
}

fn print_hit(hit: &ExplainedHit, texture_sizes: &[(u32, u32)]) {
    let ray = if hit.bounce == 0 { "eye ray".into() } else { format!("bounce {}", hit.bounce) };
    let shape = format!("{:?}", hit.shape).to_lowercase();
    let (position, normal) = (tuple(&hit.position), tuple(&hit.normal));
    println!("  {ray}: {shape} after {:.4}, at {position}, normal {normal}", hit.distance);
    let Some(ExplainedDetails { opacity, shading_normal, maps }) = &hit.details else {
        return hit.lookup.iter().for_each(|lookup| print_lookup("", lookup, texture_sizes));
    };
    match shading_normal {
        Some(normal) => println!("    opacity {opacity:.4}, shading normal {}", tuple(normal)),
        None => println!("    cut out, so the ray goes on"),
    }
    for (name, lookup) in maps {
        print_lookup(&format!("{name}, "), lookup, texture_sizes);
    }
}

fn print_lookup(label: &str, lookup: &ExplainedLookup, texture_sizes: &[(u32, u32)]) {
    let ExplainedLookup { texture, uv, duv_dx, duv_dy, level, anisotropy } = *lookup;
    let (width, height) = texture_sizes[texture];
    let texels = |[u, v]: [f32; 2]| tuple(&[u * width as f32, v * height as f32]);
    println!(
        "    {label}texture {texture} ({width}x{height}): uv {}, texel {}",
        tuple(&uv),
        texels(uv)
    );
    println!("    derivatives in texels: d/dx {}, d/dy {}", texels(duv_dx), texels(duv_dy));
    let magnified = if level < 0.0 { " (magnified, so level 0)" } else { "" };
    println!("    mip level {level:.2}{magnified}, anisotropy {anisotropy:.2}");
}

fn tuple(values: &[f32]) -> String {
    let numbers: Vec<_> = values.iter().map(|value| format!("{:.4}", value + 0.0)).collect();
    format!("({})", numbers.join(", "))
}
