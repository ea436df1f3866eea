//! A slide of a PNG series or a GIF is drawn over the one before, and must show nothing of that.

use crate::support::*;
use std::io::Cursor;

/// It has a collection, in which arrows, objects and sentences come and go.
const DECK: &str = "semispace --theme dark --size 100x30";
const LAST_STEP: usize = 38;
const COMPARED_STEPS: [usize; 4] = [13, 26, 35, LAST_STEP];

fn pixels_of_png(path: &str) -> Vec<u8> {
    let mut decoder = png::Decoder::new(Cursor::new(std::fs::read(path).unwrap()));
    decoder.ignore_checksums(false);
    let mut reader = decoder.read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut pixels).unwrap();
    reader.finish().unwrap();
    pixels
}

/// What a viewer shows after each frame, as indices into the palette.
fn screens_of_gif(path: &str) -> Vec<Vec<u8>> {
    let frames = gif::DecodeOptions::new().read_info(std::fs::File::open(path).unwrap()).unwrap();
    let width = usize::from(frames.width());
    let mut screen = vec![u8::MAX; width * usize::from(frames.height())];
    let show = |frame: gif::Frame| {
        let rows = screen.chunks_mut(width).skip(frame.top.into());
        for (row, new_row) in rows.zip(frame.buffer.chunks(frame.width.into())) {
            for (shown, &new) in row[frame.left.into()..].iter_mut().zip(new_row) {
                if Some(new) != frame.transparent {
                    *shown = new;
                }
            }
        }
        screen.clone()
    };
    frames.into_iter().map(Result::unwrap).map(show).collect()
}

fn from(step: usize) -> String {
    format!("{DECK} --from {step} --to {LAST_STEP}")
}

#[test]
fn a_picture_in_a_series_is_the_same_as_when_it_comes_first() {
    let scratch = Scratch::new();
    export(&scratch, "all-%d.png", &from(0));
    let in_deck = |step: usize| pixels_of_png(&scratch.path(&format!("all-{:03}.png", step + 1)));
    for step in COMPARED_STEPS {
        export(&scratch, "part-%d.png", &from(step));
        assert!(in_deck(step) == pixels_of_png(&scratch.path("part-001.png")), "step {step}");
        assert!(in_deck(step) != in_deck(step - 1), "step {step}");
    }
}

#[test]
fn a_frame_of_an_animation_is_the_same_as_when_it_comes_first() {
    let scratch = Scratch::new();
    let deck = screens_of_gif(&export(&scratch, "all.gif", &from(0)));
    for step in COMPARED_STEPS {
        let part = screens_of_gif(&export(&scratch, "part.gif", &from(step)));
        assert!(deck[step..] == part && deck[step] != deck[step - 1], "step {step}");
    }
}

#[test]
fn a_picture_as_the_first_release_encoded_it_is_replaced() {
    let (scratch, mut bytes) = (Scratch::new(), Vec::new());
    let mut encoder = png::Encoder::new(&mut bytes, 64, 64);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    encoder.set_filter(png::Filter::Up);
    encoder.write_header().unwrap().write_image_data(&[u8::MAX; 64 * 64 * 4]).unwrap();
    scratch.write("old.png", bytes);
    assert_eq!(pixels_of_png(&export(&scratch, "old.png", "ex1")).len(), 1920 * 1080 * 3);
}

#[test]
#[cfg(target_os = "linux")]
fn a_slide_that_cannot_be_written_fails_the_export() {
    // The first is found while there are slides still to come, and the second only at the end.
    for number in [2, LAST_STEP + 1] {
        let (scratch, name) = (Scratch::new(), format!("deck-{number:03}.png"));
        std::os::unix::fs::symlink("/dev/full", scratch.path(&name)).unwrap();
        let outcome = scratch.garter(&format!("export {} -o deck.png", from(0)));
        assert_eq!(outcome.status, 2, "{}", outcome.stderr);
        assert_contains(&outcome.stderr, &format!("cannot write {name}: No space left"));
    }
}
