//! Terminals and machines that differ from the developer's.

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
use crate::adversity::refusing;
use crate::pty::*;
use crate::support::*;
use crate::workplace::*;
use anstyle::{Ansi256Color, RgbColor};
use nix::libc;
use nix::sys::signal::Signal;
use vt100::Color;

const CTRL_C: &str = "\x03";
const CTRL_Z: &str = "\x1a";
const SIDE_BY_SIDE: &str = "--with mark-sweep,semispace --side-by-side";

/// Each screen: its command, what it shows first, a key, and what that shows.
const SCREENS: [[&str; 4]; 3] = [
    ["demo ex4", "step 0 of", " ", "step 1 of"],
    ["demo", "let x = (1, 2)", "jj", "def foo(p, q):"],
    [
        "compare demos/ex4.gtr --with mark-sweep,semispace --side-by-side",
        "allocation 0",
        " ",
        "allocation 1",
    ],
];

fn on_terminal(line: &str, variables: &[(&str, &str)]) -> Pty {
    Pty::spawn(GARTER, &line.split(' ').collect::<Vec<_>>(), variables)
}

#[test]
fn no_single_key_ends_a_presentation() {
    const QUESTION: &str = "End the presentation?";
    for (line, first, key, next) in [
        ("demo lecture", "Garbage collection", PAGE_DOWN, "Every pair takes two words"),
        ("demo ex4 --present -ex phase", "▶ MARK", "]", "▶ FORWARD"),
        ("demo --present", "let x = (1, 2)", "jj", "def foo(p, q):"),
    ] {
        let mut pty = Pty::garter(line);
        pty.wait_for(first);
        pty.press(&format!("{CTRL_C}{CTRL_C}\x04\x1c{CTRL_Z}yqqqq"), QUESTION);
        pty.press(key, next);
        assert!(pty.wait_until(|screen| !screen.contents().contains(QUESTION)));
        pty.press("yq", QUESTION);
        pty.send("y");
        assert_eq!(pty.exit_status(), Some(0), "{line}");
    }
}

/// WCAG 2's ratio, with the console's own first sixteen colours.
fn contrast(cell: &vt100::Cell) -> f64 {
    let [a, b] = [cell.fgcolor(), cell.bgcolor()].map(|colour| {
        let RgbColor(red, green, blue) = match colour {
            Color::Rgb(red, green, blue) => RgbColor(red, green, blue),
            Color::Idx(index) => {
                anstyle_lossy::xterm_to_rgb(Ansi256Color(index), anstyle_lossy::palette::VGA)
            }
            Color::Default => panic!("{cell:?} is left to the terminal's own colours"),
        };
        let linear = |channel| match f64::from(channel) / 255.0 {
            dark @ ..=0.04045 => dark / 12.92,
            level => ((level + 0.055) / 1.055).powf(2.4),
        };
        0.2126 * linear(red) + 0.7152 * linear(green) + 0.0722 * linear(blue) + 0.05
    });
    a.max(b) / a.min(b)
}

/// A screen with a current expression and a waiting call, in each theme.
fn assert_readable(variable: (&str, &str), is_offered: impl Fn(&vt100::Cell) -> bool) {
    let scratch = Scratch::new();
    let target = scratch.debug("def twice(n):\n  n + n\n\n7 + twice(21)");
    for theme in ["dark", "light"] {
        let mut pty = on_terminal(&format!("{target} --theme {theme}"), &[variable]);
        pty.press(":break 2\rc:print 77\r", "= 77");
        let screen = pty.screen();
        let [paper, current, waiting] = ["def twice", "n + n", "twice(21)"].map(|text| {
            let (column, row) = pty.find(text);
            screen.cell(row, column).unwrap().bgcolor()
        });
        assert!(current != waiting && ![current, waiting].contains(&paper), "{theme}: {current:?}");
        for (row, column) in (0..24).flat_map(|row| (0..80).map(move |column| (row, column))) {
            let cell = screen.cell(row, column).unwrap();
            let is_legible =
                !cell.contents().contains(char::is_alphanumeric) || contrast(cell) >= 4.5;
            assert!(is_legible && (!cell.has_contents() || is_offered(cell)), "{theme}: {cell:?}");
        }
    }
}

#[test]
fn the_themes_are_readable_in_true_colour() {
    assert_readable(("COLORTERM", "truecolor"), |cell| matches!(cell.bgcolor(), Color::Rgb(..)));
}

#[test]
fn the_themes_are_readable_in_256_colours() {
    assert_readable(("TERM", "xterm-256color"), |cell| matches!(cell.bgcolor(), Color::Idx(16..)));
}

