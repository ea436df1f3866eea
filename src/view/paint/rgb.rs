//! A colour, and arithmetic on colours.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rgb(pub u32);

impl Rgb {
    /// This colour with `part` of `other` mixed in.
    pub fn towards(self, other: Rgb, part: f32) -> Rgb {
        let mixed = self
            .channels()
            .into_iter()
            .zip(other.channels())
            .map(|(own, other)| f32::from(own) * (1.0 - part) + f32::from(other) * part);
        Rgb(mixed.fold(0, |rgb, channel| rgb << 8 | channel.round() as u32))
    }

    pub fn channels(self) -> [u8; 3] {
        let [_, red, green, blue] = self.0.to_be_bytes();
        [red, green, blue]
    }

    /// WCAG 2's ratio: 1 for equal colours, and 21 for black and white.
    pub fn contrast(self, other: Rgb) -> f32 {
        let (own, other) = (self.luminance() + 0.05, other.luminance() + 0.05);
        own.max(other) / own.min(other)
    }

    fn luminance(self) -> f32 {
        let [red, green, blue] = self.channels().map(|channel| match f32::from(channel) / 255.0 {
            dark @ ..=0.04045 => dark / 12.92,
            level => ((level + 0.055) / 1.055).powf(2.4),
        });
        0.2126 * red + 0.7152 * green + 0.0722 * blue
    }
}

impl std::fmt::Display for Rgb {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "#{:06x}", self.0)
    }
}
