//! The little logic that the model has: matching, and values that cannot wrap.

use std::time::{Duration, SystemTime};

use gangplank_model::{
    DeviceSet, Labels, Name, Namespaces, Node, NodeRules, NodeTerm, PodSpec, PodTerm, Selector,
    Taint, TaintEffect, Test, Time, Toleration,
};

#[test]
fn label_tests_mean_what_they_do_in_kubernetes() {
    let listed = || vec![Name::from("4"), Name::from("a")];
    for (test, passes) in [
        // The label is absent, "4", "9" or "a".
        (Test::In(listed()), [false, true, false, true]),
        (Test::NotIn(listed()), [true, false, true, false]),
        (Test::Exists, [false, true, true, true]),
        (Test::Absent, [true, false, false, false]),
        (Test::Above(4), [false, false, true, false]),
        (Test::Below(9), [false, true, false, false]),
    ] {
        let values = [None, Some("4"), Some("9"), Some("a")].map(|value| value.map(Name::from));
        assert_eq!(values.map(|value| test.passes(value.as_ref())), passes, "{test:?}");
    }
    let labels = Labels::from_iter([("", "")]);
    assert!(Selector::default().matches(&labels) && !Selector::nothing().matches(&labels));
}

#[test]
fn labels_are_a_map_at_any_size() {
    for count in [1, 16, 17, 100] {
        let pairs = (0..count).rev().map(|at| (format!("key-{at}"), format!("{at}")));
        let labels = Labels::from_iter(pairs).with("key-0", "later");
        assert_eq!(labels.iter().len(), count);
        assert!(labels.iter().is_sorted());
        assert_eq!(labels.get("key-0").unwrap(), &"later");
        assert_eq!(labels.get("key"), None);
        for at in 1..count {
            assert_eq!(labels.get(&format!("key-{at}")), Some(&at.to_string().into()));
        }
    }
}

#[test]
fn a_node_must_match_the_selector_and_one_alternative() {
    let node = Node::new("n1", Default::default()).label("pool", "a").label("zone", "x");
    let zone = |zone| NodeTerm::new(Selector::default().equal("zone", zone));
    let pool = |pool| NodeRules::default().select("pool", pool);
    for (case, rules, selects) in [
        ("no rules", NodeRules::default(), true),
        ("the second alternative", pool("a").alternative(zone("y")).alternative(zone("x")), true),
        ("no alternative", pool("a").alternative(zone("y")), false),
        ("only the alternative", pool("b").alternative(zone("x")), false),
        ("another name", pool("a").alternative(zone("x").name(Test::In(vec!["n2".into()]))), false),
        ("a preference", pool("a").prefer(1, zone("y")), true),
    ] {
        assert_eq!(rules.selects(&node), selects, "{case}");
    }
}

#[test]
fn every_forbidding_taint_needs_a_toleration() {
    let node = Node::new("n1", Default::default())
        .taint(Taint::new("gpu", "a100", TaintEffect::Forbid))
        .taint(Taint::new("spot", "", TaintEffect::Avoid));
    for (toleration, tolerates) in [
        (Toleration::default(), true),
        (Toleration::key("gpu"), true),
        (Toleration::key("gpu").value("a100").effect(TaintEffect::Forbid), true),
        (Toleration::key("gpu").value("h100"), false),
        (Toleration::key("gpu").effect(TaintEffect::Expel), false),
        (Toleration::key("spot"), false),
    ] {
        let rules = NodeRules::default().tolerate(toleration);
        assert_eq!(rules.tolerates(&node), tolerates, "{rules:?}");
    }
}

#[test]
fn a_pod_term_looks_in_its_own_namespace_unless_told_otherwise() {
    let other = PodSpec::default().namespace("theirs").label("app", "db");
    for (namespaces, own, app, matches) in [
        (Namespaces::Own, "theirs", "db", true),
        (Namespaces::Own, "ours", "db", false),
        (Namespaces::All, "ours", "db", true),
        (Namespaces::All, "ours", "web", false),
        (Namespaces::Named(vec!["theirs".into()]), "ours", "db", true),
        (Namespaces::Named(vec!["ours".into()]), "theirs", "db", false),
    ] {
        let term = PodTerm::new(Selector::default().equal("app", app), "host");
        let term = term.namespaces(namespaces);
        assert_eq!(term.matches(&own.into(), &other), matches, "{term:?} in {own}");
    }
}

#[test]
fn a_device_set_ignores_numbers_that_it_cannot_hold() {
    let devices = DeviceSet::from_iter([63, 0, 7, 7, 64, 255]);
    assert_eq!(Vec::from(devices), [0, 7, 63]);
    assert_eq!([63, 62, 64, 255].map(|at| devices.contains(at)), [true, false, false, false]);
    assert!(DeviceSet::from_iter([64]).is_empty());
}

#[test]
fn time_saturates() {
    assert_eq!(Time::from_secs(i64::MAX), Time::MAX);
    assert_eq!(Time::from_secs(1) + Duration::MAX, Time::MAX);
    assert_eq!(Time::MIN.since(Time::MAX), Duration::ZERO);
    assert_eq!(Time::MAX.since(Time::MIN), Duration::from_millis(u64::MAX - 1));
    assert_eq!(Time::from(SystemTime::UNIX_EPOCH - Duration::from_secs(2)), Time::from_secs(-2));
}

#[test]
fn a_name_prints_without_control_characters_and_is_stored_with_them() {
    let name = Name::from("é\n\u{9b}");
    assert_eq!(name.to_string(), "é\\n\\u{9b}");
    assert_eq!(serde_json::to_value(&name).unwrap(), "é\n\u{9b}");
}
