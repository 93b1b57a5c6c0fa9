//! The styles and the script, which are the same in every report. `npm run build` makes them from
//! `pages/`.

pub const STYLES: &str = include_str!("../assets/report.css");
pub const SCRIPT: &str = include_str!("../assets/report.js");

/// The SHA-256 of [`SCRIPT`] in base64, as a content security policy names it.
pub const SCRIPT_HASH: &str = include_str!("../assets/report.js.sha256");
