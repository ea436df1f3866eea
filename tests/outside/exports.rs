//! Each format is opened by a reader that we did not write.

use crate::support::*;
use std::process::Command;

const AWKWARD: &str = "// </script><b> \\end{frame} & % $ ^^M ~ {\n// \x1b[2J λ é 漢 @@deck@@\nprint(\"</text>&amp;\")";

pub fn tool(program: &str, arguments: &[&str]) -> String {
    let outcome = run(Command::new(program).args(arguments));
    assert_eq!(outcome.status, 0, "{program}: {}{}", outcome.stdout, outcome.stderr);
    outcome.stdout
}

pub fn pdflatex(scratch: &Scratch, source: &str) -> String {
    tool(
        "pdflatex",
        &[
            "-interaction=nonstopmode",
            "-halt-on-error",
            "-output-directory",
            &scratch.path(""),
            source,
        ],
    );
    source.replace(".tex", ".pdf")
}

/// Runs `script` in Chromium after `page` has loaded, and returns what it passes to `report`.
fn in_chromium(scratch: &Scratch, page: &str, fragment: &str, script: &str) -> String {
    let driver = format!(
        "<script type=module>const said = [], report = (text) => said.push(text), byId2 = (id) => document.getElementById(id);
         const press = (key) => document.body.dispatchEvent(new KeyboardEvent('keydown', {{ key, bubbles: true }}));
         (async () => {{ {script} }})().catch(report).then(() => (document.body.textContent = 'REPORT' + said.join('|') + 'END'));</script>"
    );
    let driven = scratch.write("driven.html", std::fs::read_to_string(page).unwrap() + &driver);
    let mut command = Command::new("chromium");
    command.args([
        "--headless",
        "--disable-gpu",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-quic",
        "--disable-sync",
        "--virtual-time-budget=20000",
        "--dump-dom",
    ]);
    // Chromium will not start as root with its sandbox on.
    command.args(
        std::os::unix::fs::MetadataExt::uid(&std::fs::metadata(&driven).unwrap())
            .eq(&0)
            .then_some("--no-sandbox"),
    );
    let page = run(command
        .arg(format!("--user-data-dir={}", scratch.path("profile")))
        .arg(format!("file://{driven}{fragment}")))
    .stdout;
    page.rsplit_once("REPORT")
        .and_then(|(_, rest)| rest.split_once("END"))
        .unwrap_or_else(|| panic!("no report in {page:.2000}"))
        .0
        .into()
}

#[test]
fn the_web_page_is_driven_by_keys() {
    let scratch = Scratch::new();
    let page = export(&scratch, "ex4.html", "ex4");
    assert!(std::fs::metadata(&page).unwrap().len() < 500_000);
    let script = "const at = () => report(location.hash);
        at(); for (const key of ['ArrowRight', 'PageDown', 'PageUp', ']', ']', ']', ']']) { press(key); at(); }
        press(' '); report(document.getAnimations().length > 0); report(byId2('words').textContent);
        press('End'); at(); press('Home'); press('p'); await new Promise((done) => setTimeout(done, 3200)); at();
        await document.fonts.ready; report([...document.fonts].map((font) => font.status));";
    let expected = "#step=5|#step=6|#step=7|#step=6|#step=51|#step=59|#step=64|#step=68|true|\
        Pair D slides from 0x30 down to its forwarding address, 0x00. Its mark is cleared.|#step=74|#step=2|loaded,loaded,loaded,loaded";
    assert_eq!(in_chromium(&scratch, &page, "#step=5", script), expected);
}

#[test]
fn the_pdf_has_a_page_for_each_step_and_its_own_fonts() {
    let scratch = Scratch::new();
    let slides = export(&scratch, "ex4.pdf", "ex4");
    let information = tool("pdfinfo", &[&slides]).split_whitespace().collect::<Vec<_>>().join(" ");
    assert_contains(&information, "Pages: 75");
    assert_contains(&information, "960 x 540");
    assert_contains(
        &tool("pdftotext", &["-f", "67", "-l", "67", &slides, "-"]),
        "Cell 0x48 held 0x31.",
    );
    assert!(tool("pdffonts", &[&slides]).lines().skip(2).all(|font| font.contains("yes yes")));

    let handout = export(&scratch, "handout.pdf", "ex4 --by phase --handout");
    tool("pdftoppm", &["-r", "30", "-f", "2", "-singlefile", &handout, &scratch.path("page")]);
    let pixels = std::fs::read(scratch.path("page.ppm")).unwrap();
    let pixels = &pixels[pixels.len() - 3 * 60_000..];
    assert!(
        pixels.chunks(3).all(|rgb| rgb[0] == rgb[1] && rgb[1] == rgb[2])
            && pixels.iter().any(|&level| level < 200)
    );
}

