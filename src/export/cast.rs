//! `.cast`: asciicast v2, with a marker at each phase.

use super::{Exporter, Settings, Slide};
use crate::system::failure::{Result, cannot};
use crate::view::paint;
use ratatui::{buffer::Buffer, layout::Rect};
use serde_json::json;

const CLEAR_AND_HIDE_CURSOR: &str = "\x1b[2J\x1b[?25l";
const RESET_AND_SHOW_CURSOR: &str = "\x1b[0m\x1b[?25h";

struct Cast {
    settings: Settings,
    shown: Option<Buffer>,
    lines: Vec<serde_json::Value>,
    seconds: f64,
}

pub fn start(settings: Settings) -> Box<dyn Exporter> {
    Box::new(Cast { settings, shown: None, lines: Vec::new(), seconds: 0.0 })
}

impl Exporter for Cast {
    fn add(&mut self, slide: &Slide) -> Result<()> {
        let (size, Settings { theme, ascii, title, milliseconds, .. }) =
            (slide.scene.size, &self.settings);
        let mut buffer = Buffer::empty(Rect::new(0, 0, size.columns, size.rows));
        let mut bytes = Vec::new();
        let before = self.shown.take().unwrap_or_else(|| {
            self.lines.push(
                json!({ "version": 2, "width": size.columns, "height": size.rows, "title": title }),
            );
            bytes.extend(CLEAR_AND_HIDE_CURSOR.as_bytes());
            buffer.clone()
        });
        paint::Terminal { theme: *theme, ascii: *ascii, colours: paint::Colours::Millions }
            .paint(&slide.scene, &mut buffer);
        paint::write_changes(&before, &buffer, &mut bytes).map_err(cannot("draw a slide"))?;
        self.lines.push(json!([self.seconds, "o", String::from_utf8_lossy(&bytes)]));
        self.lines.extend(slide.marker.as_ref().map(|marker| json!([self.seconds, "m", marker])));
        (self.shown, self.seconds) =
            (Some(buffer), (self.seconds * 1e3 + f64::from(*milliseconds)).round() / 1e3);
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        let last_row = self.shown.as_ref().map_or(1, |shown| shown.area.height);
        self.lines.push(json!([
            self.seconds,
            "o",
            format!("\x1b[{last_row};1H{RESET_AND_SHOW_CURSOR}\r\n")
        ]));
        self.settings
            .write(self.lines.iter().map(|line| format!("{line}\n")).collect::<String>().as_bytes())
    }
}
