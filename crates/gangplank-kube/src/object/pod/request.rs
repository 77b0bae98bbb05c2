//! What a pod holds on its node, by the arithmetic of the Kubernetes scheduler.
//!
//! Sums are kept in thousandths, and rounded up to each resource's unit only at the end.

use gangplank_model::HostPort;
use gangplank_resource::{Amount, ResourceName, Resources};
use gangplank_validate::MAX_RESOURCE_NAMES;
use smallvec::SmallVec;

use crate::object::amounts::Entry;
use crate::object::scope::Scope;
use crate::object::wording::quoted;
use crate::syntax::Value;

const WHOLE: u128 = 1000;
const UNUSED: &[&str] = ignored!(
    image imagePullPolicy command args env envFrom volumeMounts terminationMessagePath
    terminationMessagePolicy securityContext workingDir lifecycle livenessProbe readinessProbe
    startupProbe resizePolicy restartPolicyRules stdin stdinOnce tty volumeDevices
);

/// What a running pod's status says that its containers have been given.
#[derive(Clone, Copy)]
pub(in crate::object) struct Resize<'v> {
    /// Of the containers, and of the init containers.
    pub(super) statuses: [Value<'v>; 2],
    pub(super) infeasible: bool,
}

#[derive(Clone, Default)]
struct Thousandths(SmallVec<[(ResourceName, u128); 4]>);

impl Thousandths {
    fn get(&self, resource: &ResourceName) -> Option<u128> {
        self.0.iter().find(|(known, _)| known == resource).map(|&(_, amount)| amount)
    }

    /// One name past the limit is kept, which shows that it was passed.
    fn update(&mut self, resource: &ResourceName, amount: u128, combine: fn(u128, u128) -> u128) {
        match self.0.iter().position(|(known, _)| known == resource) {
            Some(at) => self.0[at].1 = combine(self.0[at].1, amount),
            None if self.0.len() > MAX_RESOURCE_NAMES => {}
            None => self.0.push((resource.clone(), amount)),
        }
    }

    fn merge(&mut self, other: &Self, combine: fn(u128, u128) -> u128) {
        other.0.iter().for_each(|(resource, amount)| self.update(resource, *amount, combine));
    }
}

/// What a pod's containers use between them.
#[derive(Default)]
pub(super) struct Usage {
    request: Thousandths,
    pub(super) ports: Vec<HostPort>,
}

