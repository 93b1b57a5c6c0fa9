//! The mutation suite: right and wrong solutions, graded by the real command.
//!
//! `cargo xtask test` builds aalab first. The tests that need the course's data are ignored, and
//! run from `.ci/steps/grading-mutations.sh`.

mod altered;
mod combined;
mod course;
mod plugin_edits;
mod solutions;
mod student;
mod tally;
