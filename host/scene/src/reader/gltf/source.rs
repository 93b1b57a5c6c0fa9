//! A file's path and JSON text, and the messages that point into it.

use std::path::Path;

use crate::reader::assets::Assets;
use crate::{Notice, SceneError, json};

pub(super) struct Source<'a> {
    pub path: &'a Path,
    pub text: String,
}

impl Source<'_> {
    /// `key` is the way to the value at fault, as in `meshes[0].name`.
    pub fn error(&self, key: &str, cause: impl Into<String>) -> SceneError {
        SceneError::new(self.path, Some(json::place_of(&self.text, key)), cause)
    }

    pub fn notice(&self, assets: &mut Assets, key: &str, text: impl Into<String>) {
        Notice::record(&mut assets.notices, text.into(), |text| self.error(key, text));
    }
}
