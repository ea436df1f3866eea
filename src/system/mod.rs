//! What every part of the command needs: failures, files, and safe text.

pub mod editor;
pub mod failure;
pub mod files;
pub mod platform;
pub mod slices;
pub mod sources;
pub mod text;
