//! Every case under `tests/cases`, run through the command.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

mod support;

use std::collections::BTreeMap;

use gangplank::Quantity;
use serde_json::{Value, json};
use walkdir::WalkDir;

struct Case {
    manifests: String,
    want: Value,
}

impl Case {
    fn command(&self) -> &str {
        self.want["command"].as_str().unwrap_or("plan")
    }

    fn run(&self, command: &[&str]) -> support::Outcome {
        let flags: Vec<_> = list(&self.want["args"]).iter().filter_map(Value::as_str).collect();
        support::run(&[command, &[&self.manifests, "-o", "json"], &flags].concat(), "")
    }
}

/// Asserts that `faults` finds nothing in any case of a folder.
fn check(folder: &str, faults: impl Fn(&Case) -> Vec<String>) {
    let (mut cases, mut found) = (0, Vec::new());
    for entry in WalkDir::new(format!("tests/cases/{folder}")).sort_by_file_name() {
        let path = entry.unwrap().into_path();
        let Some(stem) = path.to_str().unwrap().strip_suffix(".expect.json") else { continue };
        let want = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        let case = Case { manifests: format!("{stem}.yaml"), want };
        found.extend(faults(&case).iter().map(|fault| format!("{stem}: {fault}")));
        cases += 1;
    }
    assert!(cases > 0, "{folder} has no cases");
    assert!(found.is_empty(), "\n{}", found.join("\n"));
}

macro_rules! folders {
    ($($folder:ident),*) => {$(
        #[test]
        fn $folder() {
            check(stringify!($folder), faults);
        }
    )*};
}

folders!(core, mission, placement, preemption, queues, reservations, topology);

/// For each reason, the changes that bear on it. The others have no remedy that we could try.
const REMEDIES: [(&str, &[&str]); 12] = [
    ("InsufficientResources", &["AddNodes", "LowerMinimum", "LowerRequest", "WaitFor"]),
    ("Fragmented", &["AddNodes", "LowerMinimum", "LowerRequest", "WaitFor"]),
    ("NoMatchingNodes", &["AddNodes", "Tolerate", "Uncordon", "DropSelector"]),
    ("PlacementRules", &["SoftenRule", "AddNodes", "LowerMinimum", "WaitFor"]),
    ("Topology", &["AllowTier", "SoftenTopology"]),
    ("QueueCapability", &["RaiseCapability"]),
    ("QueueGroupLimit", &["RaiseGroupLimit"]),
    ("GuaranteedToOthers", &["AddNodes", "RaiseCapability"]),
    ("QueueClosed", &["OpenQueue"]),
    ("QueueNotFound", &["CreateQueue"]),
    ("WaitingForRelease", &["WaitForPods"]),
    ("Reserved", &["WaitFor"]),
];

#[test]
fn every_waiting_group_is_explained_by_its_cause_and_has_a_remedy_for_it() {
    check("", |case| {
        if case.command() != "plan" || case.want["exit"] == 2 {
            return Vec::new();
        }
        let plan = case.run(&["plan"]).json();
        let waiting = list(&plan["groups"]).iter().filter(|group| group["phase"] == "Pending");
        waiting.filter_map(|group| unexplained(case, group)).collect()
    });
}

