//! Resource lists.

use gangplank_resource::{Limits, Quantity, ResourceName, Resources};
use gangplank_validate::MAX_RESOURCE_NAMES;
use smallvec::SmallVec;

use super::scope::Scope;
use super::wording::{did_you_mean, likely, quoted};
use crate::syntax::{Shape, Value};

/// One entry of a resource list. Its quantity is not negative.
pub(super) struct Entry<'v> {
    pub(super) resource: ResourceName,
    pub(super) quantity: Quantity,
    pub(super) at: Value<'v>,
}

pub(super) type Entries<'v> = SmallVec<[Entry<'v>; 4]>;

impl Scope<'_> {
    #[inline]
    pub(super) fn quantities<'v>(&mut self, map: Value<'v>) -> Entries<'v> {
        self.quantities_where(map, |_| true)
    }

    fn quantities_where<'v>(&mut self, map: Value<'v>, keep: fn(&str) -> bool) -> Entries<'v> {
        let mut entries = Entries::new();
        for (key, at) in self.entries(map).filter(|&(key, at)| !at.is_null() && keep(key)) {
            if entries.len() == MAX_RESOURCE_NAMES {
                self.too_many_resources(map);
                break;
            }
            let resource = self.resource(key, at);
            if entries.iter().any(|entry| entry.resource == resource) {
                self.repeated(at);
            } else if let Some(quantity) = self.quantity(at) {
                if resource.is_bytes() {
                    self.check_bytes(at);
                }
                entries.push(Entry { resource, quantity, at });
            }
        }
        entries
    }

    pub(super) fn too_many_resources(&mut self, at: Value<'_>) {
        let message = format!("it names more than the limit of {MAX_RESOURCE_NAMES} resources");
        self.error(at, "LimitExceeded", &message, "name fewer");
    }

    #[inline]
    pub(super) fn quantity(&mut self, value: Value<'_>) -> Option<Quantity> {
        let text = value.text();
        match text.parse::<Quantity>() {
            Ok(quantity) if !quantity.is_negative() => return Some(quantity),
            Ok(_) => {
                let message = format!("{} is negative", quoted(text));
                self.error(value, "NegativeAmount", &message, "give 0 or more");
            }
            Err(_) if matches!(value.shape(), Shape::Map | Shape::List) => {
                self.wrong_type(value, "a quantity");
            }
            Err(cause) => {
                let message = format!("{} is not a quantity: {cause}", quoted(text));
                self.error(value, "MalformedAmount", &message, "");
            }
        }
        None
    }

    fn resource(&mut self, key: &str, at: Value<'_>) -> ResourceName {
        const USUAL: [&str; 5] = ["cpu", "memory", "nvidia.com/gpu", "pods", "ephemeral-storage"];
        let resource = self.reading.pool.resource(key);
        let standard = || key.starts_with("hugepages-") || key.starts_with("attachable-volumes-");
        if USUAL.contains(&key) || standard() || (key.contains('/') && self.origin.uid.is_some()) {
            return resource;
        }
        let meant = match key.to_lowercase().trim_start_matches("requests.") {
            "gpu" | "gpus" => Some("nvidia.com/gpu"),
            "mem" | "ram" => Some("memory"),
            "storage" | "disk" => Some("ephemeral-storage"),
            other => likely(other, USUAL),
        };
        if meant.is_some() || !key.contains('/') {
            let fix = meant.map_or("give it a domain, as in example.com/name".into(), did_you_mean);
            let message = format!("{} is taken as a resource of its own", quoted(key));
            self.warn(at, "UnknownResource", &message, &fix);
        }
        resource
    }

    /// A cluster prints a fraction of a byte, such as `1.1Gi`, in thousandths too: those are long.
    fn check_bytes(&mut self, at: Value<'_>) {
        if let Some(number) = at.text().strip_suffix('m').filter(|n| n.len() <= 7 && *n != "0") {
            let message = format!("{number}m is thousandths of a byte");
            self.warn(at, "Millibytes", &message, &did_you_mean(&format!("{number}Mi")));
        }
    }

    fn amounts_of(&mut self, entries: Entries<'_>) -> Resources {
        let amount = |Entry { resource, quantity, at }| match resource.amount(quantity) {
            Ok(amount) => Some((resource, amount)),
            Err(_) => {
                self.too_large(at);
                None
            }
        };
        entries.into_iter().filter_map(amount).collect()
    }

    pub(super) fn too_large(&mut self, at: Value<'_>) {
        let message = format!("{} is too large to count", quoted(at.text()));
        self.error(at, "AmountTooLarge", &message, "check its unit");
    }

    pub(super) fn amounts(&mut self, map: Value<'_>) -> Resources {
        let entries = self.quantities(map);
        self.amounts_of(entries)
    }

    /// `minResources`, which repeats each amount under the keys of a ResourceQuota.
    pub(super) fn plain_amounts(&mut self, map: Value<'_>) -> Resources {
        let plain =
            |key: &str| !["count/", "requests.", "limits."].iter().any(|p| key.starts_with(p));
        let entries = self.quantities_where(map, plain);
        self.amounts_of(entries)
    }

    pub(super) fn limits(&mut self, map: Value<'_>) -> Limits {
        let entries = self.quantities(map).into_iter();
        Limits::from_quantities(entries.map(|entry| (entry.resource, entry.quantity)))
            .unwrap_or_default()
    }
}
