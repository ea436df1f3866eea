//! Turns a program's text into a static x86-64 executable, without running any other tool.
//!
//! ```text
//! text ─ syntax ─▶ tree ─ resolve ─ lower ─▶ SSA ─ frame ─ x86 ─▶ code ─ image ─▶ ELF + DWARF
//! ```

mod diagnostic;
mod dialect;
mod frame;
mod image;
pub mod limits;
mod lower;
mod options;
mod resolve;
mod runtime_image;
mod source;
mod ssa;
mod syntax;
pub mod tree;
mod x86;

pub use diagnostic::{Diagnostic, Diagnostics, nearest};
pub use dialect::Dialect;
pub use options::{Options, Purpose};
pub use source::{Source, SourceError};
pub use syntax::highlight::{Highlight, highlight};

/// The executable's bytes, or everything that is wrong with the program.
pub fn compile(source: &Source, options: &Options) -> Result<Vec<u8>, Diagnostics> {
    let mut diagnostics = Diagnostics::default();
    let tree = syntax::parse(source.text(), options.dialect, &mut diagnostics);
    let resolution = resolve::resolve(&tree, options.dialect.policy(), &mut diagnostics);
    diagnostics.into_result()?;
    let program = lower::lower(&tree, &resolution, source, options);
    let runtime = runtime_image::RuntimeImage::new(options);
    let listing = x86::emit(&program, &runtime);
    Ok(image::link(&runtime, &program, listing, source, options))
}

/// Reads one expression in Garter's syntax, as a debugger's `print` needs.
pub fn parse_expression(text: &str) -> Result<tree::Tree, Diagnostics> {
    let mut diagnostics = Diagnostics::default();
    let tree = syntax::parse(text, Dialect::Garter, &mut diagnostics);
    diagnostics.into_result().map(|()| tree)
}
