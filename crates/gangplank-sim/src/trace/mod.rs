//! The jobs of a trace. Jobs that ask for the same share one [`Kind`], and so one pod spec.

pub(crate) mod synthetic;

use std::hash::Hash;

use foldhash::HashMap;
use gangplank::{
    Amount, Job, Name, NodeRules, PodSpec, Queue, ResourceName, Resources, Task, Test,
};

/// Thousandths in one GPU.
pub(crate) const GPU: u64 = 1000;
/// The node label that a job's GPU models are matched against.
pub(crate) const MODEL_LABEL: &str = "model";
/// Where a trace does not say how many workers a job has, each has at most this many GPUs.
const GPUS_PER_WORKER: u64 = 8;

/// Jobs, with what each asks for, when it arrives and how long it runs.
///
/// ```
/// # use gangplank_sim::Trace;
/// let trace = Trace::from_csv(b"submitted,duration,gpus,queue\n0,3600,16,vision\n")?;
/// assert_eq!(trace.job_count(), 1);
/// # Ok::<(), gangplank_sim::CsvError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Trace {
    pub(crate) rows: Vec<Row>,
    pub(crate) kinds: Vec<Kind>,
    pub(crate) queues: Vec<Name>,
    /// Whether the rows have times. If not, they are all 0.
    pub(crate) timed: bool,
    pub(crate) ignored_columns: Vec<Name>,
}

/// One job. Times are in milliseconds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Row {
    pub(crate) name: Option<Name>,
    pub(crate) submitted: i64,
    pub(crate) duration: u64,
    pub(crate) priority: i32,
    pub(crate) kind: usize,
    pub(crate) queue: usize,
}

/// What a job asks for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Kind {
    /// Thousandths of a GPU, over all workers.
    pub(crate) gpus: u64,
    pub(crate) workers: u32,
    /// Thousandths of a CPU for each worker.
    pub(crate) cpu: u64,
    /// Bytes for each worker.
    pub(crate) memory: u64,
    /// The GPU models that it accepts; none is any.
    pub(crate) models: Vec<Name>,
}

impl Trace {
    /// How many jobs it has.
    pub fn job_count(&self) -> usize {
        self.rows.len()
    }

    /// The columns of its file that mean nothing here, and so may be misspelt.
    pub fn ignored_columns(&self) -> &[Name] {
        &self.ignored_columns
    }

    pub(crate) fn gpus(&self, row: &Row) -> u64 {
        self.kinds[row.kind].gpus
    }

    /// A job's own name, or else its number in the file.
    pub(crate) fn name(&self, at: usize) -> Name {
        self.rows[at].name.clone().unwrap_or_else(|| format!("job-{}", at.saturating_add(1)).into())
    }
}

impl Kind {
    /// A job of GPUs alone, on as few workers as hold them.
    pub(crate) fn of_gpus(gpus: u64) -> Self {
        let workers = gpus.div_ceil(GPUS_PER_WORKER * GPU).max(1).try_into().unwrap_or(u32::MAX);
        Self { gpus, workers, ..Self::default() }
    }

    /// Whether each worker gets whole GPUs, or the same part of one.
    pub(crate) fn splits(&self) -> bool {
        match self.shares_gpus() {
            true => self.gpus.is_multiple_of(self.workers.into()),
            false => self.gpus.is_multiple_of(GPU),
        }
    }

    pub(crate) fn shares_gpus(&self) -> bool {
        (1..u64::from(self.workers).saturating_mul(GPU)).contains(&self.gpus)
    }

    /// An unnamed job. If whole GPUs do not divide evenly, some workers have one more.
    pub(crate) fn job(&self) -> Job {
        let (workers, step) = (u64::from(self.workers), if self.shares_gpus() { 1 } else { GPU });
        let steps = self.gpus.checked_div(step).unwrap_or(0);
        let each = steps.checked_div(workers).unwrap_or(0).saturating_mul(step);
        let larger = steps.checked_rem(workers).unwrap_or(0);
        let tasks = [
            ("larger", larger, each.saturating_add(step)),
            ("worker", workers.saturating_sub(larger), each),
        ];
        let tasks = tasks.into_iter().filter(|&(_, replicas, _)| replicas > 0);
        tasks.fold(Job::default(), |job, (name, replicas, gpus)| {
            job.task(Task::with_spec(name, replicas as u32, self.worker(gpus)))
        })
    }

    fn worker(&self, gpus: u64) -> PodSpec {
        let spec = PodSpec::new(resources(self.cpu, self.memory, gpus));
        if self.models.is_empty() {
            return spec;
        }
        let mut rules = NodeRules::default();
        rules.selector = rules.selector.require(MODEL_LABEL, Test::In(self.models.clone()));
        spec.node_rules(rules)
    }
}

/// Amounts in their smallest units, of which a zero is left out.
pub(crate) fn resources(cpu: u64, memory: u64, gpus: u64) -> Resources {
    let all = [(ResourceName::CPU, cpu), (ResourceName::MEMORY, memory), (ResourceName::GPU, gpus)];
    all.into_iter().filter(|(_, n)| *n > 0).map(|(name, n)| (name, Amount::new(n))).collect()
}

/// A job as it is read or drawn.
#[derive(Default)]
pub(crate) struct Entry<'a> {
    pub(crate) name: &'a str,
    pub(crate) submitted: i64,
    pub(crate) duration: u64,
    pub(crate) priority: i32,
    pub(crate) kind: Kind,
    pub(crate) queue: &'a str,
}

#[derive(Default)]
pub(crate) struct Builder {
    pub(crate) trace: Trace,
    kinds: HashMap<Kind, usize>,
    queues: HashMap<Name, usize>,
}

impl Builder {
    pub(crate) fn add(&mut self, entry: Entry<'_>) {
        let Entry { name, submitted, duration, priority, kind, queue } = entry;
        let known = self.kinds.get(&kind).copied();
        let kind = known.unwrap_or_else(|| append(&mut self.kinds, &mut self.trace.kinds, kind));
        let queue = if queue.is_empty() { Queue::DEFAULT } else { queue };
        let known = self.queues.get(queue).copied();
        let queue =
            known.unwrap_or_else(|| append(&mut self.queues, &mut self.trace.queues, queue.into()));
        let name = (!name.is_empty()).then(|| name.into());
        self.trace.rows.push(Row { name, submitted, duration, priority, kind, queue });
    }
}

fn append<T: Clone + Eq + Hash>(
    places: &mut HashMap<T, usize>,
    list: &mut Vec<T>,
    new: T,
) -> usize {
    let place = list.len();
    places.insert(new.clone(), place);
    list.push(new);
    place
}
