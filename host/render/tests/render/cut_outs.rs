//! Alpha in sight and in shadow, and what prefiltering does to foliage and to highlights.

use aalab_render::methods::*;
use aalab_render::*;
use aalab_scene::{ColourSpace, Texture};
use glam::DVec3;
use serde_json::{Value, json};

use crate::materials::{pbr, reflected};
use crate::models::*;
use crate::support::*;

const FOOTPRINTS: Needs = Needs { footprint: true, random: false };

/// The mean of a one-row texture over a footprint's width.
struct BoxFilter<'a>(Box<dyn PreparedTexture + 'a>);

impl PreparedTexture for BoxFilter<'_> {
    fn lookup(&self, lookups: &Lookups, mut rgb: [&mut [f32]; 3]) -> Result<(), Fault> {
        const TAPS: usize = 40;
        for row in 0..lookups.u.len() {
            let width = lookups.du_dx[row].hypot(lookups.du_dy[row]);
            let u: [f32; TAPS] = std::array::from_fn(|tap| {
                lookups.u[row] + width * ((tap as f32 + 0.5) / TAPS as f32 - 0.5)
            });
            let mut taps = [[0.0; TAPS]; 3];
            self.0.lookup(
                &Lookups { u: &u, v: &u, ..*lookups },
                taps.each_mut().map(|it| &mut it[..]),
            )?;
            for (channel, taps) in rgb.iter_mut().zip(taps) {
                channel[row] = taps.iter().sum::<f32>() / TAPS as f32;
            }
        }
        Ok(())
    }
}

fn box_filtered(setup: &Setup, side: u32) -> f64 {
    fn filter(texture: &Texture) -> BoxFilter<'_> {
        BoxFilter(truth_filter(texture, ColourSpace::Linear))
    }
    let filters: Vec<_> = setup.scene.textures.iter().map(filter).collect();
    let filters: Vec<_> = filters.iter().map(|filter| filter as &dyn PreparedTexture).collect();
    mean(&setup.filtered(side, &filters, FOOTPRINTS)).x
}

fn tiled(mut map: Value, repeats: f64, rotation: f64) -> Value {
    map["extensions"] =
        json!({"KHR_texture_transform": {"scale": [repeats, repeats], "rotation": rotation}});
    map
}

fn at(z: f64) -> Value {
    json!({"translation": [0, 0, z], "scale": [4, 4, 1]})
}

/// Three layers of needles at odd angles, each of which covers 0.3 of its card.
fn tree(model: &mut Model, place: impl Fn(f64) -> Value) {
    let texels: Vec<_> = (0..10).map(|x| [0, 0, 0, if x < 3 { 255 } else { 0 }]).collect();
    let map = model.texture(&texels);
    for (layer, repeats, rotation) in [(1.0, 97.0, 0.3), (2.0, 131.0, 1.4), (3.0, 113.0, 2.3)] {
        let mut material = pbr(0.0, 1.0, 1.0);
        material["pbrMetallicRoughness"]["baseColorTexture"] =
            tiled(map.clone(), repeats, rotation);
        material["alphaMode"] = json!("MASK");
        model.card(place(layer), material);
    }
}

#[test]
fn a_trees_mean_coverage_converges_to_the_truth() {
    let mut model = Model::new();
    tree(&mut model, at);
    let (mut setup, want) = (model.lit(&[], 16), 1.0 - 0.7_f64.powi(3));
    setup.settings.pass = Pass::Coverage;
    assert_near(mean(&setup.converged(256)).x, want, 3e-3);
    // A footprint of whole periods has an alpha near 0.3, which is below the cutoff.
    assert_eq!(box_filtered(&setup, 1), 0.0);
    assert_near(box_filtered(&setup, 12), want, 5e-3);
}

#[test]
fn a_trees_shadow_converges_to_the_truth_and_goes_through_the_filter() {
    // The camera is below the tree, and the floor is Lambertian.
    let mut model = Model::new();
    model.card(at(0.0), pbr(1.0, 0.0, 1.0));
    tree(&mut model, |layer| at(5.0 + layer));
    let matte = |scene: &mut aalab_scene::Scene| {
        scene.materials.iter_mut().for_each(|it| it.principled = None)
    };
    let mut setup = model.lit(&[sun(DVec3::Z)], 16).changed(matte);
    for integrator in INTEGRATORS {
        setup.settings.integrator = integrator;
        assert_near(mean(&setup.converged(256)).x, 0.7_f64.powi(3), 3e-3);
        assert_near(box_filtered(&setup, 1), 1.0, 1e-5);
    }
}

fn veil(alpha: f64) -> Value {
    json!({
        "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, alpha]}, "alphaMode": "BLEND",
        "extensions": {"KHR_materials_unlit": {}},
    })
}

