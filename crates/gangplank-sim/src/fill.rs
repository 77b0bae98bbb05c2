//! The test of Weng et al., "Beware of Fragmentation": jobs arrive one at a time, and none leaves.

use fastrand::Rng;
use gangplank::{Job, Name, Time};
use serde::Serialize;

use crate::simulation::group_name;
use crate::trace::{GPU, Kind};
use crate::{Error, Policy, Simulation};

/// Jobs arrive until they would ask for more than this share of the GPUs.
pub(crate) const DEMAND_PERCENT: usize = 130;
const MAX_PODS: u64 = 10_000_000;

/// How full one policy gets the cluster. Each figure is the mean over the seeds, unless it says.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Fill {
    /// The policy's name.
    pub policy: Name,
    /// The share of all GPUs that jobs hold at the end.
    pub gpu_allocated_percent: f64,
    /// The same for each seed.
    pub gpu_allocated_percent_by_seed: Vec<f64>,
    /// The GPUs that are still free at the end.
    pub stranded_gpus: f64,
    /// How many jobs were placed.
    pub placed_jobs: f64,
    /// How many found no room.
    pub refused_jobs: f64,
    /// The share of the GPUs that is allocated once each whole percentage has been asked for.
    #[serde(skip)]
    pub(crate) curve: Vec<f64>,
}

struct Round {
    /// Thousandths of a GPU that are allocated, by the percentage asked for.
    curve: Vec<u64>,
    placed: usize,
    refused: usize,
}

impl Simulation {
    /// For each seed from 1 to `seeds`, shuffles the jobs, adds random repeats up to 130% of the
    /// GPUs, and offers them one at a time. A job that finds no room is dropped. Times, queues and
    /// priorities play no part. `progress` is told the share of the work that is done.
    ///
    /// ```
    /// # use gangplank::Node;
    /// # use gangplank_sim::{Policy, Simulation, Trace};
    /// let nodes = vec![Node::new("n1", "nvidia.com/gpu=8".parse()?)];
    /// let simulation = Simulation::new(Trace::from_csv(b"gpus\n0.4\n")?, nodes)?;
    /// assert_eq!(simulation.fill(&Policy::default(), 1, |_| ())?.gpu_allocated_percent, 80.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If the jobs ask for next to no GPU, or the scheduler refuses a node.
    pub fn fill(
        &self,
        policy: &Policy,
        seeds: u32,
        mut progress: impl FnMut(f64),
    ) -> Result<Fill, Error> {
        let mut jobs: Vec<_> = self.trace.kinds.iter().map(Kind::job).collect();
        let seeds = seeds.max(1);
        let round = |done: u32| {
            let arrivals = self.arrivals(u64::from(done).saturating_add(1))?;
            let report = |part| progress((f64::from(done) + part) / f64::from(seeds));
            self.place_each(policy, &arrivals, &mut jobs, report)
        };
        let rounds = (0..seeds).map(round).collect::<Result<Vec<_>, _>>()?;
        let mean =
            |of: &dyn Fn(&Round) -> f64| rounds.iter().map(of).sum::<f64>() / f64::from(seeds);
        let allocated = |at: usize| mean(&|round| round.curve[at] as f64);
        let ends = rounds.iter().map(|round| self.percent(round.curve[DEMAND_PERCENT] as f64));
        Ok(Fill {
            policy: policy.name.clone(),
            gpu_allocated_percent: self.percent(allocated(DEMAND_PERCENT)),
            gpu_allocated_percent_by_seed: ends.collect(),
            stranded_gpus: (self.capacity as f64 - allocated(DEMAND_PERCENT)) / GPU as f64,
            placed_jobs: mean(&|round| round.placed as f64),
            refused_jobs: mean(&|round| round.refused as f64),
            curve: (0..=DEMAND_PERCENT).map(|at| self.percent(allocated(at))).collect(),
        })
    }

    /// The kinds of the jobs, in order of arrival.
    fn arrivals(&self, seed: u64) -> Result<Vec<usize>, Error> {
        let (rows, mut random) = (&self.trace.rows, Rng::with_seed(seed));
        let mut shuffled: Vec<_> = rows.iter().collect();
        random.shuffle(&mut shuffled);
        let repeats = std::iter::from_fn(|| random.choice(rows));
        let mut room = u128::from(self.capacity).saturating_mul(DEMAND_PERCENT as u128) / 100;
        let (mut arrivals, mut pods) = (Vec::new(), 0u64);
        for row in shuffled.into_iter().chain(repeats) {
            let kind = &self.trace.kinds[row.kind];
            let Some(left) = room.checked_sub(kind.gpus.into()) else { break };
            (room, pods) = (left, pods.saturating_add(kind.workers.into()));
            if pods > MAX_PODS {
                return Err(Error::TooLittleDemand { limit: MAX_PODS });
            }
            arrivals.push(row.kind);
        }
        Ok(arrivals)
    }

    fn place_each(
        &self,
        policy: &Policy,
        arrivals: &[usize],
        jobs: &mut [Job],
        mut progress: impl FnMut(f64),
    ) -> Result<Round, Error> {
        let mut scheduler = self.scheduler_for(policy)?;
        let (mut curve, mut placed, mut asked, mut allocated) = (Vec::new(), 0usize, 0.0, 0u64);
        for (number, &kind) in arrivals.iter().enumerate() {
            let (job, gpus) = (&mut jobs[kind], self.trace.kinds[kind].gpus);
            asked += gpus as f64;
            curve.resize((self.percent(asked).ceil() as usize).min(DEMAND_PERCENT), allocated);
            job.name = group_name(number);
            scheduler.submit(job)?;
            if scheduler.cycle(Time::default()).bindings().is_empty() {
                scheduler.remove_group(&job.name);
            } else {
                (placed, allocated) = (placed.saturating_add(1), allocated.saturating_add(gpus));
            }
            if number % 256 == 0 {
                progress(number as f64 / arrivals.len() as f64);
            }
        }
        curve.resize(DEMAND_PERCENT + 1, allocated);
        Ok(Round { curve, placed, refused: arrivals.len().saturating_sub(placed) })
    }
}
