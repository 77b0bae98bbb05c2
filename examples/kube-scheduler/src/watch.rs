//! The objects of one kind as last seen, and which of them changed. A relist is just more changes.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Debug;
use std::mem;

use futures_util::StreamExt;
use futures_util::stream::{BoxStream, ReadyChunks};
use gangplank::Name;
use kube::runtime::WatchStreamExt;
use kube::runtime::watcher::{self, Event, watcher};
use kube::{Api, Resource, ResourceExt};
use serde::de::DeserializeOwned;

/// How many events that have already arrived share one cycle.
const BATCH: usize = 1024;

pub struct Watch<K> {
    path: String,
    events: ReadyChunks<BoxStream<'static, watcher::Result<Event<K>>>>,
    objects: HashMap<Name, K>,
    changed: BTreeSet<Name>,
    /// During a list, the known objects that it has yet to mention.
    unlisted: Option<BTreeSet<Name>>,
}

impl<K: Resource + Clone + Debug + DeserializeOwned + Send + 'static> Watch<K> {
    pub fn new(api: Api<K>) -> Self {
        let path = api.resource_url().to_owned();
        let events = watcher(api, watcher::Config::default()).default_backoff();
        Self {
            path,
            events: events.boxed().ready_chunks(BATCH),
            objects: HashMap::new(),
            changed: BTreeSet::new(),
            unlisted: Some(BTreeSet::new()),
        }
    }

    /// Waits for events, and takes them in. Cancelling it loses none.
    pub async fn receive(&mut self) {
        for event in self.events.next().await.into_iter().flatten() {
            match event {
                Ok(Event::Init) => self.unlisted = Some(self.objects.keys().cloned().collect()),
                Ok(Event::InitApply(object) | Event::Apply(object)) => self.insert(object),
                Ok(Event::Delete(object)) => self.remove(name_of(&object)),
                Ok(Event::InitDone) => {
                    self.unlisted.take().into_iter().flatten().for_each(|name| self.remove(name));
                }
                Err(error) => eprintln!("watching {}: {error}", self.path),
            }
        }
    }

    fn insert(&mut self, mut object: K) {
        let name = name_of(&object);
        // Often most of the object, and of no use here.
        object.meta_mut().managed_fields = None;
        if let Some(unlisted) = &mut self.unlisted {
            unlisted.remove(&name);
        }
        self.objects.insert(name.clone(), object);
        self.touch(name);
    }

    fn remove(&mut self, name: Name) {
        self.objects.remove(&name);
        self.touch(name);
    }

    pub fn is_listed(&self) -> bool {
        self.unlisted.is_none()
    }

    pub fn get(&self, name: &str) -> Option<&K> {
        self.objects.get(name)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Name, &K)> {
        self.objects.iter()
    }

    /// Counts an object as changed.
    pub fn touch(&mut self, name: Name) {
        self.changed.insert(name);
    }

    pub fn touch_where(&mut self, test: impl Fn(&K) -> bool) {
        let chosen = self.objects.iter().filter(|(_, object)| test(object));
        self.changed.extend(chosen.map(|(name, _)| name.clone()));
    }

    /// What changed since the last call, with `None` for an object that is gone.
    pub fn take_changes(&mut self) -> impl Iterator<Item = (Name, Option<&K>)> {
        mem::take(&mut self.changed).into_iter().map(|name| {
            let object = self.objects.get(&name);
            (name, object)
        })
    }
}

/// The scheduler's name for an object.
fn name_of(object: &impl Resource) -> Name {
    match &object.meta().namespace {
        Some(namespace) => format!("{namespace}/{}", object.name_any()).into(),
        None => object.name_any().into(),
    }
}
