//! The nodes that the host's filters refuse for a whole class of pods.
//!
//! Like a pool, such a list is made only once doing without it has cost as much.

use foldhash::HashMap;
use gangplank_model::Node;
use smallvec::SmallVec;

use super::Index;
use crate::ids::{Id, Rank, VetoId};
use crate::store::Store;

/// What one of the host's filters makes of a pod.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Class {
    pub filter: usize,
    pub number: u64,
}

/// One for each filter that names a class.
pub(crate) type Classes = SmallVec<[Class; 1]>;

#[derive(Clone, Debug, Default)]
pub(super) struct Vetoes {
    ids: HashMap<Classes, VetoId>,
    known: Vec<Veto>,
    /// The filters' revisions, for which `ids` holds.
    revisions: Vec<u64>,
}

#[derive(Clone, Debug)]
enum Veto {
    /// How many refusals walks have met.
    Counted(usize),
    /// By rank.
    Listed(Box<[bool]>),
}

impl Vetoes {
    pub(super) fn refuse(&self, veto: Option<VetoId>, rank: Rank) -> bool {
        let veto = veto.map(|veto| &self.known[veto.index()]);
        matches!(veto, Some(Veto::Listed(refused)) if refused[rank.index()])
    }
}

impl Index {
    /// Forgets the refusals if a filter has changed its answers.
    #[inline]
    pub(crate) fn note_revisions(&mut self, revisions: impl Iterator<Item = u64> + Clone) {
        let vetoes = &mut self.scopes.vetoes;
        if !revisions.clone().eq(vetoes.revisions.iter().copied()) {
            vetoes.revisions = revisions.collect();
            vetoes.ids.clear();
        }
    }

    /// The id is valid until the next [`Self::trim`].
    pub(crate) fn veto(&mut self, classes: Classes) -> VetoId {
        let Vetoes { ids, known, .. } = &mut self.scopes.vetoes;
        *ids.entry(classes).or_insert_with(|| {
            self.scopes.weight += size_of::<(Classes, Veto)>();
            known.push(Veto::Counted(0));
            VetoId::new(known.len() - 1)
        })
    }

    pub(crate) fn count_refusal(&mut self, veto: VetoId) {
        if let Veto::Counted(refusals) = &mut self.scopes.vetoes.known[veto.index()] {
            *refusals += 1;
        }
    }

    /// Lists the nodes of a veto if that is now worth it. Returns whether they are listed.
    pub(crate) fn list_veto(
        &mut self,
        store: &Store,
        veto: VetoId,
        refuses: impl Fn(&Node) -> bool,
    ) -> bool {
        let (layout, veto) = (&self.layout, &mut self.scopes.vetoes.known[veto.index()]);
        if matches!(veto, Veto::Counted(refusals) if *refusals > layout.nodes.len() / 8) {
            self.scopes.weight += layout.nodes.len();
            *veto =
                Veto::Listed(layout.ranks().map(|at| refuses(layout.node(store, at))).collect());
        }
        matches!(veto, Veto::Listed(_))
    }
}
