//! The renderer against closed forms, with samplers and textures made for the purpose.

mod cut_outs;
mod film;
mod footprints;
mod geometry;
mod light_2d;
mod materials;
mod models;
mod motion;
mod multisampling;
mod phong;
mod precision;
mod regions;
mod shadow_maps;
mod support;
mod transport;
