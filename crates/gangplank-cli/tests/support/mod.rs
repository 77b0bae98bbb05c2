//! Runs the built command.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

use std::io::Write;
use std::process::{Command, Stdio};

pub(crate) struct Outcome {
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Outcome {
    pub(crate) fn json(&self) -> serde_json::Value {
        assert!(!self.stdout.is_empty(), "no output: {}", self.stderr);
        serde_json::from_str(&self.stdout).unwrap()
    }
}

/// The command, with every stream piped and no say in colours from the environment.
pub(crate) fn command(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gangplank"));
    command.args(args).env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

pub(crate) fn finish(command: &mut Command, stdin: &str) -> Outcome {
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(stdin.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|s| String::from_utf8(s).unwrap());
    Outcome { code: output.status.code(), stdout, stderr }
}

pub(crate) fn run(args: &[&str], stdin: &str) -> Outcome {
    finish(&mut command(args), stdin)
}
