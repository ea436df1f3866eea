//! Holds the plan of whichever collector was chosen. There is no allocator for a `Box<dyn Plan>`.

use super::plan::Plan;
use crate::abi::Collector;

macro_rules! declare_plans {
    ($($(#[$doc:meta])* $variant:ident $name:literal $module:ident::$plan:ident, $phases:tt, $free:ident $traits:tt;)*) => {
        pub enum AnyPlan { $($variant(super::$module::$plan),)* }

        impl AnyPlan {
            pub const fn new(collector: Collector) -> AnyPlan {
                match collector {
                    $(Collector::$variant => AnyPlan::$variant(super::$module::$plan::new()),)*
                }
            }

            pub fn get(&mut self) -> &mut dyn Plan {
                match self { $(AnyPlan::$variant(plan) => plan,)* }
            }
        }
    };
}
catalogue!(declare_plans);
