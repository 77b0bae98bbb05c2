//! Any bytes are refused with a printable cause, or give a cluster that a scheduler would accept.
#![no_main]

use std::collections::BTreeSet;

use gangplank_kube::{Cluster, ReadError, Reader};
use gangplank_validate as validate;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // A count of five digits or more spends seconds on making pods, and reaches no new code.
    if bytes.windows(16).any(asks_for_many_pods) {
        return;
    }
    let cluster = match read(bytes, 1) {
        Ok(reader) => reader.finish(),
        Err(error) => {
            assert!(!error.to_string().contains(char::is_control));
            let json = serde_json::from_slice::<serde_json::Value>(bytes);
            return assert!(!json.is_ok_and(|json| json.is_object() || json.is_array()), "{error}");
        }
    };
    check_objects(&cluster);
    let validation = read(bytes, 1).unwrap().validate();
    for diagnostic in cluster.diagnostics.iter().chain(&validation.diagnostics) {
        assert!(!diagnostic.to_string().contains(char::is_control), "{diagnostic:?}");
    }
    assert_eq!(read(bytes, 2).unwrap().finish(), cluster, "an object twice is one object");
});

fn asks_for_many_pods(window: &[u8]) -> bool {
    let (key, value) = window.split_at(4);
    let large = |part: &[u8]| part.len() > 4 || part.contains(&b'e');
    let mut parts = value.split(|byte| !byte.is_ascii_digit() && !b"e_+.".contains(byte));
    (key == b"icas" || key == b"lism") && parts.find(|part| !part.is_empty()).is_some_and(large)
}

fn read(bytes: &[u8], times: usize) -> Result<Reader, ReadError> {
    let mut reader = Reader::new();
    (0..times).try_for_each(|_| reader.read("in", bytes)).map(|()| reader)
}

fn check_objects(cluster: &Cluster) {
    let findings = (cluster.nodes.iter().flat_map(validate::check_node))
        .chain(cluster.queues.iter().flat_map(validate::check_queue))
        .chain(validate::check_queue_tree(&cluster.queues))
        .chain(cluster.domains.iter().flat_map(validate::check_domain))
        .chain(validate::check_domain_tree(&cluster.domains))
        .chain(cluster.jobs.iter().flat_map(validate::check_job))
        .chain(cluster.groups.iter().flat_map(validate::check_group))
        .chain(cluster.pods.iter().flat_map(validate::check_pod));
    assert_eq!(findings.into_iter().find(validate::Finding::is_error), None);

    let (mut pods, mut groups) = (BTreeSet::new(), BTreeSet::new());
    assert!(cluster.pods.iter().all(|pod| pods.insert(&pod.name)));
    assert!(cluster.jobs.iter().all(|job| groups.insert(&job.name)));
    assert!(cluster.groups.iter().all(|group| groups.insert(&group.name)));
}
