//! Everything that runs inside a Garter process, and the definitions that others need to read one.
//!
//! These sources are built twice. As an ordinary library they give the compiler and the tracer
//! [`abi`] and [`print`]. With `--cfg image` (see `build.rs`) they are a static executable that
//! lacks only a program; [`image`] hands out its bytes.

#![no_std]
#![cfg_attr(image, no_main)]

pub mod abi;
pub mod print;

// The library build compiles these too, so that the lints see them, but only an image runs them.
#[cfg_attr(not(image), allow(dead_code))]
mod collectors;
#[cfg_attr(not(image), allow(dead_code))]
mod heap;
#[cfg_attr(not(image), allow(dead_code))]
mod machine;
#[cfg_attr(not(image), allow(dead_code))]
mod process;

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

/// The collectors' own text by path, for a debugger that steps into them.
#[cfg(not(image))]
pub const SOURCES: &[(&str, &str)] = {
    macro_rules! with_text {
        ($($path:literal)*) => { &[$(($path, include_str!($path))),*] };
    }
    with_text!(
        "collectors/mod.rs" "collectors/sizing.rs" "collectors/phases.rs" "collectors/marking.rs"
        "collectors/copying.rs" "collectors/free_list.rs" "collectors/mark_compact.rs"
        "collectors/mark_sweep.rs" "collectors/semispace.rs" "collectors/generational.rs"
        "collectors/incremental.rs" "collectors/immix/mod.rs" "collectors/immix/blocks.rs"
        "collectors/immix/allocator.rs" "heap/mod.rs" "heap/object.rs" "heap/roots.rs"
        "heap/marks.rs" "heap/births.rs" "collectors/own/mod.rs" "collectors/own/primitives.rs"
    )
};
