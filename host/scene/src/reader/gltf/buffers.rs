//! A file's bytes: in its binary chunk, in data URIs, or in the files beside it.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use gltf::json::{Index, buffer};
use percent_encoding::percent_decode_str;

use super::document::{Buffer, Document};
use crate::error::excerpt;
use crate::reader::assets::Assets;
use crate::{SceneError, files, limits};

pub(super) fn load<'a>(
    document: &Document,
    mut binary: Option<Cow<'a, [u8]>>,
    assets: &mut Assets,
) -> Result<Vec<Buffer<'a>>, SceneError> {
    let check = |bytes: u64| match bytes > limits::ASSET_BYTES {
        true => Err(document.error(
            "buffers",
            format!("the buffers are past the limit of {} MiB", limits::ASSET_BYTES >> 20),
        )),
        false => Ok(()),
    };
    let buffers = &document.root.buffers;
    check(buffers.iter().map(|buffer| buffer.byte_length.0).fold(0, u64::saturating_add))?;
    let mut total = 0;
    let load = |buffer: &buffer::Buffer| {
        let bytes = match &buffer.uri {
            Some(uri) => document.fetch(uri, assets).map(Cow::Owned),
            None => binary.take().ok_or_else(|| "the buffer has no uri".to_owned()),
        };
        total += bytes.as_ref().map_or(0, |bytes| bytes.len() as u64);
        check(total).map(|()| bytes)
    };
    buffers.iter().map(load).collect()
}

impl Document<'_> {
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

    pub fn view(&self, index: Index<buffer::View>) -> Result<&[u8], SceneError> {
        let view = &self.root.buffer_views[index.value()];
        let buffer = (self.buffers[view.buffer.value()].as_ref())
            .map_err(|cause| self.error(&format!("buffers[{}].uri", view.buffer), cause))?;
        let (start, length) = (view.byte_offset.unwrap_or_default().0, view.byte_length.0);
        let bytes = buffer.get(start as usize..).and_then(|rest| rest.get(..length as usize));
        bytes.ok_or_else(|| {
            let (end, size) = (start.saturating_add(length), buffer.len());
            let cause =
                format!("this ends at byte {end} of a buffer of {size}; is the file cut short?");
            self.error(&format!("bufferViews[{index}]"), cause)
        })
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