fn unexplained(case: &Case, group: &Value) -> Option<String> {
    let name = group["name"].as_str().unwrap();
    let explanation = case.run(&["explain", name]).json();
    if explanation["reasons"] != group["reasons"] || list(&group["reasons"]).is_empty() {
        return Some(format!("{name}: {} are not the plan's reasons", explanation["reasons"]));
    }
    let changes = list(&explanation["remedies"]).iter().flat_map(|remedy| list(&remedy["changes"]));
    let offered: Vec<_> = changes.map(|change| change["code"].as_str().unwrap()).collect();
    let remedies = |reason: &Value| REMEDIES.iter().find(|(code, _)| reason["code"] == *code);
    let wanted: Vec<_> = list(&group["reasons"]).iter().map(remedies).collect::<Option<_>>()?;
    let unmet = wanted.iter().find(|(_, any)| !any.iter().any(|code| offered.contains(code)))?;
    Some(format!("{name}: nothing among {offered:?} bears on {}", unmet.0))
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

fn faults(case: &Case) -> Vec<String> {
    let (want, outcome) = (&case.want, case.run(&[case.command()]));
    let exit = want["exit"].as_i64().unwrap_or(0);
    if outcome.code.map(i64::from) != Some(exit) {
        return vec![format!("exit {:?}, expected {exit}: {}", outcome.code, outcome.stderr)];
    }
    if exit == 2 {
        return Vec::new();
    }
    let plan = outcome.json();
    let mut found = counts(want, &plan, None);
    type Faults = fn(&Value, &Value, &Value) -> Vec<String>;
    for (key, faults) in [("groups", group_faults as Faults), ("queues", queue_faults)] {
        for (name, want) in entries(&want[key]) {
            let faults = match list(&plan[key]).iter().find(|got| got["name"] == *name) {
                Some(got) => faults(want, got, &plan),
                None => vec![format!("not among the {key}")],
            };
            found.extend(faults.iter().map(|fault| format!("{name}: {fault}")));
        }
    }
    for severity in ["error", "warning"] {
        for name in list(&want[format!("{severity}s")]) {
            let names_it = |got: &Value| got["severity"] == severity && got["name"] == *name;
            if !list(&plan["diagnostics"]).iter().any(names_it) {
                found.push(format!("no {severity} names {name}"));
            }
        }
    }
    found
}

fn counts(want: &Value, plan: &Value, group: Option<&Value>) -> Vec<String> {
    let lists = [("bound", "bindings"), ("nominated", "nominations"), ("evicted", "evictions")];
    let fault = |(key, field)| {
        let want = want.get(key)?;
        let ours = |entry: &&Value| group.is_none_or(|group| entry["group"] == *group);
        let got = list(&plan[field]).iter().filter(ours).count() as u64;
        let [low, high] = [0, 1].map(|end| want.get(end).unwrap_or(want).as_u64().unwrap());
        (got < low || got > high).then(|| format!("{key} {got}, expected {want}"))
    };
    lists.into_iter().filter_map(fault).collect()
}

fn amounts(what: &str, want: &Value, got: &Value) -> Vec<String> {
    let quantity = |value: &Value| {
        serde_json::from_value::<Option<Quantity>>(value.clone()).unwrap().unwrap_or_default()
    };
    let wrong = entries(want).filter(|&(name, want)| quantity(want) != quantity(&got[name]));
    wrong.map(|(name, want)| format!("{what} {name} is {}, expected {want}", got[name])).collect()
}

/// Looks for an entry with one of the codes and with the shortfall.
fn coded(codes: &Value, shortfall: &Value, got: &Value) -> Vec<String> {
    if codes.is_null() {
        return Vec::new();
    }
    let allowed = |entry: &&Value| entry["code"] == *codes || list(codes).contains(&entry["code"]);
    let faults = |entry: &Value| amounts("shortfall", shortfall, &entry["shortfall"]);
    let nearest = list(got).iter().filter(allowed).map(faults).min_by_key(Vec::len);
    nearest.unwrap_or_else(|| vec![format!("has {got}, expected {codes}")])
}

fn group_faults(want: &Value, got: &Value, plan: &Value) -> Vec<String> {
    let mut found = counts(want, plan, Some(&got["name"]));
    let placed = list(&plan["bindings"]).iter().chain(list(&plan["nominations"]));
    let nodes: BTreeMap<_, _> = placed
        .filter(|entry| entry["group"] == got["name"])
        .map(|entry| (entry["pod"].as_str().unwrap(), &entry["node"]))
        .collect();
    let strays =
        want.get("nodes").is_some_and(|only| nodes.values().any(|n| !list(only).contains(n)));
    if strays || entries(&want["pods"]).any(|(pod, node)| nodes.get(pod.as_str()) != Some(&node)) {
        found.push(format!("is placed as {}, expected {want}", json!(nodes)));
    }
    for key in ["neverFits", "minMember", "minTaskMember"] {
        if want.get(key).is_some_and(|want| *want != got[key]) {
            found.push(format!("{key} is {}, expected {}", got[key], want[key]));
        }
    }
    found.extend(amounts("minResources", &want["minResources"], &got["minResources"]));
    found.extend(coded(&want["reason"], &want["shortfall"], &got["reasons"]));
    found
}

fn queue_faults(want: &Value, got: &Value, _plan: &Value) -> Vec<String> {
    let figures = ["allocated", "deserved"].map(|key| amounts(key, &want[key], &got[key]));
    [figures.concat(), coded(&want["condition"], &want["shortfall"], &got["conditions"])].concat()
}
