fn main() -> std::process::ExitCode {
    garter::cli::main(std::env::args_os())
}
