//! Jobs and pod groups with their minimums written out.

pub(crate) mod group;
pub(crate) mod job;

use gangplank_model::PodSpec;
use gangplank_resource::{Amount, ResourceName, Resources};

/// What the pods of a minimum ask for, or what its group states where that is more.
fn min_resources<'a>(
    members: impl Iterator<Item = (&'a PodSpec, u32)> + Clone,
    stated: &Resources,
) -> Resources {
    let pods = members.clone().map(|(_, count)| Amount::new(count.into())).sum();
    let requests = members.map(|(spec, count)| spec.request.times(count.into()));
    let asked: Resources = requests.chain([Resources::new().with(ResourceName::PODS, pods)]).sum();
    &asked + &(stated - &asked).remainder
}
