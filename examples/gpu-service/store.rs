//! What outlives the service: one record, replaced whole or not at all.

use std::io::{self, Write};
use std::path::PathBuf;

use gangplank::{Plan, Snapshot};
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

#[derive(Serialize, Deserialize)]
pub(crate) struct Record {
    /// The scheduler's state, which assumes that `plan` was carried out.
    pub snapshot: Snapshot,
    /// What a successor must do again, since it cannot know how far its predecessor got.
    pub plan: Plan,
}

/// A folder that stands in for a database.
#[derive(Clone)]
pub(crate) struct Store(pub PathBuf);

impl Store {
    pub(crate) fn write(&self, record: &Record) -> io::Result<()> {
        let mut file = NamedTempFile::new_in(&self.0)?;
        file.write_all(&serde_json::to_vec(record)?)?;
        file.as_file().sync_all()?;
        file.persist(self.path())?;
        Ok(())
    }

    pub(crate) fn read(&self) -> io::Result<Record> {
        Ok(serde_json::from_slice(&std::fs::read(self.path())?)?)
    }

    fn path(&self) -> PathBuf {
        self.0.join("scheduler.json")
    }
}
