//! The public face. It checks nothing and decides nothing itself.

mod events;
mod queries;

use std::sync::{Mutex, MutexGuard, PoisonError};

use gangplank_model::Time;

use crate::agenda::Agenda;
use crate::queries::Told;
use crate::state::{Loan, State};
use crate::store::{Store, View};
use crate::{Capacity, Config, Error, NodeFilter, NodePreference, Plan, Snapshot, cycle};

/// A gang scheduler. It lives as long as its host, is told what changes, and gives a [`Plan`] each
/// cycle.
///
/// Events may repeat and come in any order. The same events give the same plans.
///
/// ```
/// # use gangplank_allocate::Scheduler;
/// # use gangplank_model::{Job, Node, Task, Time};
/// let mut scheduler = Scheduler::default();
/// scheduler.upsert_node(&Node::new("n1", "cpu=8".parse()?))?;
/// scheduler.submit(&Job::new("a").task(Task::new("worker", 2, "cpu=3".parse()?)))?;
/// scheduler.submit(&Job::new("b").task(Task::new("worker", 2, "cpu=3".parse()?)))?;
///
/// let plan = scheduler.cycle(Time::from_secs(0));
/// assert_eq!(plan.bindings().len(), 2);
/// assert_eq!(scheduler.waiting()[0].to_string(), "b: needs 6 cpu, 2 free: 4 short");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Default)]
pub struct Scheduler {
    /// A query builds indexes and tries placements, which it undoes, so it needs the lock.
    core: Mutex<Core>,
}

#[derive(Clone, Debug, Default)]
struct Core {
    state: State,
    agenda: Agenda,
    told: Told,
}

/// A copy that gives its hooks back when it is dropped, even if the host's code panicked.
struct Imagined<'a> {
    copy: Scheduler,
    lender: &'a mut Core,
    loan: Option<Loan>,
}

impl Drop for Imagined<'_> {
    fn drop(&mut self) {
        let hooks = std::mem::take(&mut self.copy.core().state.hooks);
        if let Some(loan) = self.loan.take() {
            self.lender.state.hooks = hooks.given_back(loan);
        }
    }
}

impl Scheduler {
    /// A scheduler with no nodes, and only the queues `root` and `default`.
    pub fn new(config: Config) -> Self {
        Self::with(State::new(config))
    }

    /// The same, with memory set aside for so many nodes, groups and pods.
    ///
    /// It spares a host that starts by listing its cluster the cost of growing the tables. The
    /// numbers limit nothing.
    pub fn with_capacity(config: Config, capacity: Capacity) -> Self {
        let mut state = State::new(config);
        state.store.make_room(capacity);
        Self::with(state)
    }

    fn with(state: State) -> Self {
        Self { core: Mutex::new(Core { state, ..Core::default() }) }
    }

    #[inline]
    fn core(&mut self) -> &mut Core {
        self.core.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    fn lock(&self) -> MutexGuard<'_, Core> {
        self.core.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The state, for an event.
    #[inline]
    fn change(&mut self) -> &mut State {
        let core = self.core();
        core.told.is_current = false;
        &mut core.state
    }

    /// Answers a question from a state that is up to date.
    pub(crate) fn ask<R>(&self, question: impl FnOnce(&mut State) -> R) -> R {
        let state = &mut self.lock().state;
        state.refresh();
        let answer = question(state);
        state.show_hooks(View::Now);
        answer
    }

    /// Answers a question from the facts alone, which are always up to date.
    pub(crate) fn read<R>(&self, question: impl FnOnce(&Store) -> R) -> R {
        question(&self.lock().state.store)
    }

    /// How it decides.
    pub fn config(&self) -> Config {
        self.lock().state.config.clone()
    }

    /// Changes how it decides, from the next cycle on.
    pub fn set_config(&mut self, config: Config) {
        self.change().set_config(config);
    }

    /// Adds a filter, and tells it of the pods that are already placed.
    pub fn add_filter(&mut self, filter: impl NodeFilter + 'static) {
        self.change().add_filter(Box::new(filter));
    }

    /// Adds a preference.
    pub fn add_preference(&mut self, preference: impl NodePreference + 'static) {
        self.change().hooks.preferences.push(Box::new(preference));
    }

    /// Decides all that can be decided now, and assumes that the plan is carried out.
    ///
    /// A time before that of an earlier cycle counts as that time. A cycle in which nothing has
    /// changed returns at once.
    pub fn cycle(&mut self, now: Time) -> Plan {
        let Core { state, agenda, told } = self.core();
        told.is_current &= cycle::next_cycle(state, agenda)
            .is_none_or(|next| next > now.max(state.now.unwrap_or(now)));
        cycle::run(state, agenda, now)
    }

    /// When to call [`cycle`](Self::cycle) if no event comes first. A time that has passed means
    /// now.
    pub fn next_cycle(&self) -> Option<Time> {
        let core = self.lock();
        cycle::next_cycle(&core.state, &core.agenda)
    }

    /// Runs any events, cycles and queries on a copy, which is then dropped.
    ///
    /// The copy borrows the hooks, and all that they were told is taken back afterwards.
    ///
    /// ```
    /// # use gangplank_allocate::Scheduler;
    /// # use gangplank_model::{Job, Node, Task, Time};
    /// let mut scheduler = Scheduler::default();
    /// scheduler.submit(&Job::new("a").task(Task::new("worker", 2, "cpu=4".parse()?)))?;
    /// let node = Node::new("imagined", "cpu=8".parse()?);
    /// let plan = scheduler.what_if(|copy| copy.upsert_node(&node).map(|()| copy.cycle(Time::MIN)))?;
    /// assert_eq!((plan.bindings().len(), scheduler.nodes().len()), (2, 0));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn what_if<R>(&mut self, imagine: impl FnOnce(&mut Scheduler) -> R) -> R {
        let mut copy = self.core().clone();
        let (hooks, loan) = self.core().state.hooks.lend();
        copy.state.hooks = hooks;
        let copy = Self { core: Mutex::new(copy) };
        imagine(&mut Imagined { copy, lender: self.core(), loan: Some(loan) }.copy)
    }

    /// All that it knows. A scheduler restored from this decides as this one does.
    pub fn save(&self) -> Snapshot {
        self.lock().state.save()
    }

    /// A scheduler that goes on from a snapshot. Add its hooks again before its first cycle.
    ///
    /// # Errors
    /// If the format is unknown, or an object in it is one that an event would be refused for.
    pub fn restore(snapshot: &Snapshot) -> Result<Self, Error> {
        State::restore(snapshot).map(Self::with)
    }

    /// Recomputes every account and index, and describes each that differs. It is slow, and for
    /// tests.
    pub fn audit(&self) -> Vec<String> {
        self.ask(State::audit)
    }
}
