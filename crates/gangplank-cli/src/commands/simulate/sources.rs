//! From paths and flags to a trace and its nodes.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result};
use gangplank::Node;
use gangplank_sim::{CsvError, Simulation, Trace, nodes_from_csv, synthetic_nodes};

use crate::values::NodeSet;
use crate::{input, text};

#[derive(clap::Args)]
pub(super) struct Sources {
    /// A CSV with the columns submitted, duration and gpus, or in Philly's or Alibaba's form;
    /// - is standard input [default: a built-in synthetic trace]
    #[arg(requires = "nodes")]
    trace: Option<PathBuf>,
    /// Like nodes, as in 80:nvidia.com/gpu=8, or a CSV of nodes in Alibaba's form; may be repeated
    #[arg(long, value_name = "COUNT:RESOURCES|FILE")]
    nodes: Vec<Nodes>,
}

#[derive(Clone)]
enum Nodes {
    Alike(Box<NodeSet>),
    File(PathBuf),
}

impl FromStr for Nodes {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let describes = text.contains('=') || text.starts_with(|c: char| c.is_ascii_digit());
        match describes && !Path::new(text).exists() {
            true => Ok(Self::Alike(Box::new(text.parse()?))),
            false => Ok(Self::File(text.into())),
        }
    }
}

impl Sources {
    /// The simulation, and a line that says what it is of.
    pub(super) fn load(&self) -> Result<(Simulation, String)> {
        let (trace, name) = match &self.trace {
            Some(path) => {
                let file = path.file_name().filter(|name| *name != "-");
                let name = file.map_or("standard input".into(), |name| name.to_string_lossy());
                (read(path, Trace::from_csv)?, name)
            }
            None => (Trace::synthetic(1), "the synthetic trace".into()),
        };
        // A warning that cannot be shown is no reason to stop.
        let _ = write!(anstream::stderr(), "{}", text::ignored_columns(trace.ignored_columns()));
        let nodes = if self.nodes.is_empty() { synthetic_nodes() } else { self.given_nodes()? };
        let title = text::simulation_title(&name, trace.job_count(), nodes.len());
        Ok((Simulation::new(trace, nodes)?, title))
    }

    fn given_nodes(&self) -> Result<Vec<Node>> {
        let mut all = Vec::new();
        for source in &self.nodes {
            match source {
                Nodes::File(path) => all.extend(read(path, nodes_from_csv)?),
                Nodes::Alike(set) => {
                    for _ in 0..set.count {
                        let name = format!("node-{:06}", all.len());
                        let mut node = Node::new(name, set.allocatable.clone());
                        node.labels = set.labels.clone();
                        all.push(node);
                    }
                }
            }
        }
        Ok(all)
    }
}

fn read<T>(path: &Path, parse: fn(&[u8]) -> Result<T, CsvError>) -> Result<T> {
    parse(&input::contents(path)?).with_context(|| input::name_of(path).into_owned())
}
