//! A wave's hits and their look-ups, for the inspection tools.

use super::Rays;
use super::maps::NONE;
use super::points::Points;
use crate::lanes::Columns;
use crate::trace::{HitRecord, KINDS, LookupRecord, Setup};
use crate::{ExplainedDetails, ExplainedHit, ExplainedLookup};

impl Points {
    /// The hits of the last [`Points::find`] for which `opacity` has a value, each with the row of
    /// its sample.
    pub fn explain(
        &self,
        setup: &Setup,
        rays: Rays,
        hits: &Columns<HitRecord>,
        bounce: u32,
        opacity: impl Fn(usize) -> Option<f32>,
    ) -> Vec<(usize, ExplainedHit)> {
        let mut maps = vec![Vec::new(); rays.rays.len];
        for &(row, slot, texture, LookupRecord { uv, duv_dx, duv_dy }) in &self.maps.explained {
            let size = setup.world.textures[texture].size();
            let lookup = ExplainedLookup::new(texture, size, uv, [duv_dx, duv_dy]);
            maps[row].push((slot.name().to_owned(), lookup));
        }
        let explain = |(row, maps): (usize, Vec<(String, ExplainedLookup)>)| {
            let opacity = opacity(row).filter(|_| self.maps.materials.row(row) != NONE)?;
            let (ray, distance) = (rays.rays.row(row), hits.row(row).distance);
            let (point, position) = (self.points.row(row), ray.origin + ray.direction * distance);
            let shading_normal = (opacity > 0.0).then(|| point.normal.to_array());
            let hit = ExplainedHit {
                bounce,
                shape: KINDS[self.kinds.row(row) as usize],
                distance,
                position: (setup.world.origin + position.as_dvec3()).as_vec3().to_array(),
                normal: point.geometric_normal.to_array(),
                lookup: maps.first().map(|(_, lookup)| lookup.clone()),
                details: Some(ExplainedDetails { opacity, shading_normal, maps }),
            };
            Some((rays.samples.0[row] as usize, hit))
        };
        maps.into_iter().enumerate().filter_map(explain).collect()
    }
}
