//! The TUI, driven through a real terminal.

use crate::pty::*;
use crate::support::*;
use nix::sys::signal::Signal;

/// Set for the copy of this test program that is made to panic.
const PANIC_TRIGGER: &str = "GARTER_TEST_PANIC_TRIGGER";

fn through_every_phase(pty: &mut Pty) {
    pty.wait_for("step 0 of");
    for phase in ["▶ MARK", "▶ FORWARD", "▶ REDIRECT", "▶ COMPACT", "▶ DONE"] {
        pty.press("]", phase);
    }
    pty.wait_for("r15 rewinds from 0x60 to 0x30");
}

/// Checks that `leave` ends the debugger with `status`, and leaves nothing behind.
fn assert_clean_exit(mut pty: Pty, status: i32, leave: impl FnOnce(&mut Pty)) -> Pty {
    through_every_phase(&mut pty);
    let traced = children(pty.pid());
    assert!(!pty.is_restored());
    assert_eq!(!traced.is_empty(), cfg!(target_arch = "x86_64"));
    leave(&mut pty);
    assert_eq!(pty.exit_status(), Some(status));
    assert!(eventually(|| pty.is_restored()), "the terminal was not restored");
    assert!(eventually(|| !traced.iter().any(|&pid| is_running(pid))), "a traced process is left");
    pty
}

#[test]
fn quitting_leaves_nothing_behind() {
    assert_clean_exit(Pty::garter("demo ex4"), 0, |pty| pty.send("q"));
}

#[test]
fn a_signal_leaves_nothing_behind() {
    for signal in [Signal::SIGTERM, Signal::SIGHUP] {
        assert_clean_exit(Pty::garter("demo ex4"), 128 + signal as i32, |pty| pty.signal(signal));
    }
}

/// The product has no way to panic on request, so this test runs itself as the debugger.
#[test]
fn a_panic_leaves_nothing_behind() {
    if let Some(trigger) = std::env::var_os(PANIC_TRIGGER) {
        std::thread::spawn(move || {
            eventually(|| std::path::Path::new(&trigger).exists());
            panic!("on purpose");
        });
        garter::frontends::cli::main(["garter", "demo", "ex4"].map(Into::into));
        return;
    }
    let (scratch, this) = (Scratch::new(), std::env::current_exe().unwrap());
    let arguments = ["--exact", "terminal::a_panic_leaves_nothing_behind", "--nocapture"];
    let pty =
        Pty::spawn(this.to_str().unwrap(), &arguments, &[(PANIC_TRIGGER, &scratch.path("now"))]);
    assert_clean_exit(pty, 101, |_| drop(scratch.write("now", ""))).wait_for("on purpose");
}

#[test]
fn keys_go_both_ways() {
    let mut pty = Pty::garter("demo ex4");
    pty.wait_for("step 0 of");
    for (keys, step) in [(RIGHT, 1), (PAGE_DOWN, 2), (" ", 3), (LEFT, 2), (PAGE_UP, 1)] {
        pty.press(keys, &format!("step {step} of"));
    }
    pty.press("g", "Breakpoint 1 on every GC phase");
    pty.press("c", "▶ MARK");
    pty.press("cc", "▶ REDIRECT");
    pty.press("C", "▶ FORWARD");
    pty.press("i", "machine instruction past");
    pty.press(END, "finished");
    pty.press(":print 0x21\r", "0x21 = (3, (4, (5, false)))");
    pty.press(":set heap 14\r", "14 words");
    pty.press("?", "step over a call");
    pty.press("?", "go back N steps");
}

#[test]
fn the_list_of_demos_opens_one() {
    let mut pty = Pty::garter("demo");
    pty.wait_for("let x = (1, 2)");
    pty.press("\x1b[B\x1b[B", "def foo(p, q):");
    pty.press("\r", "ex3.gtr · mark-compact · 4 words");
}

#[test]
fn the_mouse_selects_breaks_and_seeks() {
    let mut pty = Pty::garter("demo ex4 -ex phase");
    pty.wait_for("▶ MARK");
    pty.click(pty.find("in sum(l1)"));
    pty.wait_for("Breakpoint 1 on line 8");
    pty.click(pty.find("0x41"));
    pty.wait_for("(3, (4, (5, false)))");
    pty.send("\x1b[<0;2;23M");
    pty.wait_for("step 0 of");
    pty.press("\x1b[<32;79;5M\x1b[<0;79;5m", "finished");
}

#[test]
fn any_size_is_survived() {
    let mut pty = Pty::garter("demo ex4 -ex phase");
    pty.wait_for("▶ MARK");
    for (columns, rows) in [(1, 1), (200, 50), (3, 70), (250, 2), (41, 13)] {
        pty.resize(columns, rows);
        pty.send("s?a\t");
    }
    pty.resize(80, 24);
    pty.press(END, "The program is done");
}

#[test]
fn an_endless_loop_is_interrupted() {
    let scratch = Scratch::new();
    let mut pty = Pty::garter(&scratch.debug("let n = 0 in while true: n := (n + 1) % 7 end"));
    pty.wait_for("step 0");
    for key in ["x", "\x03"] {
        pty.press("c", "Running… step");
        pty.press(key, "Interrupted.");
    }
    pty.press("c", "Running… step");
    pty.signal(Signal::SIGTERM);
    assert_eq!(pty.exit_status(), Some(143));
}

#[test]
fn a_print_that_never_ends_is_interrupted() {
    let scratch = Scratch::new();
    let mut pty =
        Pty::garter(&scratch.debug(
            "def wide(n): if n == 0: 0 else: let t = wide(n - 1) in (t, t)\nprint(wide(90))",
        ));
    pty.wait_for("step 0");
    pty.send("x");
    pty.send("c");
    assert!(eventually(|| {
        pty.send("x");
        std::thread::sleep(std::time::Duration::from_millis(500));
        let has_stopped_there = pty.screen().contents().contains("wide returns");
        pty.send("c");
        has_stopped_there
    }));
}

#[test]
fn no_color_draws_without_colours() {
    let pty = Pty::spawn(GARTER, &["demo", "ex4", "-ex", "phase"], &[("NO_COLOR", "1")]);
    pty.wait_for("▶ MARK");
    let screen = pty.screen();
    let mut cells = (0..24)
        .flat_map(|row| (0..80).map(move |column| (row, column)))
        .filter_map(|(row, column)| screen.cell(row, column));
    assert!(cells.clone().any(|cell| cell.inverse()));
    assert!(
        cells.all(|cell| cell.fgcolor() == vt100::Color::Default
            && cell.bgcolor() == vt100::Color::Default)
    );
}

#[test]
fn the_list_of_demos_shows_whole_names() {
    let demos = garter::recipe::demos::DEMOS.iter();
    let (row, longest) = demos.enumerate().max_by_key(|(_, demo)| demo.name.len()).unwrap();
    Pty::garter("demo").press(&"j".repeat(row), &format!("{}  ", longest.name));
}

#[test]
#[cfg(target_arch = "x86_64")]
fn the_title_bar_names_the_machine_and_an_endless_program_can_be_stopped_on_either() {
    let scratch = Scratch::new();
    for machine in ["ptrace", "software"] {
        let mut pty = Pty::garter(&format!(
            "{} --machine {machine}",
            scratch.debug("while true: (1, 2) end")
        ));
        pty.wait_for(&format!("words · {machine}"));
        pty.press("c", "Running");
        pty.press("x", "Interrupted");
    }
}
