//! Exporting a deck as pixels, and compiling it as TeX.

use crate::measure::*;
use crate::support::{Scratch, files_in};

const ROUNDS: usize = 7;

pub fn exports() {
    heading(&["deck", "slides", "PNG size", "PNG, ms a slide", "GIF, ms a slide", "pdflatex, s"]);
    for (name, deck) in [("lecture", "lecture".into()), ("full.lesson", workload("full.lesson"))] {
        let (scratch, pictures) = (Scratch::new(), Scratch::new());
        let export = |output: &str| Job::garter(&format!("export {deck} -o {output}"));
        let [png, gif] =
            race(ROUNDS, [export(&pictures.path("x.png")), export(&scratch.path("x.gif"))]);
        let files = files_in(&pictures.path(""));
        let first = std::io::Cursor::new(std::fs::read(&files[0]).unwrap());
        let (width, height) = png::Decoder::new(first).read_info().unwrap().info().size();

        let (tex, folder) = (scratch.path("x.tex"), scratch.path(""));
        export(&tex).output();
        let compile = format!("pdflatex -interaction=nonstopmode -output-directory {folder} {tex}");
        let [pdflatex] = race(3, [Job::new(&compile).expecting("Output written")]);

        let slides = files.len();
        let [png, gif] = [png, gif].map(|seconds| seconds * 1e3 / slides as f64);
        println!("| {name} | {slides} | {width}×{height} | {png:.1} | {gif:.1} | {pdflatex:.1} |");
    }

    println!();
    heading(&["ms a slide / peak MiB", "500 slides", "5,000 slides"]);
    for format in ["png", "gif", "tex"] {
        let [short, long] = [500, 5000].map(|slides| {
            let (scratch, program) = (Scratch::new(), workload("suite/queue.gtr"));
            let (last, output) = (slides - 1, scratch.path(&format!("x.{format}")));
            let part = format!("--input 100 --by step --to {last} --size 94x26");
            let line = format!("export {program} {part} -o {output}");
            let Cost { seconds, mebibytes } = Job::garter(&line).cost();
            format!("{:.1} / {mebibytes:.0}", seconds * 1e3 / f64::from(slides))
        });
        println!("| .{format} | {short} | {long} |");
    }
}
