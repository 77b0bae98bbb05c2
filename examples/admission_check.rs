//! An admission check on `gangplank-validate` alone, with no scheduler and no cluster: it refuses a
//! job with every fault at once, or admits it with its minimums written out.

use gangplank_validate::{JobReport, Resolved, resolve_job};
use serde_json::{Value, json};

/// The answer to a request to store a job.
fn review(body: &str) -> Value {
    let JobReport { findings, resolved, .. } = match serde_json::from_str(body) {
        Ok(job) => resolve_job(&job),
        Err(error) => return json!({"allowed": false, "messages": [error.to_string()]}),
    };
    let messages: Vec<_> = findings.iter().map(ToString::to_string).collect();
    messages.iter().for_each(|message| println!("{message}"));
    match resolved {
        Some(Resolved { job, group, .. }) => {
            json!({"allowed": true, "messages": messages, "job": job, "group": group})
        }
        None => json!({"allowed": false, "messages": messages}),
    }
}

#[cfg_attr(test, test)]
fn main() {
    // Both faults come in one answer.
    let answer = review(
        r#"{"name": "broken", "minAvailable": 9, "tasks": [
            {"name": "worker", "replicas": 4, "dependsOn": ["sever"]},
            {"name": "server", "replicas": 1}]}"#,
    );
    assert_eq!(answer["allowed"], false);
    assert_eq!(answer["messages"].as_array().map(Vec::len), Some(2));

    // Its minimum is below its task's. That has one clear meaning, so it is corrected.
    let answer = review(
        r#"{"name": "train", "minAvailable": 1, "tasks": [
            {"name": "worker", "replicas": 5, "minAvailable": 3, "spec": {"request": {"cpu": "2"}}}]}"#,
    );
    assert_eq!(answer["allowed"], true);
    assert_eq!(answer["job"]["minAvailable"], 3);
    assert_eq!(answer["group"]["terms"]["minResources"], json!({"cpu": "6", "pods": "3"}));

    // A malformed amount never becomes a job.
    let answer = review(r#"{"tasks": [{"spec": {"request": {"memory": "1GB"}}}]}"#);
    println!("{answer}");
    assert_eq!(answer["allowed"], false);
    assert!(answer["messages"][0].to_string().contains("not a unit"));
}
