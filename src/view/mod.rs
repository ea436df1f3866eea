//! What a state looks like: in words, as a scene, and painted for a terminal or a slide.

pub(crate) mod keys;
pub mod narrate;
pub mod paint;
pub mod scene;
pub(crate) mod sheet;
