//! Turns a program's text into a static x86-64 executable, without running any other tool.
//!
//! ```text
//! text ─ syntax ─▶ tree ─ resolve ─ lower ─▶ SSA ─┬─ frame ────────────────┬─ x86 ─ image ─▶ ELF
//!                                             -O  └─ optimise ─ registers ─┘
//! ```

mod binary_files;
mod diagnostic;
mod dialect;
pub mod explain;
mod frame;
mod image;
pub mod limits;
mod location;
mod lower;
mod optimise;
mod options;
mod registers;
mod resolve;
mod runtime_image;
mod source;
mod ssa;
mod syntax;
pub mod tree;
mod user_collector;
mod x86;

pub use diagnostic::{Diagnostic, Diagnostics, nearest, quote};
pub use dialect::Dialect;
pub use optimise::{PASSES, Pass};
pub use options::{Options, Purpose};
pub use registers::ALLOCATOR_NAME;
pub use source::{Source, SourceError};
pub use syntax::highlight::{Highlight, highlight};
pub use user_collector::UserCollector;

/// The executable's bytes, or everything that is wrong with the program.
pub fn compile(source: &Source, options: &Options) -> Result<Vec<u8>, Diagnostics> {
    let mut program = lowered(source, options)?;
    let optimises = options.optimises && !shows_its_stack(&program);
    if optimises {
        optimise::optimise(&mut program, options, |_, _| {});
    }
    let (runtime, listing) = emitted(&mut program, source, options, optimises);
    Ok(image::link(&runtime, &program, listing, source, options))
}

/// The passes that `-O` can do without. [`Options::left_out`] takes these, and [`ALLOCATOR_NAME`].
pub fn optional_passes() -> impl Iterator<Item = &'static str> {
    PASSES.iter().filter(|pass| !pass.is_required).map(|pass| pass.name)
}

/// Reads one expression in Garter's syntax, as a debugger's `print` needs.
pub fn parse_expression(text: &str) -> Result<tree::Tree, Diagnostics> {
    let mut diagnostics = Diagnostics::default();
    let tree = syntax::parse(text, Dialect::Garter, &mut diagnostics);
    diagnostics.into_result().map(|()| tree)
}

fn lowered(source: &Source, options: &Options) -> Result<ssa::Program, Diagnostics> {
    let mut diagnostics = Diagnostics::default();
    let tree = syntax::parse(source.text(), options.dialect, &mut diagnostics);
    let resolution = resolve::resolve(&tree, options.dialect.policy(), &mut diagnostics);
    diagnostics.into_result()?;
    Ok(lower::lower(&tree, &resolution, source, options))
}

/// With the user's own collector added, if there is one.
fn emitted(
    program: &mut ssa::Program,
    source: &Source,
    options: &Options,
    is_optimised: bool,
) -> (runtime_image::RuntimeImage, x86::Listing) {
    if let Some(collector) = &options.user_collector {
        let text = collector.source().after(source.text().len() as u32 + 1);
        let reading = user_collector::read(&text).expect("it was read without fault before");
        lower::lower_collector(program, &reading, text, options);
    }
    let runtime = runtime_image::RuntimeImage::new(options);
    let allocate = |function: &ssa::Function| {
        (is_optimised && !function.is_collectors).then(|| registers::allocate(function, options))
    };
    let listing = x86::emit(program, &runtime, allocate);
    (runtime, listing)
}

/// Such a program would print something else if it were optimised, so it is not.
fn shows_its_stack(program: &ssa::Program) -> bool {
    let mut all = program.functions.iter().flat_map(ssa::Function::instructions);
    all.any(|each| matches!(each.op, ssa::Op::Runtime(garter_runtime::abi::Service::PrintStack, _)))
}
