//! Quantities against Kubernetes, and their way through text and serde.

use gangplank_resource::{
    Amount, Limits, Quantity, QuantityError, ResourceError, ResourceName, Resources,
};
use serde_json::json;

/// What a real kube-apiserver made of each string: its verdict, and the text that it stored.
const API_SERVER: &str = include_str!("quantities.tsv");

#[test]
fn every_string_means_what_it_means_to_the_api_server() {
    let rows: Vec<Vec<_>> =
        API_SERVER.lines().skip(1).map(|row| row.split('\t').collect()).collect();
    assert_eq!(rows.len(), 195);
    for row in rows {
        let (input, accepted, stored) = (row[0], row[1] == "accepted", row[2]);
        let ours = input.parse::<Quantity>();
        let number = input.trim().trim_start_matches(['+', '-']).trim_start_matches('.');
        if !accepted {
            assert!(ours.is_err(), "{input:?} gave {ours:?}");
        } else if !number.starts_with(|c: char| c.is_ascii_digit()) {
            // The server takes these as 0, which nobody means.
            assert_eq!(ours, Err(QuantityError::NoDigits), "{input:?}");
        } else {
            assert_eq!(ours, stored.parse(), "{input:?}");
            // The server keeps some inputs as they were written; all others it prints as we do.
            if stored != input.trim() {
                assert_eq!(ours.unwrap().to_string(), stored, "{input:?}");
            }
        }
    }
}

#[test]
fn amounts_are_exact_and_round_up() {
    for (resource, text, units) in [
        ("cpu", "1.5", 1500),
        ("cpu", "0.0001", 1),
        ("cpu", "1001u", 2),
        ("cpu", "1Ki", 1_024_000),
        ("memory", "1.5Gi", 1_610_612_736),
        ("memory", "0.1Gi", 107_374_183),
        ("memory", "512m", 1),
        ("memory", "129e6", 129_000_000),
        ("memory", "9007199254740993", (1 << 53) + 1),
        ("memory", "16Ei", i64::MAX as u64),
        ("memory", "18446744073709551615", u64::MAX),
        ("memory", "-0", 0),
        ("nvidia.com/gpu", "0.25", 250),
        ("amd.com/gpu", "2", 2000),
        ("example.com/licence", "2", 2),
    ] {
        let amount = ResourceName::from(resource).amount(text.parse().unwrap());
        assert_eq!(amount, Ok(Amount::new(units)), "{text} of {resource}");
    }
}

#[test]
fn bad_text_is_refused_with_its_cause() {
    for (text, message) in [
        ("cpu", r#""cpu" is not NAME=QUANTITY, as in cpu=2"#),
        ("=2", r#""=2" is not NAME=QUANTITY, as in cpu=2"#),
        (" =2", r#""=2" is not NAME=QUANTITY, as in cpu=2"#),
        ("cpu=1, cpu=2", r#""cpu" is given twice"#),
        ("cpu=-1", r#"the amount of "cpu" is negative: -1"#),
        ("cpu=1e30", r#"the amount of "cpu" is too large to count: 1e30"#),
        ("memory=18446744073709551616", "is too large to count"),
        ("memory=1GB", r#""GB" is not a unit; did you mean "Gi"?"#),
        ("memory=1 Gi", r#"" Gi" is not a unit; did you mean "Gi"?"#),
        ("cpu=2cores", r#""cores" is not a unit; use m, k"#),
        ("cpu=1e9999999999", "its exponent is too large"),
        ("cpu=110000e1000000000", "its exponent is too large"),
        ("\u{1b}[2J=x", r#"the amount of "\u{1b}[2J" is not a quantity: it has no digits"#),
    ] {
        let error = text.parse::<Resources>().unwrap_err().to_string();
        assert!(error.contains(message), "{text:?} gave {error}");
    }
}

#[test]
fn very_long_numbers_and_exponents_are_answered() {
    let parse = |text: String| text.parse::<Quantity>().unwrap().to_string();
    assert_eq!(parse(format!("0.{}1", "0".repeat(1_000_000))), "1n");
    assert_eq!(parse(format!("{}7", "0".repeat(1_000_000))), "7");
    assert_eq!(parse(format!("{}Ei", "9".repeat(1_000_000))), i64::MAX.to_string());
    assert_eq!(parse(format!("1e{}", i64::MIN)), "1e-9");
    assert_eq!(parse(format!("0e{}", i64::MAX)), "0");
}

#[test]
fn a_limit_that_is_absent_or_too_large_is_no_limit_and_zero_is_one() {
    let limits: Limits = "cpu=0,memory=1e30".parse().unwrap();
    assert_eq!(limits.get(&ResourceName::CPU), Some(Amount::ZERO));
    assert_eq!(limits.get(&ResourceName::MEMORY), None);
    assert_eq!(limits.get(&ResourceName::GPU), None);
    assert!(matches!("cpu=-1e30".parse::<Limits>(), Err(ResourceError::Negative { .. })));
}

#[test]
fn serde_writes_quantity_strings_and_also_reads_bare_numbers() {
    let read = json!({"cpu": 0.5, "memory": "1.5Gi", "nvidia.com/gpu": 2, "pods": 0});
    let written = json!({"cpu": "500m", "memory": "1536Mi", "nvidia.com/gpu": "2", "pods": "0"});
    assert_eq!(json!(serde_json::from_value::<Resources>(read.clone()).unwrap()), written);
    assert_eq!(json!(serde_json::from_value::<Limits>(read).unwrap()), written);
    assert!(serde_json::from_value::<Resources>(json!({"cpu": -1})).is_err());
    let vast = serde_json::from_value::<Limits>(json!({"cpu": "1e30"}));
    assert_eq!(vast.unwrap(), Limits::unlimited());
}

#[test]
fn people_read_amounts_in_their_own_units() {
    for (text, readable) in [
        ("cpu=1", "0.001 cpu"),
        ("cpu=64000", "64 cpu"),
        ("nvidia.com/gpu=250", "0.25 nvidia.com/gpu"),
        ("pods=1000", "1000 pods"),
        ("memory=0", "0 memory"),
        ("memory=1023", "1023 memory"),
        ("memory=500000000", "500M memory"),
        ("memory=1610612736", "1.5Gi memory"),
        ("memory=1073741825", "1.001Gi memory"),
        ("hugepages-2Mi=2097152", "2Mi hugepages-2Mi"),
        ("memory=18446744073709551615", "16Ei memory"),
        ("a\u{7}=1", "1 a\\u{7}"),
    ] {
        let (name, units) = text.split_once('=').unwrap();
        let resources = Resources::new().with(name.into(), Amount::new(units.parse().unwrap()));
        assert_eq!(resources.readable().to_string(), readable);
    }
}

#[test]
fn the_usual_resources_use_no_heap() {
    let node: Resources = "cpu=64,memory=512Gi,nvidia.com/gpu=8,pods=110".parse().unwrap();
    let pod: Resources = "cpu=4,memory=1Ti,nvidia.com/gpu=1".parse().unwrap();
    let heap = allocation_counter::measure(|| {
        let difference = &node.clone() - &(&pod + &pod.times(2));
        assert!(!difference.shortfall.is_empty() && node.how_many_fit(&pod).is_some());
        assert!("1.5Gi".parse::<Quantity>().is_ok());
    });
    assert_eq!(heap.count_total, 0);
}
