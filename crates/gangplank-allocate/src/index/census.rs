//! How many running and waiting pods there are of each shape, for placement that looks at the mix.

use std::collections::BTreeMap;

use crate::ids::Column;
use crate::store::{Cohort, Status, Store};

/// CPU, memory and GPU of one pod.
pub(crate) type Size = [u64; 3];

/// It is kept only once it has been asked for.
#[derive(Clone, Debug, Default)]
pub(crate) struct Census(Option<BTreeMap<Size, u64>>);

fn is_counted(status: Status) -> bool {
    status.is_waiting() || status.is_active()
}

fn size_of(cohort: &Cohort) -> Option<Size> {
    let size = [Column::CPU, Column::MEMORY, Column::GPU].map(|column| cohort.request.get(column));
    (size[2] > 0 && cohort.group.is_some()).then_some(size)
}

impl Census {
    /// The number of GPU pods of each size.
    pub(crate) fn sizes(&mut self, store: &Store) -> &BTreeMap<Size, u64> {
        self.0.get_or_insert_with(|| {
            let mut sizes = BTreeMap::new();
            for cohort in store.cohorts.values().filter(|cohort| cohort.count_if(is_counted) > 0) {
                if let Some(size) = size_of(cohort) {
                    *sizes.entry(size).or_default() += u64::from(cohort.count_if(is_counted));
                }
            }
            sizes
        })
    }

    #[inline]
    pub(crate) fn post(&mut self, cohort: &Cohort, status: Status, count: u32, enters: bool) {
        let Some(sizes) = &mut self.0 else { return };
        let Some(size) = size_of(cohort).filter(|_| is_counted(status)) else { return };
        let pods = sizes.entry(size).or_default();
        *pods = if enters { *pods + u64::from(count) } else { *pods - u64::from(count) };
        if *pods == 0 {
            sizes.remove(&size);
        }
    }
}
