//! One shared copy of each name, label set, rule set and pod spec.
//!
//! The scheduler reads a spec once however many pods point at it, so sharing saves its time too.

use std::fmt::Write;
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use gangplank_model::{Labels, Name, NodeRules, PodRules, PodSpec};
use gangplank_resource::ResourceName;
use hashbrown::{DefaultHashBuilder, HashMap, HashSet, HashTable};

#[derive(Debug, Default)]
pub(crate) struct Pool {
    names: HashSet<Name>,
    resources: HashMap<String, ResourceName>,
    labels: HashTable<(u64, Labels)>,
    hasher: DefaultHashBuilder,
    pub(crate) node_rules: Shared<NodeRules>,
    pub(crate) pod_rules: Shared<PodRules>,
    pub(crate) specs: Shared<PodSpec>,
    joined: String,
}

impl Pool {
    #[inline]
    pub(crate) fn name(&mut self, text: &str) -> Name {
        self.names.get_or_insert_with(text, |text| text.into()).clone()
    }

    /// `NAMESPACE/NAME`, for a name that other objects will repeat.
    pub(crate) fn qualified(&mut self, namespace: &str, name: &str) -> Name {
        self.join(namespace, name);
        self.names.get_or_insert_with(self.joined.as_str(), |text| text.into()).clone()
    }

    /// `NAMESPACE/NAME`, valid until the next call.
    pub(crate) fn join(&mut self, namespace: &str, name: &str) -> &str {
        self.joined.clear();
        self.joined.extend([namespace, "/", name]);
        &self.joined
    }

    /// The name of a pod that a controller has yet to create.
    pub(crate) fn numbered(&mut self, prefix: &str, index: u32) -> Name {
        self.joined.clear();
        self.joined.push_str(prefix);
        // A string takes whatever is written to it.
        let _ = write!(self.joined, "{index}");
        self.joined.as_str().into()
    }

    #[inline]
    pub(crate) fn resource(&mut self, text: &str) -> ResourceName {
        match text {
            "cpu" | "memory" | "pods" | "nvidia.com/gpu" => text.into(),
            _ => self.resources.entry_ref(text).or_insert_with(|| text.into()).clone(),
        }
    }

    /// The labels with these pairs, which are sorted by key.
    pub(crate) fn labels(&mut self, pairs: &[(&str, &str)]) -> Labels {
        let hash = self.hasher.hash_one(pairs);
        let equal = |(_, known): &(u64, Labels)| {
            known
                .iter()
                .map(|(key, value)| (key.as_str(), value.as_str()))
                .eq(pairs.iter().copied())
        };
        if let Some((_, known)) = self.labels.find(hash, equal) {
            return known.clone();
        }
        let labels: Labels = pairs.iter().map(|(k, v)| (self.name(k), self.name(v))).collect();
        self.labels.insert_unique(hash, (hash, labels.clone()), |&(hash, _)| hash);
        labels
    }

    /// Frees the tables that only reading needs.
    pub(crate) fn end_reading(&mut self) {
        (self.names, self.labels, self.node_rules) = Default::default();
    }

    /// How many things it keeps alive.
    #[cfg(feature = "k8s-openapi")]
    pub(crate) fn len(&self) -> usize {
        let texts = [self.names.len(), self.resources.len(), self.labels.len()];
        let rules = [self.node_rules.table.len(), self.pod_rules.table.len()];
        texts.into_iter().chain(rules).chain([self.specs.table.len()]).sum()
    }
}

/// A set of values behind `Arc`s. It keeps their hashes, so that growing reads none of them.
#[derive(Debug, Default)]
pub(crate) struct Shared<T> {
    table: HashTable<(u64, Arc<T>)>,
    hasher: DefaultHashBuilder,
}

impl<T: Hash + Eq> Shared<T> {
    pub(crate) fn share(&mut self, value: T) -> Arc<T> {
        let hash = self.hasher.hash_one(&value);
        let entry = self.table.entry(hash, |(h, known)| *h == hash && **known == value, |e| e.0);
        entry.or_insert_with(|| (hash, Arc::new(value))).get().1.clone()
    }
}
