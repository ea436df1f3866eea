//! Runs a command on a real pseudo-terminal, and emulates the terminal at the other end.

use crate::support::{GARTER, eventually};
use nix::pty::{Winsize, openpty};
use nix::sys::signal::{Signal, kill};
use nix::sys::termios::{Termios, tcgetattr};
use nix::unistd::Pid;
use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::process::{Child, Command};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

pub const RIGHT: &str = "\x1b[C";
pub const LEFT: &str = "\x1b[D";
pub const PAGE_DOWN: &str = "\x1b[6~";
pub const PAGE_UP: &str = "\x1b[5~";
pub const END: &str = "\x1b[F";

pub struct Pty {
    child: Child,
    /// `None` once the terminal is closed.
    master: Option<Arc<File>>,
    slave: OwnedFd,
    modes_before: Termios,
    terminal: Arc<(Mutex<vt100::Parser>, Condvar)>,
    has_had_escapes: Arc<AtomicBool>,
    is_closed: Arc<AtomicBool>,
}

impl Pty {
    pub fn garter(arguments: &str) -> Pty {
        Pty::spawn(GARTER, &arguments.split(' ').collect::<Vec<_>>(), &[])
    }

    /// Runs `script` in a shell with job control, where `$0` is `garter`.
    pub fn shell(script: &str) -> Pty {
        Pty::spawn("bash", &["-mc", script, GARTER], &[])
    }

    pub fn spawn(program: &str, arguments: &[&str], variables: &[(&str, &str)]) -> Pty {
        let pair = openpty(&window(80, 24), None).unwrap();
        let (master, slave) = (
            Arc::new(File::from(pair.master.try_clone().unwrap())),
            pair.slave.try_clone().unwrap(),
        );
        drop(pair);
        let (modes_before, end) = (tcgetattr(&slave).unwrap(), || slave.try_clone().unwrap());
        // `setsid --ctty` makes the pseudo-terminal the command's own, so that it hears of resizes.
        let mut command = Command::new("setsid");
        command
            .arg("--ctty")
            .arg(program)
            .args(arguments)
            .env_remove("NO_COLOR")
            .env_remove("COLORTERM")
            .env_remove("COLUMNS")
            .env_remove("LINES")
            .env("TERM", "xterm-256color")
            .envs(variables.iter().copied());
        let child = command.stdin(end()).stdout(end()).stderr(end()).spawn().unwrap();

        let terminal = Arc::new((Mutex::new(vt100::Parser::new(24, 80, 0)), Condvar::new()));
        let (has_had_escapes, is_closed) = <(Arc<AtomicBool>, Arc<AtomicBool>)>::default();
        let (mut reader, emulator) = (master.clone(), terminal.clone());
        let (escapes, closed) = (has_had_escapes.clone(), is_closed.clone());
        std::thread::spawn(move || {
            let mut bytes = [0; 1 << 16];
            while let Ok(count @ 1..) = reader.read(&mut bytes)
                && !closed.load(SeqCst)
            {
                escapes.fetch_or(bytes[..count].contains(&0x1b), SeqCst);
                emulator.0.lock().unwrap().process(&bytes[..count]);
                emulator.1.notify_all();
            }
        });
        Pty {
            child,
            master: Some(master),
            slave,
            modes_before,
            terminal,
            has_had_escapes,
            is_closed,
        }
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn send(&mut self, keys: &str) {
        self.master().write_all(keys.as_bytes()).unwrap();
    }

    pub fn click(&mut self, (column, row): (u16, u16)) {
        self.send(&format!("\x1b[<0;{0};{1}M\x1b[<0;{0};{1}m", column + 1, row + 1));
    }

    pub fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.pid() as i32), signal).unwrap();
    }

    pub fn resize(&self, columns: u16, rows: u16) {
        // The emulator cannot wrap a line on a screen of one row or column.
        self.terminal.0.lock().unwrap().screen_mut().set_size(rows.max(2), columns.max(2));
        // SAFETY: the request takes a pointer to a `winsize`, which lives through the call.
        let result = unsafe {
            nix::libc::ioctl(
                self.master().as_raw_fd(),
                nix::libc::TIOCSWINSZ,
                &window(columns, rows),
            )
        };
        assert_eq!(result, 0);
    }

    /// As when its window is closed, or the connection is lost.
    pub fn close(&mut self) {
        self.is_closed.store(true, SeqCst);
        self.master = None;
        // This wakes the reader, which then lets go of its end too.
        let _ = nix::unistd::write(&self.slave, b" ");
    }

    pub fn has_had_escapes(&self) -> bool {
        self.has_had_escapes.load(SeqCst)
    }

    pub fn screen(&self) -> vt100::Screen {
        self.terminal.0.lock().unwrap().screen().clone()
    }

    /// False if `condition` never holds.
    pub fn wait_until(&self, condition: impl Fn(&vt100::Screen) -> bool) -> bool {
        let (terminal, changed) = &*self.terminal;
        let waited = changed.wait_timeout_while(
            terminal.lock().unwrap(),
            Duration::from_secs(30),
            |terminal| !condition(terminal.screen()),
        );
        !waited.unwrap().1.timed_out()
    }

    #[track_caller]
    pub fn wait_for(&self, text: &str) {
        assert!(
            self.wait_until(|screen| screen.contents().contains(text)),
            "{text:?} never appeared in:\n{}",
            self.screen().contents()
        );
    }

    #[track_caller]
    pub fn press(&mut self, keys: &str, then: &str) {
        self.send(keys);
        self.wait_for(then);
    }

    /// The column and row where `text` starts.
    pub fn find(&self, text: &str) -> (u16, u16) {
        let screen = self.screen();
        let found = screen
            .rows(0, screen.size().1)
            .zip(0..)
            .find_map(|(line, row)| Some((line[..line.find(text)?].chars().count() as u16, row)));
        found.unwrap_or_else(|| panic!("{text:?} is not in:\n{}", screen.contents()))
    }

    pub fn is_restored(&self) -> bool {
        let screen = self.screen();
        let captures = screen.mouse_protocol_mode() != vt100::MouseProtocolMode::None
            || screen.bracketed_paste();
        !(screen.alternate_screen() || screen.hide_cursor() || captures)
            && tcgetattr(&self.slave).unwrap() == self.modes_before
    }

    /// `None` if a signal ended it.
    pub fn exit_status(&mut self) -> Option<i32> {
        assert!(eventually(|| self.child.try_wait().unwrap().is_some()), "it is still running");
        self.child.wait().unwrap().code()
    }

    fn master(&self) -> &File {
        self.master.as_ref().expect("the terminal is open")
    }
}

impl Drop for Pty {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn window(columns: u16, rows: u16) -> Winsize {
    Winsize { ws_row: rows, ws_col: columns, ws_xpixel: 0, ws_ypixel: 0 }
}
