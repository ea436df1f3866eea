//! The pictures of an exported Beamer deck, away from its preamble.

use crate::exports::{pdflatex, tool};
use crate::support::*;

#[test]
fn a_picture_can_be_pasted_into_another_deck() {
    let scratch = Scratch::new();
    let deck = std::fs::read_to_string(export(&scratch, "ex4.tex", "ex4 --at redirect")).unwrap();
    let start = deck.find("\\begin{tikzpicture}").unwrap();
    let picture = deck[start..].split_inclusive("\\end{tikzpicture}").next().unwrap();
    let own = format!(
        "\\documentclass{{beamer}}\\usetheme{{Madrid}}\\usepackage{{tikz}}\\begin{{document}}\n\
         \\begin{{frame}}{{Mine}}\\resizebox{{\\textwidth}}{{!}}{{{picture}}}\n\n\
         My own words\\end{{frame}}\\end{{document}}\n"
    );
    let pdf = pdflatex(&scratch, &scratch.write("own.tex", own));
    let text = tool("pdftotext", &["-layout", &pdf, "-"]);
    assert_contains(&text, "Redirect: before anything moves");
    assert_contains(&text, "My own words");
}