#[test]
fn the_themes_are_readable_on_the_linux_console() {
    assert_readable(("TERM", "linux"), |cell| {
        matches!((cell.fgcolor(), cell.bgcolor()), (Color::Idx(..16), Color::Idx(..8)))
            && !cell.bold()
    });
}

#[test]
fn ctrl_z_with_no_shell_to_return_to_does_not_stop() {
    for [line, first, key, next] in SCREENS {
        let mut pty = Pty::garter(line);
        pty.wait_for(first);
        pty.signal(Signal::SIGTSTP);
        pty.press(&format!("{CTRL_Z}{key}"), next);
    }
}

#[test]
fn ctrl_z_returns_to_the_shell_even_through_a_script() {
    for [line, first, key, next] in SCREENS {
        let mut pty = Pty::shell(&format!("sh -c \"$0 {line}; :\"; echo back here; read; fg"));
        pty.wait_for(first);
        pty.press(CTRL_Z, "back here");
        assert!(eventually(|| pty.is_restored()));
        pty.press("\n", first);
        pty.press(key, next);
    }
}

#[test]
fn a_suspended_debugger_ends_when_it_is_killed() {
    let mut pty = Pty::shell("$0 demo ex4; echo back here; read; kill %1; read");
    pty.wait_for("step 0 of");
    let debugger = children(pty.pid())[0];
    pty.press(CTRL_Z, "back here");
    pty.send("\n");
    assert!(eventually(|| !is_running(debugger)) && pty.is_restored());
}

#[test]
fn closing_the_terminal_ends_every_screen_as_a_hangup() {
    for [line, first, ..] in SCREENS {
        // The second shell ignores the signal and so passes none on.
        for script in [format!("exec $0 {line}"), format!("trap '' HUP; $0 {line}; exit $?")] {
            let mut pty = Pty::spawn("sh", &["-c", &script, GARTER], &[]);
            pty.wait_for(first);
            pty.close();
            assert_eq!(pty.exit_status(), Some(129), "{script}");
        }
    }
}

#[test]
fn an_endless_move_side_by_side_can_be_left() {
    let scratch = Scratch::new();
    let program = scratch.write("loop.gtr", "while true: 0 end");
    let mut pty = Pty::garter(&format!("compare {program} {SIDE_BY_SIDE}"));
    pty.wait_for("allocation 0");
    pty.send(&format!(" {CTRL_C}"));
    assert_eq!(pty.exit_status(), Some(0));
    assert!(eventually(|| pty.is_restored()));
}

#[test]
fn a_dumb_terminal_gets_no_escape_codes() {
    let scratch = Scratch::new();
    let others = [
        (format!("run {}", scratch.write("wrong.gtr", "nobody")), "nobody"),
        (format!("export ex4 -o {}", scratch.path("ex4.pdf")), "ex4.pdf"),
        ("demo ex4 --batch -ex screen".into(), "? help"),
        ("demo".into(), "own-mark-compact"),
    ];
    let screens = [SCREENS[0][0], SCREENS[2][0]].map(|line| (line.to_string(), "TERM"));
    for (line, words) in others.into_iter().chain(screens) {
        let mut pty = on_terminal(&line, &[("TERM", "dumb")]);
        pty.wait_for(words);
        pty.exit_status();
        assert!(!pty.has_had_escapes(), "{line}");
    }
}

