//! Everything that runs inside a Garter process, and the definitions that others need to read one.
//!
//! These sources are built twice. As an ordinary library they give the compiler and the tracer
//! [`abi`] and [`print`]. With `--cfg image` (see `build.rs`) they are a static executable that
//! lacks only a program; [`image`] hands out its bytes.

#![no_std]
#![cfg_attr(image, no_main)]

#[macro_use]
mod catalogue;

pub mod abi;
pub mod print;

// These use x86-64 assembly and belong only in an image, so that the library builds on any host.
// Clippy does not run on the images, so it is shown them here, where nothing calls them.
#[cfg(any(image, all(clippy, target_arch = "x86_64")))]
#[cfg_attr(not(image), allow(dead_code))]
mod collectors;
#[cfg(any(image, all(clippy, target_arch = "x86_64")))]
#[cfg_attr(not(image), allow(dead_code))]
mod heap;
#[cfg(any(image, all(clippy, target_arch = "x86_64")))]
#[cfg_attr(not(image), allow(dead_code))]
mod machine;
#[cfg(any(image, all(clippy, target_arch = "x86_64")))]
#[cfg_attr(not(image), allow(dead_code))]
mod process;
#[cfg(any(image, all(clippy, target_arch = "x86_64")))]
#[cfg_attr(not(image), allow(dead_code))]
mod report;

/// The runtime as a static ELF. A `traced` one announces its steps to a debugger.
#[cfg(not(image))]
pub fn image(layout: abi::Layout, traced: bool) -> &'static [u8] {
    match (layout, traced) {
        (abi::Layout::Bare, false) => include_bytes!(concat!(env!("OUT_DIR"), "/bare")),
        (abi::Layout::Bare, true) => include_bytes!(concat!(env!("OUT_DIR"), "/bare-traced")),
        (abi::Layout::Headed, false) => include_bytes!(concat!(env!("OUT_DIR"), "/headed")),
        (abi::Layout::Headed, true) => include_bytes!(concat!(env!("OUT_DIR"), "/headed-traced")),
    }
}

/// The text of [`abi::Description`].
#[cfg(not(image))]
pub const DESCRIPTION: &str = include_str!(concat!(env!("OUT_DIR"), "/description.txt"));

/// The collectors' own text by path, for a debugger that steps into them.
#[cfg(not(image))]
pub const SOURCES: &[(&str, &str)] = &include!(concat!(env!("OUT_DIR"), "/sources.rs"));
