//! The renderer against closed forms, with samplers and textures made for the purpose.

mod film;
mod footprints;
mod geometry;
mod motion;
mod multisampling;
mod phong;
mod precision;
mod regions;
mod support;
mod transport;
