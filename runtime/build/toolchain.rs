//! Finds what it takes to build for x86-64 Linux on this host, or says what to install.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::{fs, process::Command};

pub const TARGET: &str = "x86_64-unknown-linux-gnu";

/// The arguments that make `rustc` link an image.
pub fn linker_arguments(rustc: &str, host: &str) -> Result<Vec<String>, String> {
    let libraries = |target| {
        let folder = output_of(rustc, &["--print=target-libdir", "--target", target]);
        PathBuf::from(folder.unwrap_or_default().trim())
    };
    if !has_core(&libraries(TARGET)) {
        return Err(format!(
            "Garter compiles programs for x86-64 Linux, so it needs Rust's library for that. \
             Run `rustup target add {TARGET}`, and build again. \
             If your Rust did not come from rustup, get it from https://rustup.rs first."
        ));
    }
    let using = |linker, flavour| {
        Ok(vec![format!("-Clinker={linker}"), format!("-Clinker-flavor={flavour}")])
    };
    // The rustc of Fedora, Nix and others has no linker of its own.
    if libraries(host).with_file_name("bin").join(format!("rust-lld{EXE_SUFFIX}")).exists() {
        return using("rust-lld", "ld.lld");
    }
    if output_of("ld.lld", &["--version"]).is_some() {
        return using("ld.lld", "ld.lld");
    }
    let knows_target =
        |ld: &&str| output_of(ld, &["-V"]).is_some_and(|it| it.contains("elf_x86_64"));
    match ["ld.bfd", "x86_64-linux-gnu-ld", "ld"].into_iter().find(knows_target) {
        Some(ld) => using(ld, "ld"),
        None => Err("Garter needs a linker for x86-64 Linux, and this rustc has no rust-lld. \
                     Install the package `lld`, or Rust from https://rustup.rs, and build again."
            .into()),
    }
}

fn has_core(libraries: &Path) -> bool {
    let mut files = fs::read_dir(libraries).into_iter().flatten().flatten();
    files.any(|file| file.file_name().to_string_lossy().starts_with("libcore-"))
}

/// `None` if it is missing or fails.
fn output_of(program: &str, arguments: &[&str]) -> Option<String> {
    let output = Command::new(program).args(arguments).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into())
}
