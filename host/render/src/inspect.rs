//! Views into a render: each pixel's footprint, and the samples of one pixel.

use aalab_scene::{Camera, Integrator, Role};
use rayon::prelude::*;

use crate::film::{
    Centres, Reconstruction, Tracer, sample_points, sample_region, tiles, whole_image,
};
use crate::methods::*;
use crate::trace::Setup;
use crate::{ExplainedHit, ExplainedSample, FootprintMap, Pass, Settings, World, truth_filter};

/// The footprint of each pixel's centre ray, for `spp` samples per pixel, through mirrors and glass.
///
/// It is that of the base colour, or else of another map. Cut-outs are read as the truth reads them.
pub fn footprint_map(
    world: &World,
    camera: &Camera,
    settings: &Settings,
    spp: u32,
) -> FootprintMap {
    let image = whole_image(settings);
    let mut map = FootprintMap {
        level: vec![None; image.area()],
        anisotropy: vec![1.0; image.area()],
        shape: vec![None; image.area()],
        texture: vec![None; image.area()],
    };
    if world.textures.is_empty() {
        return map;
    }
    let plain =
        Settings { shadows: false, depth_of_field: false, normals_only: false, ..*settings };
    // The path tracer's bounces are random, and the Whitted tracer's are not.
    let integrator =
        if plain.integrator == Integrator::Path { Integrator::Whitted } else { plain.integrator };
    let (settings, centres) =
        (Settings { integrator, pass: Pass::Light, ..plain }, Centres { spp });
    let alphas: Vec<_> = (world.textures.iter())
        .map(|it| (it.role() == Role::Alpha).then(|| truth_filter(it, settings.colour_space())))
        .collect();
    let textures: Vec<_> = alphas.iter().map(|alpha| alpha.as_deref().unwrap_or(&Unread)).collect();
    let needs = Needs { footprint: true, random: false };
    let methods = Methods {
        sampler: Sampler::Point(&centres),
        textures: &textures,
        needs,
        pixel_kernel: None,
    };
    let setup = Setup::new(world, camera, &settings, &methods);
    let measure_tile = |tracer: &mut Tracer, region: Region| {
        let mut found = Vec::new();
        tracer.context.explained_hits = Some(Vec::new());
        let sampled = sample_points(&setup, tracer, region, 1, |context, _| {
            let mut explained_hits = context.explained_hits.replace(Vec::new()).unwrap_or_default();
            explained_hits.sort_by_key(|(_, hit)| hit.bounce);
            for (row, hit) in explained_hits {
                let pixel =
                    image.index_of(context.samples.pixel_x[row], context.samples.pixel_y[row]);
                let is_seen = hit.details.is_none_or(|details| details.opacity > 0.0);
                let footprint = hit.lookup.filter(|_| is_seen).map(|lookup| (lookup, hit.shape));
                found.extend(pixel.zip(footprint));
            }
            Ok(())
        });
        sampled.expect("no plugin takes part");
        found
    };
    let found: Vec<_> =
        tiles(&setup, 0).into_par_iter().map_init(|| Tracer::new(&setup), measure_tile).collect();
    for (pixel, (lookup, shape)) in found.into_iter().flatten() {
        if map.level[pixel].is_none() {
            (map.level[pixel], map.anisotropy[pixel], map.shape[pixel]) =
                (Some(lookup.level), lookup.anisotropy, Some(shape));
            map.texture[pixel] = Some(lookup.texture);
        }
    }
    map
}

/// Every sample that has a share in a pixel of the image, as [`render`](crate::render) traces it.
pub fn explain_pixel(
    world: &World,
    camera: &Camera,
    settings: &Settings,
    methods: &Methods,
    x: u32,
    y: u32,
) -> Result<Vec<ExplainedSample>, Fault> {
    // Derivatives are worth showing even where the filter ignores them.
    let mut setup = Setup { footprints: true, ..Setup::new(world, camera, settings, methods) };
    crate::film::trace_shadow_maps(&mut setup, camera)?;
    let mut tracer = Tracer::new(&setup);
    tracer.context.explained_hits = Some(Vec::new());
    let pixel = Region { x: x as i32, y: y as i32, width: 1, height: 1 };
    let mut samples = match methods.sampler {
        Sampler::Point(sampler) => explain_points(&setup, &mut tracer, sampler.spp(), pixel)?,
        Sampler::Region(sampler) => explain_region(&setup, &mut tracer, sampler, pixel)?,
    };
    samples.retain(|sample| sample.weight != 0.0);
    let total: f32 = samples.iter().map(|sample| sample.weight).sum();
    samples.iter_mut().for_each(|sample| sample.weight /= total);
    Ok(samples)
}

fn explain_points(
    setup: &Setup,
    tracer: &mut Tracer,
    spp: u32,
    pixel: Region,
) -> Result<Vec<ExplainedSample>, Fault> {
    let reconstruction = Reconstruction::of(setup.methods)?;
    let reach =
        reconstruction.as_ref().map_or(pixel, |reconstruction| reconstruction.around(pixel));
    let mut samples = Vec::new();
    for (x, y) in reach.pixels() {
        sample_points(setup, tracer, Region { x, y, ..pixel }, spp, |context, _| {
            let first = samples.len();
            for row in 0..context.samples.len {
                let [across, down] = context.film.row(row);
                let offset =
                    [(x - pixel.x) as f32 + across - 0.5, (y - pixel.y) as f32 + down - 0.5];
                let weight =
                    reconstruction.as_ref().map_or(Ok(1.0), |kernel| kernel.weight(offset))?;
                let (film_xy, colour) =
                    ([x as f32 + across, y as f32 + down], context.colours.row(row).to_array());
                samples.push(ExplainedSample { film_xy, weight, colour, hits: Vec::new() });
            }
            attach(
                &mut samples[first..],
                context.explained_hits.replace(Vec::new()).unwrap_or_default(),
            );
            Ok(())
        })?;
    }
    Ok(samples)
}

fn explain_region(
    setup: &Setup,
    tracer: &mut Tracer,
    sampler: &dyn RegionSampler,
    pixel: Region,
) -> Result<Vec<ExplainedSample>, Fault> {
    let holds = |tile: Region| tile.index_of(pixel.x, pixel.y).map(|index| (tile, index));
    let Some((tile, index)) = tiles(setup, 0).into_iter().find_map(holds) else {
        return Ok(Vec::new());
    };
    let traced = sample_region(setup, tracer, sampler, tile)?;
    let explain = |(&[x, y], &colour): (&[f32; 2], _)| {
        let film_xy = [tile.x as f32 + x, tile.y as f32 + y];
        ExplainedSample { film_xy, weight: 0.0, colour, hits: Vec::new() }
    };
    let mut samples: Vec<_> = traced.positions.iter().zip(&traced.colours).map(explain).collect();
    for (sample, _, weight) in
        traced.weights.into_iter().filter(|triple| triple.1 as usize == index)
    {
        samples[sample as usize].weight += weight;
    }
    attach(&mut samples, traced.explained_hits);
    Ok(samples)
}

fn attach(samples: &mut [ExplainedSample], hits: Vec<(usize, ExplainedHit)>) {
    for (sample, hit) in hits {
        samples[sample].hits.push(hit);
    }
}

/// A texture whose colours nobody looks at. As a normal map it is flat.
struct Unread;

impl PreparedTexture for Unread {
    fn lookup(&self, _: &Lookups, rgb: [&mut [f32]; 3]) -> Result<(), Fault> {
        rgb.into_iter().zip([0.5, 0.5, 1.0]).for_each(|(channel, value)| channel.fill(value));
        Ok(())
    }
}
