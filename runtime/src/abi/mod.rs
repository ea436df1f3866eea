//! The contract between compiled code, the runtime and the tracer. Nothing here touches memory.
//!
//! An executable carries a [`Description`] of all this, in which things go by their names. So fields
//! and variants can be added and moved, but renaming one hides it in the recordings that exist.

/// Declares a record whose bytes are shared between processes or stored in an executable.
macro_rules! record {
    ($(#[$meta:meta])* pub struct $name:ident { $($(#[$doc:meta])* pub $field:ident: $type:ty,)* }) => {
        record!(@declare $(#[$meta])* pub struct $name { $($(#[$doc])* pub $field: $type,)* });

        impl $crate::abi::Fields for $name {
            fn describe(
                path: &dyn core::fmt::Display,
                offset: usize,
                out: &mut dyn core::fmt::Write,
            ) -> core::fmt::Result {
                writeln!(out, "{path} = {offset} {}", size_of::<Self>())?;
                $(<$type as $crate::abi::Fields>::describe(
                    &format_args!("{path}.{}", stringify!($field)),
                    offset + core::mem::offset_of!($name, $field),
                    out,
                )?;)*
                Ok(())
            }
        }
    };
    ($(#[$meta:meta])* pub struct $name:ident(pub $type:ty);) => {
        record!(@declare $(#[$meta])* pub struct $name(pub $type););

        impl $crate::abi::Fields for $name {}
    };
    (@declare $(#[$meta:meta])* pub struct $($rest:tt)*) => {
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

        impl $crate::abi::Coded for $name {
            const TITLE: &str = stringify!($name);
            const VARIANTS: &[(&str, Self)] = &[$((stringify!($variant), Self::$variant)),*];
        }
    };
}

mod collector;
mod description;
mod event;
mod machine;
pub mod memory_map;
mod object;
mod service;
mod state;
mod steps;
mod tables;
mod user;
mod value;

pub use collector::*;
pub use description::{Coded, Description, Fields};
pub use event::*;
pub use machine::Machine;
pub use object::*;
pub use service::*;
pub use state::*;
pub use steps::*;
pub use tables::*;
pub use user::*;
pub use value::*;
