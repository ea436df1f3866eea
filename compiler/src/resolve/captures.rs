//! Decides which functions need a closure in the heap.
//!
//! A function that uses only other static functions is static itself. The largest such set is
//! found by assuming that all are, and spreading the news of each that turns out not to be.

use super::Resolution;
use crate::tree::FunctionId;
use rustc_hash::{FxHashMap, FxHashSet};

/// Removes from every function's captures the static functions, and its own name.
pub fn drop_static_functions(resolution: &mut Resolution) {
    let Resolution { variables, captures, own_names, .. } = resolution;
    let mut users: FxHashMap<FunctionId, Vec<FunctionId>> = FxHashMap::default();
    let mut news = Vec::new();
    for (user, free) in captures.iter() {
        for &binder in free {
            match variables[binder].known_function() {
                Some(used) => users.entry(used).or_default().push(user),
                None => news.push(user),
            }
        }
    }
    let mut in_heap = FxHashSet::default();
    while let Some(function) = news.pop() {
        if in_heap.insert(function) {
            news.extend(users.remove(&function).unwrap_or_default());
        }
    }
    for (function, free) in captures.iter_mut() {
        free.retain(|&binder| match variables[binder].known_function() {
            Some(used) => in_heap.contains(&used) && own_names.get(function) != Some(&binder),
            None => true,
        });
    }
}
