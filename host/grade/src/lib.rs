//! Verdicts, diagnosis, rubrics and gradebooks.
//!
//! No score over a whole image can grade antialiasing: a row's shift costs more than a wrong
//! filter. So a [`Matcher`] renders each correct way to do a case, and each likely mistake, at the
//! pixels where they differ, and asks which of them an image is. Those renders come from a plain
//! model of the textbook techniques in this crate, never from a plugin, so that editing a plugin
//! cannot change what counts as right.

mod case;
pub mod course;
pub mod evidence;
pub mod export;
mod finding;
pub mod gradebook;
pub mod matcher;
pub mod model;
mod rubric;
mod score;

pub use case::{Case, Filtering, Technique};
pub use finding::{Cause, Finding, Judgement};
pub use matcher::{Matcher, Policy};
pub use model::ModelScene;
pub use rubric::Rubric;
pub use score::{Outcome, score};
