//! However a file was saved, joined or spelt, it gives the same cluster.

use gangplank_kube::Reader;
use serde_json::{Value, json};

use crate::write::*;

const BLOCK: &str = "\
apiVersion: v1
kind: Node
metadata:
  name: a
  labels:
    note: é 🚀
status:
  allocatable:
    cpu: '0.5'
";

fn node_json(name: &str) -> Value {
    let metadata = json!({"name": name, "labels": {"note": "é 🚀"}});
    json!({"apiVersion": "v1", "kind": "Node", "metadata": metadata, "status": {"allocatable": {"cpu": 0.5}}})
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
}

#[test]
fn every_form_of_two_nodes_reads_alike() {
    let (a, b) = (BLOCK, &BLOCK.replace("name: a", "name: b"));
    let plain = format!("{a}---\n{b}");
    let [json_a, json_b] = ["a", "b"].map(node_json);
    let list = |items: &[&Value]| json!({"apiVersion": "v1", "items": items, "kind": "List"});
    let yaml_list =
        |item: &Value| format!("apiVersion: v1\nitems:\n- {item}\nkind: List\nmetadata: {{}}\n");
    let bare = |node: &Value| json!({"metadata": node["metadata"], "status": node["status"]});
    let typed = json!([bare(&json_a), bare(&json_b)]);
    let anchors = "\
items:
- &a {apiVersion: v1, kind: Node, metadata: &m {name: a, labels: {note: é 🚀}}, status: {allocatable: {cpu: 500m}}}
- <<: [*a, {kind: Pod}]
  metadata: {name: b, <<: *m}
";
    let text_forms = [
        ("CRLF", plain.replace('\n', "\r\n")),
        ("byte-order marks", format!("\u{feff}{a}\u{feff}---\n{b}")),
        (
            "empty documents",
            format!("---\n# Source: chart/a.yaml\n---\n{a}---\n{{}}\n---\n{b}...\n---\n"),
        ),
        ("nulls", plain.replace("status:", "spec:\nstatus:\n  conditions: null")),
        ("objects joined", format!("{a}{b}")),
        ("lists joined", yaml_list(&json_a) + &yaml_list(&json_b)),
        ("given twice", format!("{plain}---\n{a}")),
        ("anchors", anchors.into()),
        ("JSON list", format!("{:#}", list(&[&json_a, &json_b]))),
        ("JSON joined", format!("{}\n\u{feff}{json_b}", list(&[&json_a]))),
        ("JSON array", json!([json_a, json_b]).to_string()),
        ("JSON as YAML documents", format!("{json_a}\n---\n{json_b}")),
        ("JSON with a trailing comma", format!("[{json_a}, {json_b},]")),
        ("JSON escapes", format!("{json_a}{json_b}").replace("é 🚀", r"\u00e9\u0020\ud83d\ude80")),
        ("list in a list", list(&[&list(&[&json_a]), &json_b]).to_string()),
        ("typed list", format!(r#"{{"kind":"NodeList","apiVersion":"v1","items":{typed}}}"#)),
        (
            "typed list, kind last",
            format!(r#"{{"items":{typed},"apiVersion":"v1","kind":"NodeList"}}"#),
        ),
    ];
    let wide_forms = [
        ("UTF-16LE", utf16(&plain, u16::to_le_bytes)),
        ("UTF-16BE", utf16(&plain, u16::to_be_bytes)),
    ];

    let expected = reader(&plain).unwrap().finish();
    assert_eq!((expected.nodes.len(), &expected.diagnostics[..]), (2, &[][..]));
    for (form, bytes) in
        text_forms.map(|(form, text)| (form, text.into_bytes())).into_iter().chain(wide_forms)
    {
        assert_eq!(reader(bytes).map(Reader::finish).as_ref(), Ok(&expected), "{form}");
    }
}

#[test]
fn json_strings_read_as_serde_json_reads_them() {
    let mut random = fastrand::Rng::with_seed(1);
    let alphabet = [
        'a', ' ', '"', '\\', '/', '\n', '\t', '\u{1}', '\u{8}', '\u{7f}', 'é', '🚀', '!', '#',
        '\u{a2}',
    ];
    for _ in 0..2000 {
        let text: String =
            (0..random.usize(..40)).filter_map(|_| random.choice(alphabet)).collect();
        let mut node = node_json("a");
        node["metadata"]["labels"]["note"] = text.as_str().into();
        let cluster = reader(node.to_string()).unwrap().finish();
        assert_eq!(cluster.nodes[0].labels.get("note").unwrap().as_str(), text);
    }
}

#[test]
fn what_cannot_be_read_names_its_line_and_cause() {
    let cases: [(&[u8], _, _); 15] = [
        (b"a\0:\0 \0b\0\n\0", 1, "NUL"),
        (b"a: 1\n\0\0\nb: 2\n", 2, "NUL"),
        (b"kind:\xc2\xa0Pod\n", 1, "no-break space"),
        (b"```yaml\na: 1\n```\n", 1, "Markdown"),
        (b"a: 1\nb: [1,\n", 2, "unclosed"),
        (b"a:\n\tb: 1\n", 2, "tab"),
        (b"a: 1\nb: caf\xe9\n", 2, "not UTF-8"),
        (b"NAME STATUS\nn1 Ready\n", 1, "-o yaml"),
        (b"Name:   n1\nRoles:  a: b\n", 2, "kubectl get"),
        (b"a: 1\nb: {{ .Values.b }}\n", 2, "render it first"),
        (b"a: &a [*a]\n", 1, "its own anchor"),
        (b"a:\n  <<: 3\n", 2, "only mappings"),
        (b"{\"a\": [\n1,\n", 3, "ends early"),
        (b"{\n// note\n\"a\": 1}", 2, "comments"),
        (b"{\"a\": \"1\"\n\"b\": 2}", 2, "expected ','"),
    ];
    for (bytes, line, cause) in cases {
        let error = reader(bytes).unwrap_err();
        assert!(error.line == line && error.cause.contains(cause), "{cause}: {error}");
    }
}

#[test]
fn an_empty_input_points_at_the_command_that_made_it() {
    let fix = |text: &str| reader(text).unwrap().finish().diagnostics[0].fix.clone().unwrap();
    assert!(fix("").contains("the command that made it"));
    assert!(fix(&workers("j", 1)).contains("kubectl get nodes"));
}

#[test]
fn a_source_that_fails_leaves_nothing_behind() {
    let mut reader = reader(node("a")).unwrap();
    reader.read("broken", (node("b") + "---\n[").as_bytes()).unwrap_err();
    assert_eq!(reader.finish().nodes.len(), 1);
}

#[test]
fn the_order_of_objects_and_sources_does_not_show() {
    let documents = [
        node("n1"),
        node("n2"),
        class("high", "value: 5"),
        queue("a", "parent: b"),
        queue("b", "weight: 2"),
        queue("b", "weight: 3"),
        workers("j", 2),
        workers("j", 3),
        workers("k", 2),
        group("g", "minMember: 2, priorityClassName: high"),
        pod(&member("g-0", "g"), "priorityClassName: high"),
        pod(&member("g-1", "g"), "nodeName: n1"),
        pod(&member("g-1", "g"), "nodeName: n2"),
        pod("alone", "volumes: [{ephemeral: {}}]"),
        pod("other", "volumes: [{ephemeral: {}}]"),
    ];
    let mut sources = Vec::from_iter(documents.iter().enumerate());
    let mut random = fastrand::Rng::with_seed(2);
    let mut shuffled = || {
        random.shuffle(&mut sources);
        let mut reader = Reader::new();
        sources
            .iter()
            .for_each(|(name, text)| reader.read(&name.to_string(), text.as_bytes()).unwrap());
        reader.finish()
    };
    let first = shuffled();
    (0..50).for_each(|_| assert_eq!(shuffled(), first));
}

#[test]
fn a_written_copy_beats_stored_ones_and_of_those_the_newest_wins() {
    let stored = |version, weight| {
        queue(&format!("q, uid: u, resourceVersion: '{version}'"), &format!("weight: {weight}"))
    };
    assert_eq!(clean(&[stored(10, 2), stored(9, 3)]).queues[0].weight, 2);
    assert_eq!(clean(&[queue("q", "weight: 4"), stored(10, 2)]).queues[0].weight, 4);
}

#[test]
fn copies_that_differ_are_an_error_for_a_plan_and_are_each_validated() {
    let copies = [
        workers("j", 2),
        job("j", &format!("minAvailable: 9, tasks: [{}]", task("w", "replicas: 1"))),
    ];
    let cluster = read(&copies);
    assert!(cluster.jobs.is_empty() && is_invalid(&cluster.groups[0]));
    let conflict = cluster.diagnostics.iter().find(|d| d.code == "Duplicate").unwrap();
    assert!(conflict.is_error() && ["in:2", "in:7"].iter().all(|at| conflict.message.contains(at)));

    let validation = reader(copies.concat()).unwrap().validate();
    let errors = validation.diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
    assert_eq!(Vec::from_iter(errors.map(|error| error.code)), ["MinimumAboveReplicas"]);
}

#[test]
fn of_two_conflicting_pods_the_bound_one_keeps_its_node() {
    let cluster = read(&[pod("p", "nodeName: n1"), pod("p", "priority: 9")]);
    assert_eq!(cluster.pods[0].node, Some("n1".into()));
}

#[test]
fn now_is_the_newest_creation_or_condition_time() {
    let created = pod("p, creationTimestamp: '1970-01-01T01:01:00+01:00'", "");
    let changed = group("g", "minMember: 1")
        + "status: {conditions: [{lastTransitionTime: '1970-01-01T00:02:00Z'}]}\n";
    assert_eq!(clean(std::slice::from_ref(&created)).now.as_millis(), 60_000);
    assert_eq!(clean(&[changed, created]).now.as_millis(), 120_000);
}
