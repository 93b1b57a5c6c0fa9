//! Verdicts, diagnosis, rubrics and gradebooks.
//!
//! No score over a whole image can grade a ray tracer: a row's shift costs more than a wrong filter.
//! So a [`Judge`] fits a model of the student's program to each image, and [`score`] charges the
//! fewest causes that account for them all. A plugin runs in aalab's own renderer, so a [`Matcher`]
//! holds its trial to whole renders of each right way and each likely mistake. Both rest on a plain
//! model of the textbook techniques in this crate, never on a plugin, so that editing a plugin cannot
//! change what counts as right.

mod case;
pub mod course;
pub mod evidence;
pub mod export;
mod finding;
pub mod gradebook;
mod judge;
pub mod matcher;
pub mod model;
mod rubric;
mod score;

pub use case::{Case, Filtering, Technique};
pub use finding::{Cause, Finding, Judgement, Likeness};
pub use judge::Judge;
pub use matcher::{Matcher, Policy};
pub use model::ModelScene;
pub use rubric::Rubric;
pub use score::{Outcome, score};
