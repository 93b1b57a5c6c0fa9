//! How the image is cut up for a region sampler.

use std::sync::Mutex;

use aalab_render::Extras;
use aalab_render::methods::*;
use serde_json::json;

use crate::support::*;

/// Notes its regions, and asks for no rays.
struct Idle {
    spp: u32,
    regions: Mutex<Vec<Region>>,
}

struct Done;

impl RegionSampler for Idle {
    fn spp(&self) -> u32 {
        self.spp
    }

    fn begin(&self, region: Region) -> Result<Box<dyn RegionState + '_>, Fault> {
        self.regions.lock().unwrap().push(region);
        Ok(Box::new(Done))
    }
}

impl RegionState for Done {
    fn request(&mut self, _: &mut [f32], _: &mut [f32]) -> Result<usize, Fault> {
        Ok(0)
    }

    fn deliver(&mut self, _: [&[f32]; 3]) -> Result<(), Fault> {
        Ok(())
    }

    fn weights(&mut self, _: &mut [u32], _: &mut [u32], _: &mut [f32]) -> Result<usize, Fault> {
        Ok(0)
    }
}

#[test]
fn regions_cover_the_image_and_hold_a_bounded_number_of_samples() {
    let setup = Setup::new(&scene(json!([])), [45, 37]);
    for (spp, largest) in [(1, 1024), (64, 1024), (256, 256), (1000, 64), (4096, 16), (65_536, 1)] {
        let sampler = Idle { spp, regions: Mutex::default() };
        setup.render(Sampler::Region(&sampler), None, Extras::default());
        let regions = sampler.regions.into_inner().unwrap();
        assert_eq!(regions.iter().map(Region::area).max(), Some(largest), "at {spp} spp");
        let mut pixels: Vec<_> = regions.into_iter().flat_map(Region::pixels).collect();
        pixels.sort_unstable_by_key(|&(x, y)| (y, x));
        assert!(pixels.into_iter().eq(Region { x: 0, y: 0, width: 45, height: 37 }.pixels()));
    }
}
