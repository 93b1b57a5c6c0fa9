//! Rankings and output files, on runs made up so that the right answer is known.

mod fixture;
mod output;
mod ranking;
mod single;
mod summary;
