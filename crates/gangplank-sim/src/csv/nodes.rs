//! A list of nodes.

use std::collections::HashSet;

use gangplank::Node;

use super::CsvError;
use super::sheet::{Sheet, decode};
use crate::trace::{GPU, MODEL_LABEL, resources};

/// Reads nodes in Alibaba's form: `sn`, `cpu_milli`, `memory_mib`, `gpu` and optionally `model`.
///
/// ```
/// let nodes = gangplank_sim::nodes_from_csv(b"sn,cpu_milli,memory_mib,gpu\nn1,8000,1024,2\n")?;
/// assert_eq!(nodes[0].allocatable.to_string(), "cpu=8,memory=1Gi,nvidia.com/gpu=2");
/// # Ok::<(), gangplank_sim::CsvError>(())
/// ```
///
/// # Errors
/// At the first line that cannot be read.
pub fn nodes_from_csv(bytes: &[u8]) -> Result<Vec<Node>, CsvError> {
    let text = decode(bytes)?;
    let mut sheet = Sheet::new(&text);
    let (name, model) = (sheet.column("sn", true)?, sheet.column("model", false)?);
    let (cpu, memory) = (sheet.column("cpu_milli", true)?, sheet.column("memory_mib", true)?);
    let gpus = sheet.column("gpu", true)?;
    let (mut nodes, mut names) = (Vec::new(), HashSet::new());
    sheet.for_each_row(|row| {
        let (cpu, memory) = (row.count(cpu)?, row.mebibytes(memory)?);
        let whole = resources(cpu, memory, row.count(gpus)?.saturating_mul(GPU));
        let node = Node::new(row.text(name), whole);
        if node.name.is_empty() || !names.insert(node.name.clone()) {
            return Err(row.bad_cell(name, "a name that no other node has"));
        }
        nodes.push(match row.text(model) {
            "" => node,
            model => node.label(MODEL_LABEL, model),
        });
        Ok(())
    })?;
    Ok(nodes)
}
