//! A temporal method to start from: a running mean that follows the motion vectors.

use aalab_plugin_api::{
    Arguments, Description, Parameter, Property, Result, Stage, TemporalFrame, TemporalMethod,
    export,
};

const ID: &str = "PLUGIN-ID";

struct RunningMean {
    blend: f32,
}

impl TemporalMethod for RunningMean {
    const DESCRIPTION: Description = Description {
        properties: &[Property::Accumulation],
        weakness: "It trusts its history, so it ghosts. It reads the nearest pixel, so it drifts.",
        parameters: &[Parameter::number("blend", "The share of a new frame", 0.1, [0.01, 1.0])],
        ..Description::new(ID, "A running mean of jittered frames")
    };
    const STAGE: Stage = Stage::Radiance;
    const PLANES: &'static str = "colour,motion";

    fn new(arguments: &Arguments) -> Result<Self> {
        Ok(Self { blend: arguments.number("blend") })
    }

    // The last picture's red, green and blue.
    fn history_channels(&self) -> u32 {
        3
    }

    // Eight points of a lattice, one in each narrow row and column.
    fn jitter(&self, frame: u32) -> [f32; 2] {
        [3, 1].map(|step| ((frame % 8 * step % 8) as f32 + 0.5) / 8.0 - 0.5)
    }

    fn resolve(
        &self,
        frame: &TemporalFrame,
        rgb: [&mut [f32]; 3],
        next_history: &mut [&mut [f32]],
    ) -> Result<()> {
        let (width, height) = (frame.current.width as usize, frame.current.height as usize);
        let (colour, motion) = (&frame.current.planes[0], &frame.current.planes[1]);
        // The first frames have equal shares, or the very first would linger.
        let blend = self.blend.max(1.0 / (frame.age as f32 + 1.0));
        for pixel in 0..width * height {
            let x = (pixel % width) as f32 + 0.5 + motion[0][pixel];
            let y = (pixel / width) as f32 + 0.5 + motion[1][pixel];
            let was_seen = (0.0..width as f32).contains(&x) && (0.0..height as f32).contains(&y);
            // There is no history at the start, or after a cut.
            let history = frame.history.as_ref().filter(|_| was_seen);
            for channel in 0..3 {
                let new = colour[channel][pixel];
                let old = history.map_or(new, |it| it[channel][y as usize * width + x as usize]);
                rgb[channel][pixel] = old + blend * (new - old);
                next_history[channel][pixel] = rgb[channel][pixel];
            }
        }
        Ok(())
    }
}

export!(temporal: RunningMean);
