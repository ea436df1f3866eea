//! The contract between compiled code, the runtime and the tracer. Nothing here touches memory.
//!
//! A recording holds an executable and its memory, so all this is part of the recording format:
//! a field keeps its place and a variant its number, and new ones go at the end.

/// Declares a record whose bytes are shared between processes or stored in an executable.
macro_rules! record {
    ($(#[$meta:meta])* pub struct $($rest:tt)*) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[cfg_attr(not(image), derive(bytemuck::Pod, bytemuck::Zeroable))]
        #[repr(C)]
        pub struct $($rest)*
    };
}

/// Declares an enum that is stored as a number.
macro_rules! coded {
    ($(#[$meta:meta])* pub enum $name:ident { $($(#[$doc:meta])* $variant:ident,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub enum $name { $($(#[$doc])* $variant,)* }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub const fn code(self) -> u32 {
                self as u32
            }

            pub fn from_code(code: u32) -> Option<Self> {
                Self::ALL.get(code as usize).copied()
            }
        }
    };
}

mod collector;
mod event;
pub mod memory_map;
mod object;
mod service;
mod state;
mod steps;
mod tables;
mod user;
mod value;

pub use collector::*;
pub use event::*;
pub use object::*;
pub use service::*;
pub use state::*;
pub use steps::*;
pub use tables::*;
pub use user::*;
pub use value::*;
