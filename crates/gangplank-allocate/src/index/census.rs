//! The mix of GPU pods that run or wait, for placement that looks at it.

use std::collections::BTreeMap;

use gangplank_resource::ResourceName;

use super::step;
use super::worth::{Appetites, Worth};
use crate::ids::product;
use crate::store::{Cohort, DeviceRoom, Status, Store};

/// It is kept only once it has been asked for.
#[derive(Clone, Debug, Default)]
pub(crate) struct Census {
    mixes: Option<BTreeMap<ResourceName, Mix>>,
    worths: Vec<Worth>,
    is_current: bool,
}

/// The pods that ask for one kind of GPU.
#[derive(Clone, Debug, Default, PartialEq)]
struct Mix {
    /// How many pods ask for each amount.
    sizes: BTreeMap<u64, u64>,
    /// For CPU, then for memory.
    appetites: [Appetites; 2],
}

fn is_counted(status: Status) -> bool {
    status.is_waiting() || status.is_active()
}

impl Mix {
    fn post(&mut self, cohort: &Cohort, gpus: u64, count: u32, enters: bool) {
        let pods = self.sizes.entry(gpus).or_default();
        *pods =
            (if enters { u64::saturating_add } else { u64::saturating_sub })(*pods, count.into());
        if *pods == 0 {
            self.sizes.remove(&gpus);
        }
        for (appetites, column) in self.appetites.iter_mut().zip(Worth::OTHER_COLUMNS) {
            let asked = cohort.request.get(column);
            let scaled = asked.saturating_mul(DeviceRoom::WHOLE.into());
            let per_gpu = step(scaled.checked_div(gpus).unwrap_or(0));
            let sums = appetites.entry(per_gpu).or_default();
            for (sum, each) in sums.iter_mut().zip([gpus, asked]) {
                let units = product(each, count);
                *sum = if enters { sum.saturating_add(units) } else { sum.saturating_sub(units) };
            }
            if sums[0] == 0 {
                appetites.remove(&per_gpu);
            }
        }
    }
}

impl Census {
    fn of(store: &Store) -> Self {
        let mut census = Self { mixes: Some(BTreeMap::new()), ..Self::default() };
        for cohort in store.cohorts.values() {
            census.post(cohort, Status::Pending, cohort.count_if(is_counted), true);
        }
        census
    }

    #[inline(always)]
    pub(crate) fn post(&mut self, cohort: &Cohort, status: Status, count: u32, enters: bool) {
        if self.mixes.is_some() {
            self.count(cohort, status, count, enters);
        }
    }

    fn count(&mut self, cohort: &Cohort, status: Status, count: u32, enters: bool) {
        let Some(mixes) = &mut self.mixes else { return };
        if !is_counted(status) || count == 0 || cohort.group.is_none() {
            return;
        }
        let asked = cohort.spec.request.iter().map(|(name, amount)| (name, amount.units()));
        for (name, gpus) in asked.filter(|&(name, units)| units > 0 && name.is_gpu()) {
            let mix = mixes.entry(name.clone()).or_default();
            mix.post(cohort, gpus, count, enters);
            if mix.sizes.is_empty() {
                mixes.remove(name);
            }
            self.is_current = false;
        }
    }

    /// Brings [`Self::worths`] up to date.
    #[inline]
    pub(crate) fn refresh(&mut self, store: &Store) {
        if self.is_current {
            return;
        } else if self.mixes.is_none() {
            *self = Self::of(store);
        }
        let mixes = self.mixes.iter().flatten();
        let mixes = mixes.filter_map(|(name, mix)| Some((store.columns.find(name)?, mix)));
        self.worths.resize_with(mixes.clone().count(), Worth::default);
        for (worth, (column, mix)) in self.worths.iter_mut().zip(mixes) {
            worth.update(column, &mix.sizes, &mix.appetites);
        }
        self.is_current = true;
    }

    /// One for each kind of GPU that a pod asks for, as of the last [`Self::refresh`].
    #[inline]
    pub(crate) fn worths(&self) -> &[Worth] {
        &self.worths
    }

    pub(super) fn audit(&self, store: &Store, faults: &mut Vec<String>) {
        if self.mixes.is_some() && self.mixes != Self::of(store).mixes {
            faults.push("the census of GPU pods is stale".into());
        }
    }
}
