//! Makes each page of the manual the documentation of an empty module, which `manual.rs` includes.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("..");
    let mut pages = vec![root.join("README.md")];
    pages.extend(entries(&root.join("crates")).map(|folder| folder.join("README.md")));
    pages.extend(entries(&root.join("docs")));
    pages.retain(|page| page.is_file() && page.extension().is_some_and(|ending| ending == "md"));

    let mut modules = String::new();
    for page in pages {
        let name = page.strip_prefix(&root)?.to_string_lossy().to_lowercase();
        let name = name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        writeln!(modules, "#[doc = include_str!({page:?})] mod {name} {{}}")?;
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("pages.rs"), modules)?)
}

/// Nothing when this package is built outside its repository, as `cargo package` does.
fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    println!("cargo::rerun-if-changed={}", folder.display());
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}
