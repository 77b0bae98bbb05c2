//! A file that is read in pieces gives what its bytes give, and is never in memory all at once.

use std::io::{self, Cursor, Read, Seek, SeekFrom};

use fastrand::Rng;
use gangplank_kube::{Cluster, ReadError, Reader};
use serde_json::{Value, json};

use crate::write::reader;

/// Nodes whose labels are full of what a piece may end in, and now and then longer than a piece.
fn nodes(random: &mut Rng, from: usize) -> Vec<Value> {
    let node = |at| {
        let length = if random.u8(..100) == 0 { 80_000 } else { random.usize(..600) };
        let alphabet = ['}', '}', 'a', '"', '\\', '\n', 'é', '🚀'];
        let note: String = (0..length).filter_map(|_| random.choice(alphabet)).collect();
        let metadata = json!({"name": format!("n{at}"), "labels": {"note": note}});
        let mut node = json!({"metadata": metadata, "status": {"allocatable": {"cpu": at}}});
        // An item with no type stays on the tape until its list has ended.
        if random.u8(..10) > 0 {
            (node["apiVersion"], node["kind"]) = ("v1".into(), "Node".into());
        }
        node
    };
    (from..from + 200).map(node).collect()
}

fn from_bytes(bytes: &[u8]) -> Result<Cluster, ReadError> {
    let mut reader = Reader::new();
    reader.read("in", bytes).map(|()| reader.finish())
}

#[test]
fn pieces_give_what_the_whole_gives() {
    for seed in 0..4 {
        let random = &mut Rng::with_seed(seed);
        let [a, b] = [0, 200].map(|from| Value::from(nodes(random, from)));
        let sound = [
            format!(r#"{{"apiVersion":"v1","kind":"NodeList","items":{a}}}"#),
            format!(r#"{{"apiVersion":"v1","items":{a:#},"kind":"NodeList"}}"#),
            format!(r#"{a:#} {{"items":{b},"apiVersion":"v1","kind":"NodeList"}}{a}"#),
        ];
        for (form, text) in sound.iter().enumerate() {
            let whole = from_bytes(text.as_bytes()).unwrap();
            assert!(whole.nodes.len() >= 200);
            assert!(reader(text).unwrap().finish() == whole, "seed {seed}, form {form}");
        }
        let text = sound[1].as_bytes();
        for faulty in [&text[..text.len() - 9], &[text, b"\xff"].concat(), &[text, b"\n]"].concat()]
        {
            assert_eq!(reader(faulty).unwrap_err(), from_bytes(faulty).unwrap_err());
        }
    }
}

#[test]
fn memory_does_not_grow_with_what_is_skipped() {
    let map = json!({"apiVersion": "v1", "kind": "ConfigMap", "data": {"a": "b".repeat(1000)}});
    let text =
        format!("{:#}", json!({"apiVersion": "v1", "items": vec![map; 5000], "kind": "List"}));
    let heap = allocation_counter::measure(|| drop(reader(&text).unwrap()));
    assert!(heap.bytes_max < text.len() as u64 / 10, "{heap:?}");
}

#[test]
fn a_file_that_fails_partway_is_an_error() {
    struct Failing(Cursor<&'static str>);

    impl Read for Failing {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            Some(self.0.read(buffer)?)
                .filter(|&n| n > 0)
                .ok_or(io::Error::other("the disk is gone"))
        }
    }

    impl Seek for Failing {
        fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
            self.0.seek(to)
        }
    }

    let error = Reader::new().read_file("in", Failing(Cursor::new("{} {}"))).unwrap_err();
    assert_eq!(error.to_string(), "in:1: it cannot be read: the disk is gone");
}
