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
