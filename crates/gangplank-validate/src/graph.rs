//! Cycles and chain lengths among things that name each other, found without recursion.

use std::collections::HashMap;

use gangplank_model::Name;

/// The first position of each name. `repeated` is called with every later one.
pub(crate) fn positions<'a>(
    names: impl ExactSizeIterator<Item = &'a Name>,
    mut repeated: impl FnMut(usize),
) -> HashMap<&'a str, usize> {
    let mut first = HashMap::with_capacity(names.len());
    for (at, name) in names.enumerate() {
        if *first.entry(name.as_str()).or_insert(at) != at {
            repeated(at);
        }
    }
    first
}

pub(crate) struct Survey {
    /// Each set of two or more vertices that all reach each other, ascending.
    pub(crate) cycles: Vec<Vec<usize>>,
    /// The vertices on the longest path from each vertex; `None` if it leads into a cycle.
    pub(crate) chain: Vec<Option<usize>>,
}

/// Tarjan's strongly connected components. An edge from a vertex to itself is ignored.
pub(crate) fn survey(edges: &[Vec<usize>]) -> Survey {
    const UNSEEN: usize = 0;
    const CLOSED: usize = usize::MAX;
    let mut survey = Survey { cycles: Vec::new(), chain: vec![None; edges.len()] };
    // For a vertex in `open`: the shortest length of `open` that holds a vertex that it reaches.
    let mut low = vec![UNSEEN; edges.len()];
    let (mut open, mut path) = (Vec::new(), Vec::new());
    for start in 0..edges.len() {
        let mut entering = (low[start] == UNSEEN).then_some(start);
        loop {
            if let Some(vertex) = entering.take() {
                open.push(vertex);
                low[vertex] = open.len();
                path.push((vertex, open.len(), edges[vertex].iter()));
            }
            let Some(&mut (vertex, height, ref mut rest)) = path.last_mut() else { break };
            entering = rest.find(|&&next| low[next] == UNSEEN).copied();
            if entering.is_some() {
                continue;
            }
            path.pop();
            let mut onward = edges[vertex].iter().filter(|&&next| next != vertex);
            low[vertex] = onward.clone().fold(height, |least, &next| least.min(low[next]));
            if low[vertex] < height {
                continue;
            }
            let mut component = open.split_off(height.saturating_sub(1));
            component.iter().for_each(|&member| low[member] = CLOSED);
            if component.len() > 1 {
                component.sort_unstable();
                survey.cycles.push(component);
            } else {
                let longest = onward.try_fold(0, |most, &next| Some(survey.chain[next]?.max(most)));
                survey.chain[vertex] = longest.map(|rest| rest.saturating_add(1));
            }
        }
    }
    survey
}

impl Survey {
    /// Each vertex that is in a cycle, with some of the names in that cycle.
    pub(crate) fn in_cycles<'a>(
        &self,
        name: impl Fn(usize) -> &'a Name,
    ) -> impl Iterator<Item = (&'a Name, String)> {
        self.cycles.iter().flat_map(move |cycle| {
            let members = Vec::from_iter(cycle.iter().map(|&at| name(at)));
            let names = name_some(members.iter().copied());
            members.into_iter().map(move |member| (member, names.clone()))
        })
    }
}

/// The first few members of a cycle by name, so that the order of the input does not show.
pub(crate) fn name_some<'a>(names: impl Iterator<Item = &'a Name>) -> String {
    const SHOWN: usize = 5;
    let mut names: Vec<_> = names.collect();
    names.sort_unstable();
    let shown: Vec<_> = names.iter().take(SHOWN).map(ToString::to_string).collect();
    match names.len().saturating_sub(SHOWN) {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
