//! Resource names as positions in a dense vector.

use foldhash::{HashMap, HashSet};
use gangplank_resource::{Amount, ResourceName, Resources};

use super::{Row, Sum, narrow};

/// The most resource names that one scheduler can have in use.
pub(crate) const MAX_COLUMNS: usize = 1024;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Column(pub u16);

impl Column {
    pub(crate) const CPU: Self = Self(0);
    pub(crate) const MEMORY: Self = Self(1);
    pub(crate) const GPU: Self = Self(2);
    pub(crate) const PODS: Self = Self(3);

    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0.into()
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Columns {
    names: Vec<ResourceName>,
    uncommon: HashMap<ResourceName, Column>,
    vacant: Vec<Column>,
}

impl Default for Columns {
    fn default() -> Self {
        let names =
            vec![ResourceName::CPU, ResourceName::MEMORY, ResourceName::GPU, ResourceName::PODS];
        Self { names, uncommon: HashMap::default(), vacant: Vec::new() }
    }
}

impl Columns {
    #[inline]
    pub(crate) fn name(&self, column: Column) -> &ResourceName {
        &self.names[column.index()]
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = Column> + use<> {
        (0..self.names.len() as u16).map(Column)
    }

    /// Whether it counts things such as GPUs or network cards, which only some nodes have.
    #[inline]
    pub(crate) fn is_device(&self, column: Column) -> bool {
        column == Column::GPU || (column > Column::PODS && !self.name(column).is_bytes())
    }

    #[inline]
    pub(crate) fn find(&self, name: &ResourceName) -> Option<Column> {
        match name {
            _ if *name == ResourceName::CPU => Some(Column::CPU),
            _ if *name == ResourceName::MEMORY => Some(Column::MEMORY),
            _ if *name == ResourceName::GPU => Some(Column::GPU),
            _ if *name == ResourceName::PODS => Some(Column::PODS),
            _ => self.uncommon.get(name).copied(),
        }
    }

    #[inline]
    pub(crate) fn intern(&mut self, name: &ResourceName) -> Column {
        self.find(name).unwrap_or_else(|| self.add(name))
    }

    #[cold]
    fn add(&mut self, name: &ResourceName) -> Column {
        let column = self.vacant.pop().unwrap_or(Column(self.names.len() as u16));
        match self.names.get_mut(column.index()) {
            Some(vacant) => *vacant = name.clone(),
            None => self.names.push(name.clone()),
        }
        self.uncommon.insert(name.clone(), column);
        column
    }

    /// How many more names fit.
    #[inline]
    pub(crate) fn spare(&self) -> usize {
        MAX_COLUMNS.saturating_sub(self.names.len()).saturating_add(self.vacant.len())
    }

    /// Frees the columns of all other names. Every vector must be zero there.
    pub(crate) fn keep_only(&mut self, used: &HashSet<ResourceName>) {
        let unused = self.uncommon.extract_if(|name, _| !used.contains(name));
        self.vacant.extend(unused.map(|(_, column)| column));
    }

    #[inline]
    pub(crate) fn row(&mut self, resources: &Resources) -> Row {
        let mut row = Row::default();
        for (name, amount) in resources.iter() {
            row.set(self.intern(name), amount.units());
        }
        row
    }

    /// The same for names that all have a column.
    pub(crate) fn known_row(&self, resources: &Resources) -> Row {
        let mut row = Row::default();
        for (name, amount) in resources.iter() {
            self.find(name).into_iter().for_each(|column| row.set(column, amount.units()));
        }
        row
    }

    pub(crate) fn resources(&self, sum: &Sum) -> Resources {
        let named = |(column, units)| (self.name(column).clone(), Amount::new(narrow(units)));
        sum.iter().map(named).collect()
    }
}