#[test]
fn the_cast_plays_with_a_marker_at_each_phase() {
    let scratch = Scratch::new();
    let cast = export(&scratch, "ex4.cast", "ex4");
    let events: Vec<serde_json::Value> = std::fs::read_to_string(&cast)
        .unwrap()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let markers: Vec<_> = events
        .iter()
        .filter(|event| event[1] == "m")
        .map(|event| event[2].as_str().unwrap())
        .collect();
    assert_eq!(markers, ["mark", "forward", "redirect", "compact", "done"]);

    let player = crate::pty::Pty::spawn(
        "asciinema",
        &["play", "-s", "1000", &cast],
        &[("LC_ALL", "C.UTF-8"), ("HOME", &scratch.path(""))],
    );
    player.resize(94, 30);
    player.wait_for("The program is done.");
}

#[test]
fn a_users_text_stays_text_in_every_format() {
    let scratch = Scratch::new();
    let program = scratch.write("a&<b>.gtr", AWKWARD);
    let text_of = |pdf: &str| tool("pdftotext", &["-layout", pdf, "-"]);
    let wanted = "</script><b> \\end{frame} & % $ ^^M ~ {";
    assert_contains(&text_of(&export(&scratch, "awkward.pdf", &program)), wanted);
    assert_contains(
        &text_of(&pdflatex(&scratch, &export(&scratch, "awkward.tex", &program))),
        "</script><b> \\end{frame} & % $",
    );

    let script = "press('End'); const all = byId2('stage').textContent; report(all.includes('<' + '/script><b> \\\\end{frame} &') && all.includes('</text>&amp;') && !document.querySelector('b'));";
    assert_eq!(
        in_chromium(&scratch, &export(&scratch, "awkward.html", &program), "", script),
        "true"
    );
    assert_contains(
        &tool("xmllint", &["--xpath", "string(/)", &export(&scratch, "awkward.svg", &program)]),
        wanted,
    );
    for name in ["awkward.txt", "awkward.cast"] {
        let text = std::fs::read_to_string(export(&scratch, name, &program)).unwrap();
        assert!(text.contains("␛[2J") && text.contains("</script>"), "{name}");
    }
    export(&scratch, "awkward.gif", &program);
    export(&scratch, "awkward.png", &program);
}

#[test]
fn a_lecturers_prose_stays_text_and_stays_on_the_slide() {
    let scratch = Scratch::new();
    let words = "</text><b> \\end{frame} & 50% $ -- ~";
    let lesson = format!("demo ex2\nskip to mark\nsay {words} {}\n", "WWW mmm ".repeat(80));
    let lesson = scratch.write("prose.lesson", lesson);
    let tex = export(&scratch, "beamer.tex", &lesson);
    for pdf in [export(&scratch, "prose.pdf", &lesson), pdflatex(&scratch, &tex)] {
        assert_contains(&tool("pdftotext", &["-layout", &pdf, "-"]), words);
    }
    let script = "press('End'); await document.fonts.ready;
        const prose = [...document.querySelectorAll('text.p')];
        report(prose.some((it) => it.textContent.startsWith('</text><b>')) && !document.querySelector('b'));
        report(prose.map((it) => it.getBBox()).every((it) => it.x + it.width < 1140 && it.y + it.height < 648));";
    let page = export(&scratch, "prose.html", &lesson);
    assert_eq!(in_chromium(&scratch, &page, "", script), "true|true");
}

#[test]
fn the_beamer_deck_compiles_to_a_page_a_slide() {
    let scratch = Scratch::new();
    let slides =
        pdflatex(&scratch, &export(&scratch, "ex2.tex", "ex2 --from redirect --to compact"));
    assert_contains(
        &tool("pdfinfo", &[&slides]).split_whitespace().collect::<Vec<_>>().join(" "),
        "Pages: 3",
    );
    assert_contains(&tool("pdftotext", &["-layout", &slides, "-"]), "Root x held 0x11.");
}
