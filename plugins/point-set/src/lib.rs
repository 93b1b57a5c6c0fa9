//! Points from a file, so that a sampler made elsewhere can be ranked with no code.

mod npy;
mod points;
mod text;

use std::sync::{Arc, Mutex};

use aalab_plugin_api::{
    Arguments, Description, Error, Parameter, PointSampler, Result, SampleIds, SamplerSettings,
    abi, export,
};
use aalab_sampling::{Key, Shuffle, below, scrambled_unit, unit};
use points::{Points, Set};

/// The host allows a sampler this many times the count that was asked for.
const MOST_EXCESS: usize = 16;

struct PointSet {
    points: Arc<Points>,
    /// The first point of each set that a pixel may get.
    firsts: Vec<usize>,
    spp: u32,
    seed: u64,
    frame: u32,
    decorrelation: Decorrelation,
    is_padded: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Decorrelation {
    Shift,
    Xor,
    Owen,
    None,
}

impl PointSampler for PointSet {
    const DESCRIPTION: Description = Description {
        source: "Cranley and Patterson, Randomization of Number Theoretic Methods for Multiple \
                 Integration, 1976",
        weakness: "It has no more samples than the file, and the first few of a set that is not a \
                   sequence may be uneven. A shift breaks up the strata of a net.",
        parameters: &[
            Parameter::file("file", "Text with a point on each line, or a .npy array"),
            Parameter::choice(
                "decorrelate",
                "How pixels differ: by a shift on the torus, a digital shift, an Owen scramble, or \
                 only by which of the file's sets they get",
                &["shift", "xor", "owen", "none"],
            ),
            Parameter::choice(
                "pad",
                "What later dimensions get: the file's first two in a new order, or random numbers",
                &["shuffle", "random"],
            ),
            Parameter::choice(
                "take",
                "Of a set with more points than spp: the first, or all; auto takes all if the set \
                 is sorted along an axis",
                &["auto", "first", "all"],
            ),
        ],
        ..Description::new("point-set", "Your own points, from a file")
    };

    fn new(settings: &SamplerSettings, arguments: &Arguments) -> Result<Self> {
        let needed = || Error::Unsupported("it needs a file, as in point-set:file=PATH".into());
        let (bytes, name) = (arguments.file("file").ok_or_else(needed)?, arguments.text("file"));
        // A message is short, and its end matters most.
        let name = name.rsplit(['/', '\\']).next().unwrap_or(name);
        let points = read(bytes).map_err(|why| Error::Failed(format!("{name}: {why}")))?;
        let (spp, firsts) = choose(&points, settings.spp as usize, arguments.text("take"))
            .map_err(|why| Error::Unsupported(format!("{name} {why}")))?;
        let decorrelation = match arguments.text("decorrelate") {
            "shift" => Decorrelation::Shift,
            "xor" => Decorrelation::Xor,
            "owen" => Decorrelation::Owen,
            _ => Decorrelation::None,
        };
        // The same few points in every dimension of every pixel would bias the picture.
        let is_padded = arguments.text("pad") == "shuffle" && decorrelation != Decorrelation::None;
        let SamplerSettings { seed, frame, .. } = *settings;
        Ok(Self { points, firsts, spp: spp as u32, seed, frame, decorrelation, is_padded })
    }

    fn spp(&self) -> u32 {
        self.spp
    }

    fn pairs(&self) -> u32 {
        if self.is_padded { abi::ALL_PAIRS } else { self.points.dimensions.div_ceil(2) as u32 }
    }

    fn sample(&self, pair: u32, ids: &SampleIds, x: &mut [f32], y: &mut [f32]) {
        let Points { dimensions, ref coordinates, .. } = *self.points;
        let is_in_file = (pair as usize) < dimensions.div_ceil(2);
        let (axis, shuffle) =
            (if is_in_file { 2 * pair as usize } else { 0 }, Shuffle::new(self.spp));
        // All the dimensions of one point come from one set.
        let set_key = Key::new(self.seed, if is_in_file { 0 } else { pair }).child(self.frame);
        let key = Key::new(self.seed, pair).child(self.frame);
        ids.fill(x, y, |id| {
            let set = below(set_key.pixel(id).bits(3), self.firsts.len() as u32);
            let pixel = key.pixel(id);
            let index = if is_in_file { id.index } else { shuffle.apply(id.index, pixel.child(2)) };
            let point = &coordinates[(self.firsts[set as usize] + index as usize) * dimensions..];
            [0, 1].map(|side| match axis + side < dimensions {
                true => self.decorrelation.apply(point[axis + side], pixel.child(side as u32)),
                false => unit(pixel.child(1).bits(index)),
            })
        });
    }
}

impl Decorrelation {
    #[inline(always)]
    fn apply(self, fraction: u32, key: Key) -> f32 {
        match self {
            Self::Shift => unit(fraction.wrapping_add(key.0)),
            Self::Xor => unit(fraction ^ key.0),
            Self::Owen => scrambled_unit(fraction.reverse_bits(), key),
            Self::None => (fraction as f32 / 2f32.powi(32)).min(1f32.next_down()),
        }
    }
}

/// The checks and the analysis create about a hundred instances from one file, so the last is kept.
fn read(bytes: &[u8]) -> std::result::Result<Arc<Points>, String> {
    static LAST: Mutex<Option<(Vec<u8>, Arc<Points>)>> = Mutex::new(None);
    let mut last = LAST.lock().expect("reading does not panic");
    if let Some((_, points)) = last.as_ref().filter(|(earlier, _)| earlier == bytes) {
        return Ok(Arc::clone(points));
    }
    let points = Arc::new(match bytes {
        _ if bytes.starts_with(npy::MAGIC) => npy::read(bytes)?,
        [b'P', b'K', 3, 4, ..] => {
            return Err("it is an archive, such as .npz or .xlsx; save it as .npy or CSV".into());
        }
        _ => text::read(bytes)?,
    });
    *last = Some((bytes.to_vec(), Arc::clone(&points)));
    Ok(points)
}

/// The real count, and the first point of each of the smallest sets that have enough.
fn choose(
    points: &Points,
    spp: usize,
    take: &str,
) -> std::result::Result<(usize, Vec<usize>), String> {
    let counts = || points.sets.iter().map(|set| set.count);
    let Some(count) = counts().filter(|count| *count >= spp).min() else {
        let (most, dimensions) = (counts().max().unwrap_or_default(), points.dimensions);
        let holds = if points.sets.len() > 1 { "sets of at most " } else { "" };
        return Err(format!(
            "has {holds}{most} points of {dimensions} dimensions, too few for {spp} samples a pixel"
        ));
    };
    let sets: Vec<Set> = points.sets.iter().copied().filter(|set| set.count == count).collect();
    let takes_all = take == "all" || (take == "auto" && count > spp && points.is_sorted(sets[0]));
    if takes_all && count > MOST_EXCESS * spp {
        let why = if take == "all" { "" } else { " that are sorted along an axis" };
        return Err(format!(
            "has {count} points{why}, far more than {spp}; ask for --spp {count}, or take=first"
        ));
    }
    Ok((if takes_all { count } else { spp }, sets.iter().map(|set| set.first).collect()))
}

export!(sampler: PointSet);