#[test]
fn a_terminal_of_no_size_gets_the_usual_one() {
    for [line, first, key, next] in SCREENS {
        let mut pty = Pty::shell(&format!("stty rows 0 cols 0; exec $0 {line}"));
        pty.wait_for(first);
        pty.press(key, next);
    }
    let pty = Pty::shell("stty rows 0 cols 0; COLUMNS=70 LINES=20 exec $0 demo ex4");
    pty.wait_for("? help");
    assert_eq!(pty.find("? help").1, 19);
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn a_checkpoint_maps_about_what_the_program_uses() {
    let scratch = Scratch::new();
    let program = "def fib(n): if n < 2: n else: fib(n - 1) + fib(n - 2)\nprint(1); fib(42)";
    let mut pty = Pty::garter(&scratch.debug(program));
    pty.press(":goto 100000000\r", "step 100,000,000");
    let kibibytes = |pid| status_field(pid, "VmSize")?.strip_suffix(" kB")?.parse().ok();
    let sizes: Vec<u64> = children(pty.pid()).into_iter().filter_map(kibibytes).collect();
    assert!(sizes.len() > 1 && sizes.iter().all(|&size| size < 4 << 10), "{sizes:?}");
}

#[test]
fn a_growing_stack_and_output_are_the_same_by_any_way() {
    let scratch = Scratch::new();
    let program = "def down(n): if n == 0: (0, 0) else: print(1000000000000 + n); (n, down(n - 1))\ndown(30000)[0]";
    let target = scratch.debug(program);
    let recording = crate::recordings::record(&scratch, &scratch.path("program.gtr"));
    let there = ["goto 250000", "dump"];
    let direct = last_answer(&target, &there);
    assert_eq!(last_answer(&target, &[&["goto end", "goto 9"], &there[..]].concat()), direct);
    assert_eq!(last_answer(&recording, &there), direct);
    let printed = garter(["run", &scratch.path("program.gtr")]).stdout;
    assert!(printed.len() > 400_000 && batch(&target, &["goto end"]).stdout.starts_with(&printed));
}

/// Nothing has been printed before, so the first byte needs a piece of the ring.
#[test]
fn memory_that_is_mapped_during_an_instruction_does_not_end_its_step() {
    let scratch = Scratch::new();
    let target = scratch.debug("print(5); 6");
    let stepped = batch(&target, &["stepi 100000"]).stdout;
    assert!(stepped.starts_with("5\n6\n"), "{stepped}");
    assert_eq!(
        last_answer(&target, &["stepi 100000", "dump"]),
        last_answer(&target, &["goto end", "dump"])
    );
}

/// The string's bytes are taken for a pointer. The report of that is the first use of its ring.
#[test]
fn a_wild_pointer_still_faults() {
    let scratch = Scratch::new();
    let text = "a".repeat(32);
    let program =
        format!("let t = (array(4, 0); (1, 2)), s = {text:?} in gc(); concat(s, s); t[0][0]");
    let target = scratch.debug(&program) + " --gc no-redirect --heap 40";
    assert_contains(&batch(&target, &["goto end"]).stderr, "error: the heap is broken");
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn tracing_works_with_whatever_way_to_memory_is_left() {
    let scratch = workplace();
    let [read, write] =
        [libc::SYS_process_vm_readv, libc::SYS_process_vm_writev].map(|call| (call, libc::EPERM));
    // What `/proc/PID/mem` answers under `proc_mem.force_override=never`.
    let forced_write = (libc::SYS_pwrite64, libc::EIO);
    let session = "debug ex4.gtr --heap 12 --batch --ex=break\t8 -ex continue -ex delete -ex continue -ex back -ex screen";
    let (usual, recording) = (scratch.garter(session), std::fs::read(scratch.path("ex4.gtrace")));
    assert_eq!(usual.status, 0, "{usual:?}");
    for calls in [&[forced_write][..], &[read], &[read, write, forced_write]] {
        assert_eq!(refusing(calls, &scratch, session), usual, "{calls:?}");
        assert_eq!(refusing(calls, &scratch, "record ex4.gtr --heap 12 -o again.gtrace").status, 0);
        assert!(
            std::fs::read(scratch.path("again.gtrace")).ok().as_ref() == recording.as_ref().ok()
        );
    }
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn programs_run_where_none_may_run_from_memory() {
    let scratch = workplace();
    assert_all_works(|line| refusing(&[(libc::SYS_memfd_create, libc::EACCES)], &scratch, line));
}

#[test]
fn a_picture_needs_no_style_sheet() {
    let scratch = Scratch::new();
    let svg = std::fs::read_to_string(export(&scratch, "ex4.svg", "ex4")).unwrap();
    let texts: Vec<_> = svg.lines().filter(|line| line.starts_with("<text")).collect();
    assert!(texts.len() > 20 && texts.iter().any(|text| text.contains(r#"font-weight="bold""#)));
    for text in texts {
        let prose = r#"font-family="Arial, sans-serif" font-size=""#;
        let code = r#"font-family="Courier New, monospace" font-size="19.93""#;
        assert_contains(text, if text.contains(r#"class="p""#) { prose } else { code });
    }
    assert_contains(&svg, r#"stroke-linecap="round""#);
}

#[test]
fn an_animation_has_no_delay_that_a_browser_would_slow_down() {
    let scratch = Scratch::new();
    for (pace, hundredths) in [(1, 2), (19, 2), (20, 2), (39, 4), (1500, 150)] {
        let file = export(&scratch, "ex1.gif", &format!("ex1 --to 1 --pace {pace}"));
        let frames = gif::DecodeOptions::new().read_info(std::fs::File::open(file).unwrap());
        let delays: Vec<_> = frames.unwrap().into_iter().map(|it| it.unwrap().delay).collect();
        assert_eq!(delays, [hundredths, 3 * hundredths], "{pace} ms");
    }
}
