//! The `howdah` executable.

fn main() -> std::process::ExitCode {
    howdah_cli::main()
}
