//! Which of an EXR's channels are its picture.
//!
//! A file has parts, and each part has channels. Those whose names agree up to the last dot are a
//! layer, as `ViewLayer.Combined.R` and `ViewLayer.Combined.G` are.

use std::collections::BTreeMap;

use exr::meta::header::Header;

/// The channels to read.
pub struct Selection {
    pub part: usize,
    /// For red, green, blue and any alpha, an index into the part's channels. `None` reads as 0.
    pub channels: Vec<Option<usize>>,
}

/// What renderers call the finished picture, beside its passes.
const PICTURE_NAMES: [&str; 7] = ["combined", "beauty", "rgba", "rgb", "color", "image", "c"];

/// How surely a layer is the picture, surest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    UnnamedColour,
    UnnamedLuminance,
    /// Blender's picture after compositing, beside the one before.
    Composite,
    NamedAsPicture,
    Colour,
    OneOrTwoChannels,
}

struct Layer {
    part: usize,
    name: String,
    /// Each channel's index in the part, by the lower-case end of its name.
    channels: BTreeMap<String, usize>,
}

/// The error names the kind of file that this is.
pub fn select(headers: &[Header]) -> Result<Selection, String> {
    let layers = layers_of(headers);
    let mut candidates: Vec<_> = (layers.iter())
        .filter_map(|layer| Some((layer.as_picture(layers.len() == 1)?, layer)))
        .collect();
    candidates.sort_by_key(|((rank, _), _)| *rank);
    let best = candidates.first().map(|((rank, _), _)| *rank);
    candidates.retain(|((rank, _), _)| Some(*rank) == best);
    // Of parts with plain R, G and B, every reader takes the first.
    if candidates.len() > 1 && best > Some(Rank::UnnamedLuminance) {
        let names = listed(candidates.iter().map(|(_, layer)| layer.name.clone()));
        return Err(format!("several layers could be the picture: {names}; save one alone"));
    }
    let ((_, channels), layer) = candidates.into_iter().next().ok_or_else(|| {
        let channels = headers.iter().flat_map(|header| &header.channels.list);
        let names = listed(channels.map(|channel| channel.name.to_string()));
        format!("no R, G and B, and no luminance alone, among the channels {names}")
    })?;
    Ok(Selection { part: layer.part, channels })
}

fn layers_of(headers: &[Header]) -> Vec<Layer> {
    let mut layers = BTreeMap::<_, BTreeMap<_, _>>::new();
    for (part, header) in headers.iter().enumerate() {
        for (index, channel) in header.channels.list.iter().enumerate() {
            let full_name = channel.name.to_string();
            let (layer, name) = full_name.rsplit_once('.').unwrap_or(("", &full_name));
            // Channels are stored in order of name, so `R` takes its place before `r` could.
            let channels = layers.entry((part, layer.to_owned())).or_default();
            channels.entry(name.to_lowercase()).or_insert(index);
        }
    }
    layers.into_iter().map(|((part, name), channels)| Layer { part, name, channels }).collect()
}

impl Layer {
    fn find(&self, names: [&str; 2]) -> Option<usize> {
        names.into_iter().find_map(|name| self.channels.get(name).copied())
    }

    /// The channels of [`Selection`], if this layer can be read as a picture.
    fn as_picture(&self, is_alone: bool) -> Option<(Rank, Vec<Option<usize>>)> {
        let colour = [["r", "red"], ["g", "green"], ["b", "blue"]].map(|names| self.find(names));
        let (alpha, luminance) = (self.find(["a", "alpha"]), self.find(["y", "luminance"]));
        let with_alpha = |colour: [_; 3]| colour.into_iter().chain(alpha.map(Some)).collect();
        let mut others = self.channels.values().copied().filter(|index| Some(*index) != alpha);
        let only = others.next().filter(|_| others.next().is_none());
        let present: Vec<usize> = colour.into_iter().flatten().collect();
        let has_chroma = self.find(["ry", "by"]).is_some();
        let (rank, colour) = match present[..] {
            [_, _, _] => (self.rank_as_colour(), colour),
            _ if has_chroma => return None,
            _ if luminance.is_some() && self.name.is_empty() => {
                (Rank::UnnamedLuminance, [luminance; 3])
            }
            [_, _] => (Rank::OneOrTwoChannels, colour),
            [one] => (Rank::OneOrTwoChannels, [Some(one); 3]),
            // Beside X and Z, a layer's Y is a coordinate.
            _ if only.is_some() && (is_alone || only == luminance) => {
                (Rank::OneOrTwoChannels, [only; 3])
            }
            // A matte is shown as grey.
            _ if is_alone && self.channels.len() == 1 => {
                return Some((Rank::OneOrTwoChannels, vec![alpha; 3]));
            }
            _ => return None,
        };
        Some((rank, with_alpha(colour)))
    }

    fn rank_as_colour(&self) -> Rank {
        let name = self.name.to_lowercase();
        match name.rsplit('.').next().unwrap_or_default() {
            _ if name.is_empty() => Rank::UnnamedColour,
            _ if name == "composite.combined" => Rank::Composite,
            last if PICTURE_NAMES.contains(&last) => Rank::NamedAsPicture,
            _ => Rank::Colour,
        }
    }
}

fn listed(names: impl Iterator<Item = String>) -> String {
    const MOST: usize = 12;
    let mut names: Vec<_> = names.take(MOST + 1).map(|name| format!("{name:?}")).collect();
    if let Some(last) = names.get_mut(MOST) {
        *last = "and more".to_owned();
    }
    names.join(", ")
}
