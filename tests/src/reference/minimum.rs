//! Which pods make up a gang's minimum.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use gangplank_model::{Name, Pod, PodPhase};

use super::{Gang, World, is_live, is_waiting};

impl Gang {
    /// Whether these pods meet the minimum: in total, per task and in whole sub-groups.
    pub(crate) fn is_met_by(&self, pods: &[&Pod]) -> bool {
        let group = &self.group;
        let of_task = |task: &Name| pods.iter().filter(|pod| pod.task == *task).count() as u32;
        let whole = |policy| {
            let sizes = self.sub_group_sizes(pods).into_iter();
            sizes
                .filter(|&((of, _), size)| of == policy && size >= group.sub_groups[of].size)
                .count()
        };
        pods.len() as u32 >= group.min_member
            && group.min_task_member.iter().all(|(task, &least)| of_task(task) >= least)
            && group
                .sub_groups
                .iter()
                .enumerate()
                .all(|(at, p)| whole(at) as u32 >= p.min_sub_groups)
    }

    /// Whether every sub-group that one of `touched` belongs to is whole among `pods`.
    pub(crate) fn keeps_whole(&self, touched: &[&Pod], pods: &[&Pod]) -> bool {
        let sizes = self.sub_group_sizes(pods);
        let mut sub_groups = touched.iter().filter_map(|pod| self.sub_group(pod));
        sub_groups
            .all(|id| sizes.get(&id).is_none_or(|&size| size >= self.group.sub_groups[id.0].size))
    }

    fn sub_group_sizes<'a>(&self, pods: &[&'a Pod]) -> BTreeMap<(usize, &'a Name), u32> {
        let mut sizes = BTreeMap::new();
        for sub_group in pods.iter().filter_map(|pod| self.sub_group(pod)) {
            *sizes.entry(sub_group).or_default() += 1;
        }
        sizes
    }
}

impl World {
    /// The pods that count toward a gang's minimum.
    pub(crate) fn counted(&self, gang: &Gang) -> Vec<&Pod> {
        self.pods_of(gang).filter(|pod| is_live(pod) || pod.phase == PodPhase::Succeeded).collect()
    }

    /// Whether a gang has its minimum.
    pub fn is_running(&self, gang: &Gang) -> bool {
        gang.is_met_by(&self.counted(gang))
    }

    /// Every choice of waiting pods that completes the minimum with none to spare. The first is
    /// the one that prefers task priority, then order.
    pub(crate) fn minimums(&self, gang: &Gang) -> Vec<Vec<&Pod>> {
        let mut waiting: Vec<_> = self.pods_of(gang).filter(|pod| is_waiting(pod)).collect();
        waiting.sort_by_key(|pod| (Reverse(pod.spec.priority), &pod.task, pod.index));
        let kinds: Vec<_> = waiting.chunk_by(|a, b| a.spec == b.spec).collect();
        let mut choices = vec![Vec::new()];
        let counted = self.counted(gang);
        for kind in &kinds {
            // With fewer of this kind, even all the other pods would not do.
            let others = waiting.iter().filter(|pod| pod.spec != kind[0].spec);
            let others: Vec<_> = others.chain(&counted).copied().collect();
            let fewest = (0..kind.len())
                .take_while(|&count| !gang.is_met_by(&[&others, &kind[..count]].concat()))
                .count();
            let extended = |so_far: &Vec<usize>| {
                (fewest..=kind.len())
                    .map(|count| [&so_far[..], &[count]].concat())
                    .collect::<Vec<_>>()
            };
            choices = choices.iter().flat_map(extended).collect();
        }
        let pods_in = |counts: &[usize]| -> Vec<&Pod> {
            kinds.iter().zip(counts).flat_map(|(kind, &count)| &kind[..count]).copied().collect()
        };
        let mut minimal: Vec<Vec<usize>> = Vec::new();
        // In this order a choice comes after every choice that it contains.
        for counts in choices {
            let too_few =
                counts.iter().sum::<usize>() + counted.len() < gang.group.min_member as usize;
            if too_few || minimal.iter().any(|less| less.iter().zip(&counts).all(|(a, b)| a <= b)) {
                continue;
            }
            let new = pods_in(&counts);
            let all = [&counted[..], &new].concat();
            if gang.is_met_by(&all) && gang.keeps_whole(&new, &all) {
                minimal.push(counts);
            }
        }
        minimal.iter().rev().map(|counts| pods_in(counts)).collect()
    }

    /// The steps by which a running gang may grow: single pods, and whole sub-groups.
    pub(crate) fn extras(&self, gang: &Gang) -> Vec<Vec<&Pod>> {
        let mut waiting: Vec<_> = self.pods_of(gang).filter(|pod| is_waiting(pod)).collect();
        waiting.sort_by_key(|pod| (&pod.task, pod.index));
        let counted = self.counted(gang);
        let steps = waiting.chunk_by(|a, b| a.spec == b.spec && gang.sub_group(a).is_some());
        let whole = |step: &&[&Pod]| gang.keeps_whole(step, &[&counted[..], step].concat());
        steps.filter(whole).map(<[_]>::to_vec).collect()
    }
}
