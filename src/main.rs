//! All of the work is in the library, where the tests can reach it.

fn main() -> std::process::ExitCode {
    garter::frontends::cli::main(std::env::args_os())
}
