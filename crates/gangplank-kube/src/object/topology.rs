//! HyperNodes, and the `networkTopology` that asks for one.

use gangplank_model::{Domain, Name, Topology, Within};
use gangplank_validate::check_domain;
use regex::bytes::{Regex, RegexBuilder};

use super::record::{Need, SpecLines};
use super::scope::Scope;
use crate::syntax::Value;

#[derive(Debug, PartialEq)]
pub(crate) struct HyperNode {
    pub(crate) domain: Domain,
    /// Patterns for the names of further member nodes. Each compiles.
    pub(crate) patterns: Vec<Name>,
    pub(crate) lines: SpecLines,
}

/// As in Go, classes such as `\d` are ASCII, and a match may be anywhere in the name.
pub(crate) fn compile_pattern(pattern: &str) -> Result<Regex, regex::Error> {
    RegexBuilder::new(pattern).unicode(false).size_limit(1 << 20).build()
}

impl Scope<'_> {
    pub(super) fn hyper_node(&mut self) -> HyperNode {
        let (_, spec, status) = self.open();
        let [tier, tier_name, members] = self.fields(spec, ["tier", "tierName", "members"], &[]);
        self.conditions(status.get("conditions"), drop);
        if tier.is_null() {
            self.missing(self.root, "spec.tier");
        }
        let domain = Domain::new(self.origin.name.clone(), self.count(tier).unwrap_or(0));
        let mut read = HyperNode { domain, patterns: Vec::new(), lines: SpecLines::of(spec) };
        read.domain.tier_name = self.name(tier_name);
        for member in self.items(members) {
            self.member(member, &mut read);
        }
        let mut findings = check_domain(&read.domain);
        findings.retain(|finding| finding.is_error() || read.patterns.is_empty());
        self.adopt(findings);
        read
    }

    fn member(&mut self, member: Value<'_>, into: &mut HyperNode) {
        let [kind, selector] = self.fields(member, ["type", "selector"], &[]);
        self.required_name(member, "type");
        let is_node = self.choice(kind, &[("Node", true), ("HyperNode", false)]).unwrap_or(true);
        let matchers = self.fields(selector, ["exactMatch", "regexMatch", "labelMatch"], &[]);
        let [exact, regex, labels] = matchers;
        if matchers.iter().filter(|matcher| !matcher.is_null()).count() != 1 {
            let fix = "give exactly one of exactMatch, regexMatch and labelMatch";
            self.error(selector.or(member), "Contradiction", "it needs one way to match", fix);
        } else if !exact.is_null() {
            self.fields(exact, ["name"], &[]);
            let names = if is_node { &mut into.domain.nodes } else { &mut into.domain.children };
            names.push(self.required_name(exact, "name"));
        } else if !is_node {
            let message = "a member HyperNode is only matched exactly, so this matches nothing";
            self.warn(selector, "MatchesNothing", message, "use exactMatch");
        } else if !regex.is_null() {
            into.patterns.extend(self.pattern(regex));
        } else {
            match self.label_selector(labels).filter(|selector| !selector.requirements.is_empty()) {
                Some(selector) => into.domain.selectors.push(selector),
                None => {
                    self.warn(labels, "MatchesNothing", "it is empty, so it matches nothing", "")
                }
            }
        }
    }

    fn pattern(&mut self, matcher: Value<'_>) -> Option<Name> {
        let [at] = self.fields(matcher, ["pattern"], &[]);
        let pattern = self.required_name(matcher, "pattern");
        let Err(error) = compile_pattern(&pattern) else { return Some(pattern) };
        let error = error.to_string();
        let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
        self.error(
            at,
            "MalformedPattern",
            &format!("it does not compile: {}", Name::from(cause)),
            "",
        );
        None
    }

    pub(super) fn network_topology(&mut self, value: Value<'_>) -> Option<Topology> {
        if value.is_null() {
            return None;
        }
        let [mode, tier, name] =
            self.fields(value, ["mode", "highestTierAllowed", "highestTierName"], &[]);
        let within = match (self.count(tier), self.name(name)) {
            (None, None) => Within::AnyTier,
            (Some(tier), None) => Within::Tier(tier),
            (None, Some(tier)) => {
                self.expect(name, Need::Tier(tier.clone()));
                Within::TierNamed(tier)
            }
            (Some(tier), Some(_)) => {
                let message = "it sets both highestTierAllowed and highestTierName";
                self.error(value, "Contradiction", message, "remove one");
                Within::Tier(tier)
            }
        };
        Some(self.topology(mode, within))
    }

    pub(super) fn topology(&mut self, mode: Value<'_>, within: Within) -> Topology {
        match self.choice(mode, &[("hard", true), ("soft", false)]) {
            Some(false) => Topology::soft(within),
            _ => Topology::hard(within),
        }
    }
}
