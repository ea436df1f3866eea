//! Sheets on A4, one to a page: as `.pdf`, or as `.tex` whose text can still be edited.

use crate::system::failure::{Failure, Result, refuse};
use crate::system::files::SHEETS_TEX_START;
use crate::view::paint::picture::{pdf::Fonts, sheet, tikz};
use crate::view::sheet::{Block, Sheet, pieces};
use krilla::{Document, geom::Rect, page::PageSettings};
use std::path::Path;

/// In points.
const A4: (f32, f32) = (595.0, 842.0);
const MARGIN: f32 = 40.0;
/// The width at which a figure's words are set in 10 points, a size that every TeX document has.
const TEX_FIGURE_WIDTH: f32 = 519.75;

#[derive(Clone, Copy)]
pub enum Format {
    Pdf,
    Tex,
}

impl Format {
    pub fn of(output: &Path) -> Result<Format> {
        match output.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("pdf") => Ok(Format::Pdf),
            Some("tex") => Ok(Format::Tex),
            _ => refuse!(
                "cannot tell what to write in {}: end its name in .pdf or .tex",
                output.display()
            ),
        }
    }

    pub fn bytes(self, sheets: &[Sheet]) -> Result<Vec<u8>> {
        match self {
            Format::Pdf => pdf(sheets),
            Format::Tex => Ok(tex(sheets).into()),
        }
    }
}

fn pdf(sheets: &[Sheet]) -> Result<Vec<u8>> {
    let (mut document, fonts) = (Document::new(), Fonts::new());
    for pictures in sheets.iter().map(sheet::pictures) {
        let height: f32 = pictures.iter().map(|picture| picture.height).sum();
        let width = pictures[0].width;
        let scale = ((A4.0 - 2.0 * MARGIN) / width).min((A4.1 - 2.0 * MARGIN) / height);
        let settings = PageSettings::from_wh(A4.0, A4.1).expect("a page has some size");
        let mut page = document.start_page_with(settings);
        let (mut surface, mut y) = (page.surface(), MARGIN);
        for picture in &pictures {
            let (width, height) = (scale * width, scale * picture.height);
            let place = Rect::from_xywh((A4.0 - width) / 2.0, y, width, height);
            fonts.draw(&mut surface, picture, place.expect("a block has some size"), false);
            y += height;
        }
    }
    document.finish().map_err(|error| Failure::Usage(format!("cannot make the PDF: {error:?}")))
}

fn tex(sheets: &[Sheet]) -> String {
    let mut out = format!("{SHEETS_TEX_START}\\begin{{document}}\n");
    for Sheet { title, asks_name, blocks } in sheets {
        let name =
            if *asks_name { "\\hfill\\normalsize\\mdseries Name \\rule{55mm}{0.4pt}" } else { "" };
        let body: String = blocks.iter().map(tex_block).collect();
        out += &format!(
            "\n\\section*{{{title}{name}}}\n% Copy from here: {title}\n{body}% Copy to here.\n\\clearpage\n"
        );
    }
    out + "\n\\end{document}\n"
}

/// It uses nothing from the preamble but the packages, and takes the width of the text around it.
fn tex_block(block: &Block) -> String {
    match block {
        Block::Heading(text) => {
            format!("\\par\\medskip\\noindent\\textbf{{{}}}\\par\\nopagebreak\n", tex_text(text))
        }
        Block::Paragraph(text) => {
            format!("{{\\samepage\\noindent {}\\par}}\\nopagebreak\n", tex_text(text))
        }
        Block::List(items) => {
            let items = items.iter().map(|item| format!("\\item {}\n", tex_text(item)));
            let items: String = items.collect();
            format!("\\begin{{itemize}}\\setlength{{\\itemsep}}{{0pt}}\n{items}\\end{{itemize}}\n")
        }
        Block::Figure(_) => {
            let picture = tikz::environment(&sheet::picture(block), (TEX_FIGURE_WIDTH, f32::MAX));
            let picture = picture.trim_end();
            format!("\\noindent\\resizebox{{\\linewidth}}{{!}}{{%\n{picture}}}\\par\n")
        }
    }
}

fn tex_text(text: &str) -> String {
    let spelled = pieces(text).map(|(piece, is_code)| match is_code {
        // In some encodings, two hyphens would join into a dash.
        true => format!("\\texttt{{{}}}", piece.replace("--", "-{}-")),
        false => piece.into(),
    });
    spelled.collect()
}
