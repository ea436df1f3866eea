//! What a state looks like: in words, as a scene, and painted for a terminal or a slide.

pub(crate) mod keys;
pub mod narrate;
pub(crate) mod paint;
pub(crate) mod scene;
