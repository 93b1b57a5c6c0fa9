//! One module for each subcommand.

pub mod autograder;
pub mod bench;
pub mod bless;
pub mod cache;
pub mod check;
pub mod compare;
pub mod completions;
pub mod grade;
pub mod header;
pub mod merge;
pub mod mipmap;
pub mod new_plugin;
pub mod plugins;
pub mod points;
pub mod rank;
pub mod render;
pub mod report;
pub mod resize;
pub mod run;
pub mod schema;
pub mod supervise;
pub mod view;
pub mod worker;