#[test]
fn any_number_of_blended_layers_counts_once_each() {
    let layers = |first: f64| {
        let mut model = Model::new();
        (0..300).for_each(|layer| model.card(at(first + f64::from(layer) / 100.0), veil(0.004)));
        model
    };
    let through = 0.996_f64.powi(300);
    // The diagonal pixels' rays run down the edge between a card's two triangles.
    let mut setup = layers(0.0).lit(&[], 4);
    setup.centres().iter().for_each(|pixel| assert_near(pixel[0], 1.0 - through, 1e-4));
    for integrator in INTEGRATORS {
        setup.settings.integrator = integrator;
        assert_near(mean(&setup.converged(256)).x, 1.0 - through, 4.0 * (0.21_f64 / 4096.0).sqrt());
    }

    let mut model = layers(6.0);
    model.card(at(0.0), pbr(1.0, 0.0, 1.0));
    let lit: f64 = reflected(1.0, 0.0, 1.0, [DVec3::Z; 3]).iter().sum();
    model
        .lit(&[sun(DVec3::Z)], 4)
        .centres()
        .iter()
        .for_each(|pixel| assert_near(pixel[0], through * lit, 1e-4));
}

/// Black or white at random, as a stochastic filter is between two such texels.
struct Coin;

impl PreparedTexture for Coin {
    fn lookup(&self, lookups: &Lookups, rgb: [&mut [f32]; 3]) -> Result<(), Fault> {
        for channel in rgb {
            for (value, number) in channel.iter_mut().zip(lookups.random.unwrap()[0]) {
                *value = f32::from(*number < 0.5);
            }
        }
        Ok(())
    }
}

#[test]
fn a_stochastic_filter_gets_new_numbers_at_each_layer() {
    let mut model = Model::new();
    tree(&mut model, at);
    let mut setup = model.lit(&[], 32);
    setup.settings.pass = Pass::Coverage;
    let filters = vec![&Coin as &dyn PreparedTexture; setup.scene.textures.len()];
    let pixels = setup.filtered(4, &filters, Needs { footprint: false, random: true });
    assert_near(mean(&pixels).x, 0.875, 4.0 * (0.875 * 0.125 / 16_384.0_f64).sqrt());
}

#[test]
fn a_normal_maps_mean_highlight_converges_to_the_truth() {
    // Ridges: the normal's x runs linearly between the two texels, and back.
    let mut model = Model::new();
    let mut material = pbr(1.0, 1.0, 0.35);
    material["normalTexture"] =
        tiled(model.texture(&[[95, 128, 255, 255], [160, 128, 255, 255]]), 132.0, 0.0);
    model.card(at(0.0), material);
    let mut setup = model.lit(&[sun(DVec3::Z)], 16);
    setup.settings.pass = Pass::Highlights;
    let highlight = |byte: f64| {
        let normal = (DVec3::new(byte, 128.0, 255.0) / 127.5 - 1.0).normalize();
        reflected(1.0, 1.0, 0.35, [normal, DVec3::Z, DVec3::Z])[1]
    };
    let want = (0..1000).map(|step| highlight(95.0 + 0.065 * (f64::from(step) + 0.5))).sum::<f64>()
        / 1000.0;
    assert_near(mean(&setup.converged(256)).x, want, 0.005 * want);
    // A wide footprint flattens the ridges into a mirror that faces the light.
    assert!(box_filtered(&setup, 1) > 2.0 * want);
    assert_near(box_filtered(&setup, 24), want, 0.01 * want);
}

#[test]
fn inspection_sees_through_a_cut_out() {
    let mut model = Model::new();
    let mut material = pbr(1.0, 0.0, 1.0);
    material["pbrMetallicRoughness"]["baseColorTexture"] = model.texture(&[[9, 9, 9, 255]; 64]);
    model.card(json!({}), material.clone());
    material["pbrMetallicRoughness"]["baseColorTexture"] =
        model.texture(&[[7, 7, 7, 0], [7, 7, 7, 255]]);
    material["alphaMode"] = json!("MASK");
    model.card(json!({"translation": [0, 0, 1]}), material);
    let setup = model.lit(&[], 2);
    let map = footprint_map(&setup.world, &setup.scene.camera, &setup.settings, 1);
    assert_near(map.level[0].unwrap(), 5.0, 1e-4);
    assert_near(map.level[1].unwrap(), 0.0, 1e-4);

    // The test's filter gives u as the alpha.
    let hits = setup.explain([0, 0], [0.5; 2]).hits;
    let told = |hit: &ExplainedHit| {
        let details = hit.details.clone().unwrap();
        (hit.distance.round(), details.opacity, details.maps[0].0.clone())
    };
    assert_eq!(
        hits.iter().map(told).collect::<Vec<_>>(),
        [(4.0, 0.0, "alpha".into()), (5.0, 1.0, "base colour".into())]
    );
}

#[test]
fn a_ray_through_a_blended_solid_meets_both_its_walls() {
    for kind in ["cube", "sphere", "cylinder", "cone"] {
        let solid = shape(kind, json!({"alpha": 0.25, "unlit": true, "baseColor": [1, 1, 1]}));
        let mut setup = Setup::new(&scene(json!([{"primitives": [solid]}])), [1, 1]);
        assert_near(setup.pass(Pass::Coverage)[0][0], 1.0 - 0.75 * 0.75, 1e-6);
    }
}
