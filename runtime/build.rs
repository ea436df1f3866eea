//! Links this package's own sources into the static executables that the compiler adds programs to.
//!
//! There is one image for each object layout, with and without support for the tracer, so that
//! neither choice costs a branch at run time.

// `abi` asks whether it is in an image, which this script declares only for the package.
#![allow(unexpected_cfgs)]

#[macro_use]
#[path = "src/catalogue.rs"]
mod catalogue;
// Only its description is wanted here.
#[allow(dead_code, unused_imports)]
#[path = "src/abi/mod.rs"]
mod abi;
#[path = "build/toolchain.rs"]
mod toolchain;

use std::path::{Path, PathBuf};
use std::{env, fs, process::Command};

fn main() {
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rerun-if-changed=image.ld");
    println!("cargo::rustc-check-cfg=cfg(image, headed, traced)");

    let variable = |name| env::var(name).unwrap_or_else(|_| panic!("cargo sets {name}"));
    let out = PathBuf::from(variable("OUT_DIR"));
    let linker = match toolchain::linker_arguments(&variable("RUSTC"), &variable("HOST")) {
        Ok(arguments) => arguments,
        Err(advice) => return println!("cargo::error={advice}"),
    };
    let images: [(&str, &[&str]); 4] = [
        ("bare", &[]),
        ("bare-traced", &["traced"]),
        ("headed", &["headed"]),
        ("headed-traced", &["headed", "traced"]),
    ];
    let builds = images.map(|(name, switches)| {
        Command::new(variable("RUSTC"))
            .args(["src/lib.rs", "--crate-name=garter_runtime", "--crate-type=bin"])
            .args(["--edition=2024", "--target", toolchain::TARGET, "--cfg=image"])
            .args(switches.iter().map(|switch| format!("--cfg={switch}")))
            .args(["-Copt-level=3", "-Clto", "-Ccodegen-units=1", "-Cpanic=abort"])
            .args(["-Cdebuginfo=line-tables-only", "-Crelocation-model=static"])
            .args(&linker)
            .arg("-Clink-arg=-Timage.ld")
            .arg(format!("--remap-path-prefix={}=runtime", variable("CARGO_MANIFEST_DIR")))
            .arg("-o")
            .arg(out.join(name))
            .spawn()
            .expect("rustc starts")
    });
    let entries = ["src/collectors", "src/heap"]
        .into_iter()
        .flat_map(|folder| files_in(Path::new(folder)))
        .map(|path| {
            // These go into executables, which are the same whatever host made them.
            let name = path.strip_prefix("src").unwrap().to_string_lossy().replace('\\', "/");
            let text = fs::read_to_string(&path).expect("a source is text").replace("\r\n", "\n");
            format!("({name:?}, {text:?}),")
        });
    fs::write(out.join("sources.rs"), format!("[{}]", entries.collect::<String>()))
        .expect("OUT_DIR is writable");
    fs::write(out.join("description.txt"), abi::Description.to_string())
        .expect("OUT_DIR is writable");
    for mut build in builds {
        assert!(build.wait().expect("rustc ends").success(), "the runtime did not link");
    }
}

/// In order, so that every build gives the same bytes.
fn files_in(path: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(path) else { return vec![path.into()] };
    let mut files: Vec<_> = entries.flatten().flat_map(|entry| files_in(&entry.path())).collect();
    files.retain(|file| file.extension().is_some_and(|it| it == "rs"));
    files.sort();
    files
}
