//! How much GPU a placement leaves unusable by the pods that now run or wait.

use gangplank_model::DeviceSet;

use super::Trial;
use crate::ids::{Column, Rank};
use crate::index::Spot;

impl Trial<'_> {
    /// By how much one more pod of a shape raises the node's unusable GPU, on its best devices.
    pub(super) fn least_stranding(&mut self, shape: usize, rank: Rank) -> (i64, DeviceSet) {
        let (before, request) = (self.spot(rank), &self.shapes[shape].request);
        let sizes = self.state.index.census.sizes(&self.state.store);
        let stranded = |spot: &Spot| -> i64 {
            let of_size =
                sizes.iter().map(|(size, &pods)| left_over(spot, *size).saturating_mul(pods));
            of_size.fold(0, u64::saturating_add).try_into().unwrap_or(i64::MAX)
        };
        let gpus = request.get(before.devices.column);
        let outcomes = before.devices.choices(gpus).into_iter().map(|devices| {
            let mut after = before.clone();
            after.free.take(request, 1);
            after.devices.post(devices, gpus, true);
            (stranded(&after) - stranded(&before), devices)
        });
        outcomes.min_by_key(|outcome| outcome.0).unwrap_or_default()
    }
}

/// The GPU that is left after as many pods of a size as fit.
fn left_over(spot: &Spot, [cpu, memory, gpu]: [u64; 3]) -> u64 {
    let fit = |column, each| spot.free.get(column).checked_div(each).unwrap_or(u64::MAX);
    let on_devices =
        if spot.devices.free.is_empty() { u32::MAX } else { spot.devices.how_many(gpu) };
    let pods = fit(Column::CPU, cpu).min(fit(Column::MEMORY, memory)).min(fit(Column::GPU, gpu));
    spot.free.get(Column::GPU).saturating_sub(pods.min(on_devices.into()).saturating_mul(gpu))
}
