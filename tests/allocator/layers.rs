//! Each private module of the allocator uses only those that its `lib.rs` declares before it.

use std::fs;
use std::path::{Path, PathBuf};

/// These each change a trial and ask `admit`, and know nothing of each other.
const SIBLINGS: [&str; 3] = ["evict", "reserve", "diagnose"];

fn source_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates/gangplank-allocate/src")
}

/// The code of a module and its children, without comments.
fn code_of(module: &Path) -> String {
    if module.is_dir() {
        return fs::read_dir(module)
            .unwrap()
            .map(|entry| code_of(&entry.unwrap().path()))
            .collect();
    }
    let text = fs::read_to_string(module.with_extension("rs")).unwrap();
    text.lines().flat_map(|line| [line.split("//").next().unwrap(), "\n"]).collect()
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The names that come right after `crate::`, alone or in a list.
fn crate_level_names(code: &str) -> Vec<&str> {
    let paths = code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(list) => list.split(';').next().unwrap().split(',').collect(),
        None => vec![rest],
    });
    paths.filter_map(|path| words(path).next()).collect()
}

#[test]
fn modules_use_only_the_layers_before_them() {
    let root = code_of(&source_folder().join("lib"));
    let declared = root.lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';'));
    let layers: Vec<_> = declared.collect();
    assert!(SIBLINGS.iter().all(|sibling| layers.contains(sibling)), "{layers:?}");
    let exports: Vec<Vec<_>> = root.split("pub use").skip(1).map(|e| words(e).collect()).collect();
    let layer_of = |name: &str| {
        let exporter = exports.iter().find(|export| export.contains(&name)).map(|export| export[0]);
        layers.iter().position(|layer| *layer == exporter.unwrap_or(name))
    };
    let mut faults = Vec::new();
    for (at, layer) in layers.iter().enumerate() {
        let code = code_of(&source_folder().join(layer));
        for name in crate_level_names(&code) {
            let is_sibling = name != *layer && SIBLINGS.contains(layer) && SIBLINGS.contains(&name);
            if is_sibling || layer_of(name) > Some(at) {
                faults.push(format!("{layer} uses {name}"));
            }
        }
    }
    assert_eq!(faults, [""; 0]);
}
