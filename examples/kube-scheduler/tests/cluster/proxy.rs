//! A loopback proxy between the scheduler and the API server, which breaks requests on demand.

use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::StreamExt;
use http_body_util::{BodyExt, StreamBody};
use hyper::body::{Bytes, Frame, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response};
use hyper_util::rt::TokioIo;
use kube::Client;
use kube::client::Body;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::time::sleep;

#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    /// The request waits until the fault is lifted.
    Hold,
    /// It is answered with this code, and never reaches the API server.
    Answer(u16),
    /// It takes effect, but is answered with 504.
    LoseAnswer,
    /// An open watch loses its next events, and is told that it must list again.
    Expire,
}

#[derive(Default)]
struct State {
    /// Each applies to the requests whose `METHOD /path?query` contains its text.
    faults: Vec<(&'static str, Fault)>,
    received: Vec<String>,
}

#[derive(Clone)]
pub struct Proxy {
    pub kubeconfig: PathBuf,
    upstream: Client,
    state: Arc<Mutex<State>>,
}

type Answer = Response<http_body_util::combinators::UnsyncBoxBody<Bytes, kube::Error>>;

impl Proxy {
    pub async fn start(upstream: Client, kubeconfig: PathBuf) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let server = format!("http://{}", listener.local_addr().unwrap());
        let config = json!({
            "current-context": "proxy",
            "contexts": [{"name": "proxy", "context": {"cluster": "proxy"}}],
            "clusters": [{"name": "proxy", "cluster": {"server": server}}],
        });
        fs::write(&kubeconfig, config.to_string()).unwrap();
        let proxy = Self { kubeconfig, upstream, state: Arc::default() };
        let shared = proxy.clone();
        tokio::spawn(async move {
            while let Ok((socket, _)) = listener.accept().await {
                let proxy = shared.clone();
                let service = service_fn(move |request| proxy.clone().answer(request));
                tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(socket), service));
            }
        });
        proxy
    }

    pub fn inject(&self, text: &'static str, fault: Fault) {
        self.state.lock().unwrap().faults.push((text, fault));
    }

    pub fn lift(&self, text: &str) {
        self.state.lock().unwrap().faults.retain(|fault| fault.0 != text);
    }

    /// How many of the requests so far contain this text.
    pub fn received(&self, text: &str) -> usize {
        self.state.lock().unwrap().received.iter().filter(|line| line.contains(text)).count()
    }

    fn fault(&self, line: &str) -> Option<Fault> {
        let state = self.state.lock().unwrap();
        state.faults.iter().find(|(text, _)| line.contains(text)).map(|fault| fault.1)
    }

    async fn answer(self, request: Request<Incoming>) -> kube::Result<Answer> {
        let line = format!("{} {}", request.method(), request.uri());
        let (mut head, body) = request.into_parts();
        head.headers.remove("host");
        let body = body.collect().await.map_err(kube::Error::HyperError)?.to_bytes();
        let request = Request::from_parts(head, Body::from(body));
        self.state.lock().unwrap().received.push(line.clone());

        while self.fault(&line) == Some(Fault::Hold) {
            sleep(Duration::from_millis(20)).await;
        }
        match self.fault(&line) {
            Some(Fault::Answer(code)) => Ok(refusal(code)),
            Some(Fault::LoseAnswer) => self.upstream.send(request).await.map(|_| refusal(504)),
            _ => Ok(self.upstream.send(request).await?.map(|body| {
                let frames = body.into_data_stream().map(move |data| {
                    let expired =
                        || format!("{}\n", json!({"type": "ERROR", "object": status(410)}));
                    let lost = self.fault(&line) == Some(Fault::Expire);
                    if lost { Ok(expired().into()) } else { data }.map(Frame::data)
                });
                StreamBody::new(frames).boxed_unsync()
            })),
        }
    }
}

fn status(code: u16) -> Value {
    json!({"kind": "Status", "status": "Failure", "code": code, "message": format!("injected {code}")})
}

fn refusal(code: u16) -> Answer {
    let body = Body::from(status(code).to_string().into_bytes()).boxed_unsync();
    Response::builder().status(code).body(body).unwrap()
}
