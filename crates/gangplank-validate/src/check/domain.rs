//! Network domains, alone and as a tree.

use std::collections::HashMap;

use gangplank_model::Domain;

use super::MAX_DEPTH;
use crate::finding::{Code, Finding, Findings, Kind};
use crate::graph;

/// Checks a domain alone.
///
/// ```
/// # use gangplank_model::Domain;
/// # use gangplank_validate::{Code, check_domain};
/// assert_eq!(check_domain(&Domain::new("rack", 1).child("rack"))[0].code, Code::Cycle);
/// ```
pub fn check_domain(domain: &Domain) -> Vec<Finding> {
    let mut findings = Findings::about_named(Kind::Domain, &domain.name);
    if domain.nodes.is_empty() && domain.selectors.is_empty() && domain.children.is_empty() {
        findings.add(Code::EmptyDomain, "nodes", "it has no members", "add nodes or domains");
    }
    if domain.children.contains(&domain.name) {
        findings.add(Code::Cycle, "children", "it contains itself", "remove that member");
    }
    findings.list
}

/// Checks how domains relate to each other, and leaves the rest to [`check_domain`].
///
/// ```
/// # use gangplank_model::Domain;
/// # use gangplank_validate::{Code, check_domain_tree};
/// let findings = check_domain_tree(&[Domain::new("block", 2).child("rack")]);
/// assert_eq!(findings[0].code, Code::MissingChild);
/// ```
pub fn check_domain_tree(domains: &[Domain]) -> Vec<Finding> {
    let mut findings = Findings::about(Kind::Domain, "");
    let children = link_to_children(&mut findings, domains);
    let survey = graph::survey(&children);
    for (domain, names) in survey.in_cycles(|at| &domains[at].name) {
        let message = format!("domains {names} contain each other");
        let fix = "remove the member that closes the circle";
        findings.of(domain).add(Code::Cycle, "children", message, fix);
    }
    let mut parents = vec![Vec::new(); domains.len()];
    for ((domain, children), chain) in domains.iter().zip(&children).zip(survey.chain) {
        let (findings, Some(levels)) = (findings.of(&domain.name), chain) else { continue };
        if levels > MAX_DEPTH {
            let message = format!("it spans {levels} levels, and the limit is {MAX_DEPTH}");
            findings.add(Code::LimitExceeded, "children", message, "use fewer tiers");
        }
        for &at in children {
            parents[at].push(&domain.name);
            let Domain { name, tier, .. } = &domains[at];
            if *tier >= domain.tier {
                let message =
                    format!("it is at tier {}, and {name} inside it at {tier}", domain.tier);
                findings.add(Code::TierMismatch, "tier", message, format!("raise it above {tier}"));
            }
        }
    }
    for (domain, parents) in domains.iter().zip(parents).filter(|(_, parents)| parents.len() > 1) {
        let message = format!("it is inside each of {}", graph::name_some(parents.into_iter()));
        findings.of(&domain.name).add(Code::SeveralParents, "name", message, "leave it in one");
    }
    check_tier_names(&mut findings, domains);
    findings.list
}

/// The positions of each domain's children, without itself or repeats.
fn link_to_children<'a>(findings: &mut Findings<'a>, domains: &'a [Domain]) -> Vec<Vec<usize>> {
    let positions = graph::positions(domains.iter().map(|domain| &domain.name), |at| {
        let message = "another domain has this name";
        findings.of(&domains[at].name).add(Code::DuplicateName, "name", message, "rename one");
    });
    let link = |domain: &'a Domain| {
        let mut found = Vec::new();
        for child in domain.children.iter().filter(|&child| *child != domain.name) {
            match positions.get(child.as_str()) {
                Some(&at) => found.push(at),
                None => {
                    let message = format!("its member {child} does not exist");
                    let fix = "add that domain, or remove the member";
                    findings.of(&domain.name).add(Code::MissingChild, "children", message, fix);
                }
            }
        }
        found.sort_unstable_by_key(|&at| &domains[at].name);
        found.dedup();
        found
    };
    domains.iter().map(link).collect()
}

fn check_tier_names<'a>(findings: &mut Findings<'a>, domains: &'a [Domain]) {
    let named = || domains.iter().filter_map(|domain| Some((domain, domain.tier_name.as_ref()?)));
    let mut lowest = HashMap::new();
    for (domain, name) in named() {
        let tier = lowest.entry(name).or_insert(domain.tier);
        *tier = domain.tier.min(*tier);
    }
    for (domain, name) in named().filter(|(domain, name)| domain.tier != lowest[name]) {
        let message = format!("{name} names both tier {} and tier {}", lowest[name], domain.tier);
        let fix = "give each tier a name of its own";
        findings.of(&domain.name).add(Code::TierMismatch, "tierName", message, fix);
    }
}
