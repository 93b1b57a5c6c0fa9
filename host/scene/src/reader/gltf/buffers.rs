//! A file's bytes: in its binary chunk, in data URIs, or in the files beside it.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use gltf::json::buffer;
use percent_encoding::percent_decode_str;

use super::source::Source;
use crate::error::excerpt;
use crate::reader::assets::Assets;
use crate::{SceneError, files, limits};

/// A buffer's bytes, or why they cannot be had, which counts only if it is used.
pub(super) type Buffer<'a> = Result<Cow<'a, [u8]>, String>;

pub(super) fn load<'a>(
    source: &Source,
    buffers: &[buffer::Buffer],
    mut binary: Option<Cow<'a, [u8]>>,
    assets: &mut Assets,
) -> Result<Vec<Buffer<'a>>, SceneError> {
    let check = |bytes: u64| match bytes > limits::ASSET_BYTES {
        true => Err(source.error(
            "buffers",
            format!("the buffers are past the limit of {} MiB", limits::ASSET_BYTES >> 20),
        )),
        false => Ok(()),
    };
    check(buffers.iter().map(|buffer| buffer.byte_length.0).fold(0, u64::saturating_add))?;
    let mut total = 0;
    let load = |buffer: &buffer::Buffer| {
        let bytes = match &buffer.uri {
            Some(uri) => source.fetch(uri, assets).map(Cow::Owned),
            None => binary.take().ok_or_else(|| "the buffer has no uri".to_owned()),
        };
        total += bytes.as_ref().map_or(0, |bytes| bytes.len() as u64);
        check(total).map(|()| bytes)
    };
    buffers.iter().map(load).collect()
}

impl Source<'_> {
    /// What a URI holds or names. The error is a cause, ready for a message.
    pub fn fetch(&self, uri: &str, assets: &mut Assets) -> Result<Vec<u8>, String> {
        let uri = uri.trim();
        let (scheme, rest) = uri.split_once(':').unwrap_or_default();
        let name = if scheme.eq_ignore_ascii_case("data") {
            return embedded(rest);
        } else if scheme.eq_ignore_ascii_case("file") {
            rest.strip_prefix("//").unwrap_or(rest)
        } else if scheme.len() > 1 && rest.starts_with("//") {
            let hint = "save it beside the model, and give its name here";
            return Err(format!(
                "nothing is downloaded, so \"{}\" is not read; {hint}",
                excerpt(uri)
            ));
        } else {
            uri
        };
        // Some writers leave a name as it is, with any percent sign.
        let names = [&*percent_decode_str(name).decode_utf8_lossy(), name]
            .map(|name| files::beside(self.path, name));
        let file = (assets.find(names.concat()))
            .map_err(|tried| format!("cannot find \"{}\"; {tried}", excerpt(name)))?;
        files::read_bytes(&file.path, limits::ASSET_BYTES).map_err(|error| error.to_string())
    }
}

/// The bytes of a data URI (RFC 2397), from what follows its scheme.
fn embedded(uri: &str) -> Result<Vec<u8>, String> {
    const BASE64: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        GeneralPurposeConfig::new()
            .with_decode_padding_mode(DecodePaddingMode::Indifferent)
            .with_decode_allow_trailing_bits(true),
    );
    let (header, data) = uri.split_once(',').ok_or("the data URI has no comma")?;
    let data = Cow::from(percent_decode_str(data));
    match header.to_ascii_lowercase().ends_with(";base64") {
        true => BASE64.decode(data).map_err(|error| format!("the base64 is damaged ({error})")),
        false => Ok(data.into_owned()),
    }
}
