fn main() -> std::process::ExitCode {
    coreflab::run(std::env::args_os())
}
