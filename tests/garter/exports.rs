//! What `export` writes, as far as that can be told with no other program.

use crate::support::*;
use std::path::Path;

#[test]
fn pictures_come_singly_or_in_series() {
    let scratch = Scratch::new();
    let svg = std::fs::read_to_string(export(&scratch, "one.svg", "ex4 --at redirect")).unwrap();
    assert_contains(&svg, "<title>Redirect: before anything moves");
    assert!(!svg.contains('┏') && svg.contains("@font-face"));
    let picture = std::fs::read(export(&scratch, "one.png", "ex4")).unwrap();
    let picture = png::Decoder::new(std::io::Cursor::new(picture)).read_info().unwrap();
    assert_eq!(picture.info().size(), (1920, 1080));
    export(&scratch, "series.png", "ex2 --from mark --to forward --theme dark --panes heap");
    let numbered =
        |number: u32| Path::new(&scratch.path(&format!("series-{number:03}.png"))).exists();
    assert!(numbered(1) && numbered(7) && !numbered(8));

    let animation = std::fs::File::open(export(&scratch, "ex2.gif", "ex2 --by phase")).unwrap();
    assert_eq!(gif::DecodeOptions::new().read_info(animation).unwrap().into_iter().count(), 7);
}

/// Each `<text>` of an SVG: its left, its baseline, its right, and the whole element.
fn lettering(svg: &str) -> Vec<([f32; 3], &str)> {
    let place = |element: &str| {
        let [x, y, length] = [" x=\"", " y=\"", " textLength=\""].map(|name| {
            element.split_once(name).unwrap().1.split('"').next().unwrap().parse::<f32>().unwrap()
        });
        [x, y, x + length]
    };
    svg.lines().filter(|line| line.starts_with("<text")).map(|it| (place(it), it)).collect()
}

#[test]
fn prose_is_proportional_and_larger_than_code() {
    let scratch = Scratch::new();
    let svg = std::fs::read_to_string(export(&scratch, "one.svg", "ex4 --at redirect")).unwrap();
    let element = |words| lettering(&svg).into_iter().find(|it| it.1.contains(words)).unwrap().1;
    for words in [">ex4.gtr<", ">stack<", ">Redirect: before"] {
        assert_contains(element(words), "class=\"p\"");
    }
    assert_contains(element(">Redirect: before"), "font-size=\"26\"");
    assert_contains(element(">1000<"), "monospace");
    assert!(svg.len() < 130_000);
}

#[test]
fn a_slide_shows_the_current_part_of_a_long_line_and_not_the_flags() {
    let scratch = Scratch::new();
    for terms in [30, 400] {
        let text =
            format!("// garter: --heap 2\n(1, 2); {0}(777, 888); {0}0", "10 + 1; ".repeat(terms));
        let program = scratch.write("long.gtr", text);
        for size in ["50x16", "94x26", "126x35"] {
            let what = format!("{program} --at mark --size {size} --panes source");
            let svg = std::fs::read_to_string(export(&scratch, "long.svg", &what)).unwrap();
            assert!(svg.contains(">777<") && svg.contains(">888<") && !svg.contains("garter:"));
            let all = lettering(&svg);
            for (index, ([left, y, right], element)) in all.iter().enumerate() {
                let is_under = |it: &&([f32; 3], _)| {
                    it.0[1] == *y && it.0[0] + 0.2 < *right && left + 0.2 < it.0[2]
                };
                assert_eq!(all[..index].iter().find(is_under), None, "{size}: {element}");
            }
        }
    }
}

#[test]
fn the_transcript_tells_what_the_picture_shows() {
    let scratch = Scratch::new();
    insta::assert_snapshot!(std::fs::read_to_string(export(&scratch, "ex2.txt", "ex2")).unwrap());
}

#[test]
fn a_recording_exports_as_its_program_does() {
    let scratch = Scratch::new();
    let recording =
        crate::recordings::record(&scratch, "demos/ex3.gtr --heap 4").replace("replay ", "");
    let [live, replayed] = ["demos/ex3.gtr --heap 4", &recording]
        .map(|what| std::fs::read(export(&scratch, "ex3.html", what)).unwrap());
    assert!(live == replayed);
}

#[test]
fn the_map_of_a_large_heap_is_tinted_and_makes_a_small_file() {
    let scratch = Scratch::new();
    let program = scratch.write("churn.gtr", "let n = 0 in while n < 9000: (n, n); n := n + 1 end");
    let [svg, tex] = ["map.svg", "map.tex"].map(|name| {
        let file = export(&scratch, name, &format!("{program} --heap 20000 --at end"));
        std::fs::read_to_string(file).unwrap()
    });
    assert_contains(&svg, "each is ");
    assert!(!svg.contains('░') && tex.len() < 200_000, "{} bytes of TeX", tex.len());
}
