//! A throwaway control plane, and the programs that run against it.

pub mod objects;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use hyper::Request;
use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::{Client, Config};
use serde_json::Value;
use tempfile::TempDir;

const PACKAGE: &str = env!("CARGO_MANIFEST_DIR");
pub const SCHEDULER: &str = env!("CARGO_BIN_EXE_gangplank-kube-scheduler");

/// An etcd and a kube-apiserver on loopback, with the shipped CRDs and RBAC.
pub struct ControlPlane {
    pub admin: Client,
    servers: Servers,
}

impl ControlPlane {
    pub async fn start() -> Self {
        let servers = Servers(TempDir::new().unwrap());
        output(&mut servers.script("up"));
        let admin = connect(&servers.0.path().join("kubeconfig")).await;
        let plane = Self { admin, servers };
        plane.kubectl("create -f crds.yaml -f rbac.yaml");
        plane.kubectl("wait --for=condition=Established -f crds.yaml");
        plane
    }

    /// A file among the servers' logs, process ids and `kubeconfig`.
    pub fn file(&self, name: &str) -> PathBuf {
        self.servers.0.path().join(name)
    }

    pub fn kubectl(&self, arguments: &str) -> String {
        let mut kubectl = Command::new("kubectl");
        kubectl.current_dir(PACKAGE).env("KUBECONFIG", self.file("kubeconfig"));
        output(kubectl.env("KUBECACHEDIR", self.file("cache")).args(arguments.split(' ')))
    }

    pub async fn request(&self, method: &str, path: &str, body: &Value) -> Value {
        let content = if method == "PATCH" { "merge-patch+json" } else { "json" };
        let request = Request::builder().method(method).uri(path);
        let request = request.header("Content-Type", format!("application/{content}"));
        let body = if body.is_null() { Vec::new() } else { body.to_string().into_bytes() };
        let answer = self.admin.request(request.body(body).unwrap()).await;
        answer.unwrap_or_else(|error| panic!("{method} {path}: {error}"))
    }

    pub async fn create(&self, object: Value) {
        self.request("POST", objects::collection(object["kind"].as_str().unwrap()), &object).await;
    }

    /// Starts a program, with its errors going to a log.
    pub fn spawn(&self, command: &mut Command) -> Process {
        let log = self.file("scheduler.log");
        Process { child: command.stderr(File::create(&log).unwrap()).spawn().unwrap(), log }
    }
}

struct Servers(TempDir);

impl Servers {
    fn script(&self, verb: &str) -> Command {
        let mut command = Command::new(Path::new(PACKAGE).join("tests/support/control-plane"));
        command.arg(verb).arg(self.0.path());
        command
    }
}

impl Drop for Servers {
    fn drop(&mut self) {
        let _ = self.script("down").status();
    }
}

/// Dropping it kills it with no warning, and shows its log if a test is failing.
pub struct Process {
    pub child: Child,
    pub log: PathBuf,
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        if std::thread::panicking() {
            eprintln!(
                "The scheduler's log:\n{}",
                fs::read_to_string(&self.log).unwrap_or_default()
            );
        }
    }
}

pub async fn connect(kubeconfig: &Path) -> Client {
    let (file, options) =
        (Kubeconfig::read_from(kubeconfig).unwrap(), KubeConfigOptions::default());
    let mut config = Config::from_custom_kubeconfig(file, &options).await.unwrap();
    config.default_retry = false;
    config.try_into().unwrap()
}

pub fn output(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
