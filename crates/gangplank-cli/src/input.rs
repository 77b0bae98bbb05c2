//! From paths and flags to the manifest reader.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use gangplank_kube::{MAX_SOURCE_BYTES, Reader};
use serde_json::json;
use walkdir::WalkDir;

use crate::values::NodeSet;

/// Reads every file, folder and `-` among the paths, each file once.
pub(crate) fn read_paths(reader: &mut Reader, paths: &[PathBuf]) -> anyhow::Result<()> {
    let mut files = BTreeSet::new();
    for path in paths {
        if path != "-" && path.is_dir() {
            files.extend(manifests_in(path)?);
        } else {
            files.insert(path.clone());
        }
    }
    for path in files {
        let name = name_of(&path);
        if path != *"-" && path.is_file() {
            let file = File::open(&path).with_context(|| format!("cannot read {name}"))?;
            reader.read_file(&name, file)?;
        } else {
            reader.read(&name, &contents(&path)?)?;
        }
    }
    Ok(())
}

fn manifests_in(folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    // Hidden entries are tools' own files: `.git`, an editor's lock, the `._` files of macOS.
    let entries = WalkDir::new(folder).follow_links(true).into_iter().filter_entry(|entry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    });
    for entry in entries {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) if error.loop_ancestor().is_some() => continue,
            Err(error) if error.path().is_some_and(|p| !p.exists() && !is_manifest(p)) => continue,
            Err(error) => anyhow::bail!("cannot read {}: {error}", folder.display()),
        };
        if entry.file_type().is_file() && is_manifest(entry.path()) {
            found.push(entry.into_path());
        }
    }
    ensure!(!found.is_empty(), "{} holds no .yaml, .yml or .json file", folder.display());
    Ok(found)
}

fn is_manifest(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["yaml", "yml", "json"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

pub(crate) fn name_of(path: &Path) -> Cow<'_, str> {
    if path == "-" { "<stdin>".into() } else { path.to_string_lossy() }
}

/// All of a file, a pipe or standard input.
pub(crate) fn contents(path: &Path) -> anyhow::Result<Vec<u8>> {
    read_to_limit(path).with_context(|| format!("cannot read {}", name_of(path)))
}

fn read_to_limit(path: &Path) -> anyhow::Result<Vec<u8>> {
    const LIMIT: u64 = MAX_SOURCE_BYTES as u64;
    let (source, length): (Box<dyn Read>, _) = if path == "-" {
        (Box::new(io::stdin().lock()), 0)
    } else {
        let file = File::open(path)?;
        let length = file.metadata()?.len();
        (Box::new(file), length)
    };
    ensure!(length <= LIMIT, "it has {length} bytes, and the limit is {LIMIT}");
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(length as usize)?;
    source.take(LIMIT + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= MAX_SOURCE_BYTES, "it has more bytes than the limit of {LIMIT}");
    Ok(bytes)
}

/// Gives imagined nodes to the reader as manifests, so that it treats them as it does real ones.
pub(crate) fn read_imagined(reader: &mut Reader, sets: &[NodeSet]) -> anyhow::Result<()> {
    let nodes = sets.iter().flat_map(|set| (0..set.count).map(move |_| set));
    let mut items = Vec::new();
    for (set, number) in nodes.zip(1u64..) {
        let name = format!("imagined-{number}");
        let labels = set.labels.with("kubernetes.io/hostname", name.as_str());
        let node = json!({
            "apiVersion": "v1",
            "kind": "Node",
            "metadata": {"name": name, "labels": labels},
            "status": {"allocatable": set.allocatable},
        });
        items.push(node.to_string());
    }
    if !items.is_empty() {
        let list = format!(r#"{{"apiVersion":"v1","kind":"List","items":[{}]}}"#, items.join(","));
        reader.read("--add-nodes", list.as_bytes())?;
    }
    Ok(())
}
