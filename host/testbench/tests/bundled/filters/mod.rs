//! The bundled texture filters, loaded as libraries and held to closed forms.

mod closed_forms;
mod ground_plane;
mod known_faults;
mod projected_lanczos;
mod properties;
mod support;
