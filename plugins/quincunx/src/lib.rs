//! The five of a die: a pixel's centre and its four corners, which it shares with its neighbours.

use aalab_plugin_api::{
    Arguments, Description, Parameter, Property, Region, RegionSampler, Result, SamplerSettings,
    Weight, export,
};

struct Quincunx {
    centre_weight: f32,
    spread: f32,
}

/// A region's positions, and how its pixels are made of them.
#[derive(Default)]
struct Pattern {
    positions: Vec<[f32; 2]>,
    weights: Vec<Weight>,
}

impl Pattern {
    fn add(&mut self, position: [f32; 2]) -> u32 {
        self.positions.push(position);
        self.positions.len() as u32 - 1
    }
}

impl Quincunx {
    fn has_corners(&self) -> bool {
        self.centre_weight < 1.0 && self.spread > 0.0
    }

    fn has_centre(&self) -> bool {
        self.centre_weight > 0.0 || !self.has_corners()
    }

    fn shares_corners(&self) -> bool {
        self.has_corners() && self.spread == 1.0
    }
}

impl RegionSampler for Quincunx {
    const DESCRIPTION: Description = Description {
        technique: "quincunx",
        properties: &[Property::Sharing],
        source: "NVIDIA, HRAA: High-Resolution Antialiasing through Multisampling, 2001",
        weakness: "Blurs textures, since half of a pixel is shared with its neighbours. It \
                   ignores the count asked for, and so never converges.",
        parameters: &[
            Parameter::number(
                "centre",
                "The centre's weight: 0 drops it, 0.2 weighs all five alike",
                0.5,
                [0.0, 1.0],
            ),
            Parameter::number(
                "spread",
                "How far out the corners sit; below 1 they are not shared, and cost four rays",
                1.0,
                [0.0, 1.0],
            ),
        ],
        ..Description::new("quincunx", "Centre and shared corners: five taps for two rays")
    };

    type State = Pattern;

    fn new(_: &SamplerSettings, arguments: &Arguments) -> Result<Self> {
        Ok(Self { centre_weight: arguments.number("centre"), spread: arguments.number("spread") })
    }

    fn spp(&self) -> u32 {
        let rays_for_corners = if self.shares_corners() { 1 } else { 4 };
        u32::from(self.has_centre()) + u32::from(self.has_corners()) * rays_for_corners
    }

    fn begin(&self, Region { width, height, .. }: Region) -> Pattern {
        let mut pattern = Pattern::default();
        if self.shares_corners() {
            let row = |y| (0..=width).map(move |x| [x as f32, y as f32]);
            pattern.positions.extend((0..=height).flat_map(row));
        }
        let centre_weight = if self.has_corners() { self.centre_weight } else { 1.0 };
        for pixel in 0..width * height {
            let (x, y) = (pixel % width, pixel / width);
            let centre = [x as f32 + 0.5, y as f32 + 0.5];
            if self.has_centre() {
                let sample = pattern.add(centre);
                pattern.weights.push(Weight { sample, pixel, weight: centre_weight });
            }
            if !self.has_corners() {
                continue;
            }
            for corner in [[0, 0], [1, 0], [0, 1], [1, 1]] {
                let sample = if self.shares_corners() {
                    (y + corner[1]) * (width + 1) + x + corner[0]
                } else {
                    let offset = corner.map(|side| (side as f32 - 0.5) * self.spread);
                    pattern.add([centre[0] + offset[0], centre[1] + offset[1]])
                };
                pattern.weights.push(Weight { sample, pixel, weight: (1.0 - centre_weight) / 4.0 });
            }
        }
        pattern
    }

    fn plan(&self, pattern: &mut Pattern, _: &[[f32; 3]], positions: &mut Vec<[f32; 2]>) {
        positions.append(&mut pattern.positions);
    }

    fn weights(&self, pattern: &mut Pattern) -> Vec<Weight> {
        std::mem::take(&mut pattern.weights)
    }
}

export!(region_sampler: Quincunx);