impl Scope<'_> {
    pub(super) fn containers(
        &mut self,
        [containers, init_containers]: [Value<'_>; 2],
        host_network: bool,
        resize: Option<Resize<'_>>,
    ) -> Usage {
        let (mut usage, mut startup) = (Usage::default(), Thousandths::default());
        // Init containers come first, so that `usage` holds just the sidecars before each one.
        for (list, is_init) in [(init_containers, true), (containers, false)] {
            for (position, container) in self.items(list).enumerate() {
                let wanted = ["name", "resources", "ports", "restartPolicy"];
                let [name, resources, ports, restart] = self.fields(container, wanted, UNUSED);
                let mut request = self.container_request(resources);
                if is_init && self.text(restart) != "Always" {
                    request.merge(&usage.request, u128::saturating_add);
                    startup.merge(&request, u128::max);
                    continue;
                }
                if let Some(Resize { statuses, infeasible }) = resize {
                    let status = status_of(statuses[usize::from(is_init)], name.text(), position);
                    self.apply_resize(&mut request, status, infeasible);
                }
                usage.request.merge(&request, u128::saturating_add);
                usage
                    .ports
                    .extend(self.each(ports, |scope, port| scope.host_port(port, host_network)));
            }
        }
        usage.request.merge(&startup, u128::max);
        usage
    }

    fn thousandths(&mut self, map: Value<'_>) -> Thousandths {
        let mut list = Thousandths::default();
        for Entry { resource, quantity, at } in self.quantities(map) {
            let amount = quantity.thousandths().filter(|_| resource.amount(quantity).is_ok());
            let Some(mut amount) = amount else {
                self.too_large(at);
                continue;
            };
            if !quantity.is_whole() && resource.as_str().contains('/') {
                let message = format!("{} is not a whole number", quoted(at.text()));
                let fix = if resource.is_gpu() {
                    "for part of a GPU, use the annotation gpu-fraction"
                } else {
                    ""
                };
                self.error(at, "FractionalAmount", &message, fix);
                amount = amount.next_multiple_of(WHOLE);
            }
            list.0.push((resource, amount));
        }
        list
    }

    fn requests_and_limits(&mut self, resources: Value<'_>) -> [Thousandths; 2] {
        let lists = self.fields(resources, ["requests", "limits"], &["claims"]);
        let [requests, limits] = lists.map(|list| self.thousandths(list));
        for (resource, _) in limits.0.iter().filter(|(name, most)| requests.get(name) > Some(*most))
        {
            let message = "Kubernetes refuses a request above its limit";
            self.warn(
                lists[0].get(resource.as_str()),
                "RequestAboveLimit",
                message,
                "raise the limit",
            );
        }
        [requests, limits]
    }

    /// A limit stands in for a missing request.
    fn container_request(&mut self, resources: Value<'_>) -> Thousandths {
        let [mut requests, limits] = self.requests_and_limits(resources);
        requests.merge(&limits, |request, _| request);
        requests
    }

    fn apply_resize(&mut self, request: &mut Thousandths, status: Value<'_>, infeasible: bool) {
        let given = status.get("resources");
        if given.is_null() {
            return;
        }
        if infeasible {
            *request = Thousandths::default();
        }
        for list in [given.get("requests"), status.get("allocatedResources")] {
            request.merge(&self.thousandths(list), u128::max);
        }
    }

    fn host_port(&mut self, port: Value<'_>, host_network: bool) -> Option<HostPort> {
        let wanted = ["containerPort", "hostPort", "protocol", "hostIP"];
        let [inner, outer, protocol, address] = self.fields(port, wanted, &["name"]);
        let [inner, outer] =
            [inner, outer].map(|n| self.integer(n, [0, 65535]).filter(|&n: &u16| n > 0));
        let number = outer.or(inner.filter(|_| host_network))?;
        let protocol = self.choice(protocol, &[("TCP", "TCP"), ("UDP", "UDP"), ("SCTP", "SCTP")]);
        let mut port =
            HostPort::new(number).protocol(self.reading.pool.name(protocol.unwrap_or("TCP")));
        port.address = self.name(address).filter(|address| *address != "0.0.0.0");
        Some(port)
    }

    /// Adds what the pod itself says to what its containers ask for.
    pub(super) fn request(
        &mut self,
        usage: &mut Usage,
        resources: Value<'_>,
        overhead: Value<'_>,
        annotations: Value<'_>,
    ) -> Resources {
        let total = &mut usage.request;
        if !resources.is_null() {
            self.apply_pod_level(total, resources);
        }
        total.merge(&self.thousandths(overhead), u128::saturating_add);
        self.add_gpu_fraction(total, annotations.get("gpu-fraction"));
        if total.0.len() > MAX_RESOURCE_NAMES {
            self.too_many_resources(self.root.get("spec"));
            total.0.truncate(MAX_RESOURCE_NAMES);
        }
        let asked =
            total.0.drain(..).filter(|(name, amount)| *amount > 0 && *name != ResourceName::PODS);
        let round_up = |(resource, thousandths): (ResourceName, u128)| {
            let units = if resource.units_per_whole() == 1 {
                thousandths.div_ceil(WHOLE)
            } else {
                thousandths
            };
            (resource, units.try_into().map_or(Amount::MAX, Amount::new))
        };
        asked.map(round_up).collect()
    }

    fn apply_pod_level(&mut self, total: &mut Thousandths, resources: Value<'_>) {
        let [requests, limits] = self.requests_and_limits(resources);
        let is_huge_page = |resource: &ResourceName| resource.as_str().starts_with("hugepages-");
        let is_core =
            |resource: &ResourceName| [ResourceName::CPU, ResourceName::MEMORY].contains(resource);
        for (list, is_limit) in [(limits, true), (requests, false)] {
            for (resource, amount) in &list.0 {
                if is_core(resource) && is_limit {
                    total.update(resource, *amount, |containers, _| containers);
                } else if is_core(resource) || is_huge_page(resource) {
                    total.update(resource, *amount, |_, pod| pod);
                } else {
                    let message =
                        format!("{} cannot be set for a whole pod", quoted(resource.as_str()));
                    self.error(resources, "MisplacedResource", &message, "move it to a container");
                }
            }
        }
    }

    fn add_gpu_fraction(&mut self, total: &mut Thousandths, annotation: Value<'_>) {
        let Some(fraction) =
            Some(annotation).filter(|a| !a.is_null()).and_then(|a| self.quantity(a))
        else {
            return;
        };
        let Some(part) = fraction.thousandths().filter(|part| (1..=WHOLE).contains(part)) else {
            let message = format!("{fraction} is not a part of one GPU");
            return self.error(
                annotation,
                "OutOfRange",
                &message,
                "give a number above 0, up to 1",
            );
        };
        if total.get(&ResourceName::GPU) > Some(0) {
            let message = "it asks for both whole GPUs and a part of one";
            return self.error(annotation, "Contradiction", message, "remove one of the two");
        }
        total.update(&ResourceName::GPU, part, |_, part| part);
    }
}

/// The search is bounded, far above any real pod, so that it cannot take quadratic time.
fn status_of<'v>(statuses: Value<'v>, name: &str, position: usize) -> Value<'v> {
    const MAX_CONTAINERS: usize = 1000;
    let searched = if position < MAX_CONTAINERS { MAX_CONTAINERS } else { 0 };
    let found = statuses.items().take(searched).find(|status| status.get("name").text() == name);
    found.unwrap_or(statuses.absent())
}
