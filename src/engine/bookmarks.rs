//! Steps that have been given names.

use garter_tracer::Step;
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Bookmarks(BTreeMap<String, Step>);

impl Bookmarks {
    pub fn all(&self) -> &BTreeMap<String, Step> {
        &self.0
    }

    pub fn get(&self, name: &str) -> Option<Step> {
        self.0.get(name).copied()
    }

    pub fn set(&mut self, name: String, step: Step) {
        self.0.insert(name, step);
    }

    /// A name for `step`, when the user has chosen none.
    pub fn unused_name(&self, step: Step) -> String {
        let mut letters = ('a'..='z').map(String::from);
        letters.find(|name| !self.0.contains_key(name)).unwrap_or_else(|| format!("at{step}"))
    }

    pub(super) fn remove_if(&mut self, is_unwanted: impl Fn(&str) -> bool) {
        self.0.retain(|name, _| !is_unwanted(name));
    }
}
