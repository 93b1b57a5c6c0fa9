//! Windows cannot copy a process, and macOS's own libraries are not safe to use in a copy.

use crate::wire::Request;

#[expect(dead_code, reason = "no copy is ever made here")]
pub enum Forked {
    Original(Child),
    Copy(Parent),
}

pub fn fork(_expected_threads: usize) -> Option<Forked> {
    None
}

pub struct Parent;

impl Parent {
    pub fn answer(&mut self, _output: &[u8], _goes_on: bool) -> Option<Request> {
        None
    }
}

pub struct Child;

impl Child {
    pub fn pass(&mut self, _request: &Request) {}

    pub fn wait_for_output(&mut self) -> (Vec<u8>, bool) {
        unreachable!("no copy is ever made here")
    }
}
