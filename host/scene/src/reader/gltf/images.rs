//! A file's images, measured from their headers and then decoded side by side.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};

use rayon::prelude::*;

use super::document::Document;
use crate::reader::assets::{Assets, NO_TEXTURES_HINT};
use crate::texture::Layers;
use crate::{SceneError, decode, limits};

pub(super) const RESIZE_HINT: &str =
    "`npx @gltf-transform/cli resize --width 2048 --height 2048 IN OUT.glb` shrinks them";

/// The index of a texture's image. A WebP is taken where the file has nothing else.
pub(super) fn of_texture(document: &Document, texture: usize) -> Option<usize> {
    let texture = &document.root.textures[texture];
    let webp = || texture.extensions.as_ref()?.others.get("EXT_texture_webp")?["source"].as_u64();
    let sources = [Some(texture.source.value()), webp().map(|source| source as usize)];
    sources.into_iter().flatten().find(|&source| source < document.root.images.len())
}

pub(super) fn decode(
    document: &Document,
    wanted: BTreeSet<usize>,
    assets: &mut Assets,
) -> Result<HashMap<usize, Layers>, SceneError> {
    let refuse = |index, cause| {
        document.error(&format!("images[{index}]"), format!("{cause}{NO_TEXTURES_HINT}"))
    };
    let (mut encoded, mut texels, mut total_bytes) = (Vec::new(), 0_u64, 0);
    // Exporters often list one file as many images.
    let (mut first_with_uri, mut repeats) = (HashMap::new(), Vec::new());
    for index in wanted {
        let image = &document.root.images[index];
        let bytes = match (image.buffer_view, &image.uri) {
            (Some(view), _) => Cow::Borrowed(document.view(view)?),
            (None, Some(uri)) => {
                let first = *first_with_uri.entry(uri).or_insert(index);
                if first != index {
                    repeats.push((index, first));
                    continue;
                }
                Cow::Owned(
                    document.source.fetch(uri, assets).map_err(|cause| refuse(index, cause))?,
                )
            }
            (None, None) => {
                return Err(refuse(index, "the image has no uri or bufferView".to_owned()));
            }
        };
        let (width, height) =
            decode::size_in(&bytes, image.uri.as_deref().unwrap_or_default().as_ref())
                .unwrap_or_default();
        texels = texels.saturating_add(u64::from(width) * u64::from(height));
        assets
            .check_texels(texels)
            .map_err(|cause| refuse(index, format!("{cause}; {RESIZE_HINT}")))?;
        total_bytes += bytes.len() as u64;
        if total_bytes > limits::ASSET_BYTES {
            let limit = limits::ASSET_BYTES >> 20;
            return Err(refuse(index, format!("the images are past the limit of {limit} MiB")));
        }
        encoded.push((index, bytes));
    }
    let decode = |(index, bytes): (usize, Cow<[u8]>)| {
        let name = document.root.images[index].uri.as_deref().unwrap_or_default().as_ref();
        let layers = decode::decode(&bytes, name)
            .and_then(|decoded| Layers::of(decoded, name).map_err(|error| error.cause));
        (index, layers)
    };
    // The error is the first image's, whichever thread finds one first.
    let decoded: Vec<_> = encoded.into_par_iter().map(decode).collect();
    let mut images = HashMap::new();
    for (index, layers) in decoded {
        images.insert(index, layers.map_err(|cause| refuse(index, cause))?);
    }
    for (index, first) in repeats {
        images.insert(index, images[&first].clone());
    }
    Ok(images)
}
