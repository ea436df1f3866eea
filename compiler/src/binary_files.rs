//! Recognises a file that is not text, so that it gets one sentence and not an error for every byte.

/// How the files begin that are most often given by mistake.
const SIGNATURES: &[(&[u8], &str)] = &[
    (b"%PDF-", "it is a PDF"),
    (b"\x7fELF", "it is an executable, so give the source that it was built from"),
    (b"\x89GTRACE", "it is a recording, which `garter replay` opens"),
    (b"\x89PNG", "it is a picture"),
    (b"PK\x03\x04", "it is a zip archive, or a document such as a .docx"),
    (b"{\\rtf", "it is rich text, so save it as plain text"),
];

/// Text may have a few control characters in its strings and comments. Random bytes have one in ten.
const FEW_CONTROLS: usize = 8;
const CHARACTERS_TO_A_CONTROL: usize = 32;

/// `text` is `bytes` decoded. Bytes that are not UTF-8 prove nothing: a comment may be in Latin-1.
pub fn why_not_text(bytes: &[u8], text: &str) -> Option<&'static str> {
    let known = SIGNATURES.iter().find(|(start, _)| bytes.starts_with(start));
    let is_odd = |c: &char| c.is_ascii_control() && !c.is_whitespace() && *c != '\x1b';
    let controls = text.chars().filter(is_odd).count();
    let is_binary = (controls > FEW_CONTROLS || text.contains('\0'))
        && controls * CHARACTERS_TO_A_CONTROL > text.chars().count();
    let unknown = "it is binary, or UTF-16 without a byte-order mark, so give a file in UTF-8";
    known.map(|&(_, reason)| reason).or(is_binary.then_some(unknown))
}
