//! Reads the values of flags.

use std::time::Duration;

use aalab_results::Shard;
use aalab_scene::limits;

const MOST_SHARDS: u32 = 10_000;

/// Reads `WxH` within the limits.
pub fn parse_size(text: &str) -> Result<(u32, u32), String> {
    let sides = text.split_once(['x', 'X', '×']);
    match sides.map(|(width, height)| (width.trim().parse(), height.trim().parse())) {
        Some((Ok(width), Ok(height))) => {
            limits::check_image_size(width, height).map(|()| (width, height))
        }
        _ => Err(format!(
            "expected WIDTHxHEIGHT, as in 400x300, each at most {}",
            limits::IMAGE_SIDE
        )),
    }
}

/// Reads a number of samples per pixel within the limit.
pub fn parse_spp(text: &str) -> Result<u32, String> {
    let spp = text.trim().parse().ok().filter(|spp| (1..=limits::SPP).contains(spp));
    spp.ok_or_else(|| format!("expected a whole number from 1 to {}", limits::SPP))
}

pub fn parse_pixel(text: &str) -> Result<(u32, u32), &'static str> {
    match text.split_once(',').map(|(x, y)| (x.trim().parse(), y.trim().parse())) {
        Some((Ok(x), Ok(y))) => Ok((x, y)),
        _ => Err("expected X,Y, counting from 0,0 at the top left"),
    }
}

pub fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.001..=1e7).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected a number of seconds from 0.001 to 1e7")
}

pub fn parse_shard(text: &str) -> Result<Shard, String> {
    match text.split_once('/').map(|(index, count)| (index.parse(), count.parse())) {
        Some((Ok(index @ 1..), Ok(count @ ..=MOST_SHARDS))) if index <= count => {
            Ok(Shard { index, count })
        }
        _ => Err(format!("expected I/N with I from 1 to N and N at most {MOST_SHARDS}, as in 2/8")),
    }
}
