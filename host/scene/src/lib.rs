//! Scene files, models, configs and textures, read into a checked model.
//!
//! Whatever leaves this crate is finite and within the [`limits`], so the renderer checks no input.

mod config;
mod decode;
mod digest;
mod error;
mod files;
mod hash;
mod image_file;
pub mod ini;
pub mod json;
pub mod limits;
mod loose_numbers;
mod maps;
mod mesh;
mod model;
mod obj;
mod pattern;
mod reader;
mod rows;
mod spelling;
mod texels;
mod texture;

pub use config::Config;
pub use error::{Notice, Place, SceneError};
pub use files::read_text;
pub use image_file::{ImageFile, StoredImage};
pub use maps::{Alpha, Map, Maps, UvSet};
pub use model::*;
pub use pattern::Pattern;
pub use reader::{LoadOptions, SCENE_SCHEMA};
pub use rows::Rows;
pub use spelling::{key_hint, nearest_name};
pub use texels::{ColourSpace, Image, linear_from_srgb};
pub use texture::{Role, Texture, Wrap};
