//! The laws of the arithmetic, and of printing and parsing.

use gangplank_resource::{Amount, Limits, Quantity, ResourceName, Resources, Share};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

const NAMES: &[&str] = &["cpu", "memory", "nvidia.com/gpu", "pods", "amd.com/gpu", "hugepages-1Gi"];

/// Small amounts, round ones and those at the edge, where sums saturate.
fn amount() -> impl Strategy<Value = Amount> {
    let round = (0..2000u64, 0..7u32).prop_map(|(count, steps)| count << (10 * steps));
    prop_oneof![0..12u64, any::<u64>(), round, u64::MAX - 3..].prop_map(Amount::new)
}

fn resources() -> impl Strategy<Value = Resources> {
    let entry = (select(NAMES).prop_map(ResourceName::from), amount());
    prop::collection::vec(entry, 0..8).prop_map(Resources::from_iter)
}

fn names() -> impl Iterator<Item = ResourceName> {
    NAMES.iter().map(|&name| name.into())
}

fn wide(resources: &Resources, name: &ResourceName) -> u128 {
    resources.get(name).units().into()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn subtraction_loses_nothing(a in resources(), b in resources()) {
        let difference = &a - &b;
        for name in names() {
            let [a, b, left, short] =
                [&a, &b, &difference.remainder, &difference.shortfall].map(|of| wide(of, &name));
            prop_assert_eq!(a + short, b + left);
            prop_assert_eq!(left.min(short), 0);
        }
        prop_assert_eq!(&a + &difference.shortfall, &b + &difference.remainder);
    }

    #[test]
    fn sums_commute_associate_and_saturate(a in resources(), b in resources(), c in resources()) {
        prop_assert_eq!(&a + &b, &b + &a);
        prop_assert_eq!(&(&a + &b) + &c, &a + &(&b + &c));
        prop_assert_eq!(a.times(3), &(&a + &a) + &a);
        for name in names() {
            let exact = wide(&a, &name) + wide(&b, &name);
            prop_assert_eq!(wide(&(&a + &b), &name), exact.min(u64::MAX.into()));
        }
    }

    #[test]
    fn what_fits_fits_and_one_more_does_not(room in resources(), request in resources()) {
        let Some(fit) = room.how_many_fit(&request) else {
            prop_assert!(request.times(1).is_empty());
            return Ok(());
        };
        let over = |count, name: &_| wide(&request, name) * count > wide(&room, name);
        prop_assert!(!names().any(|name| over(u128::from(fit.count), &name)));
        prop_assert!(over(u128::from(fit.count) + 1, &fit.limited_by));
    }

    #[test]
    fn only_named_limits_can_be_passed(limited in resources(), used in resources()) {
        let excess = Limits::from(limited.clone()).excess(&used);
        for name in names() {
            let most = limited.named(&name).unwrap_or(Amount::MAX);
            prop_assert_eq!(excess.get(&name), (used.get(&name) - most).remainder);
        }
    }

    #[test]
    fn shares_order_as_fractions_do(held in 1..u64::MAX, whole in 1..u64::MAX, scale in 1..99u64) {
        let share = |held, whole| Share::new(Amount::new(held), Amount::new(whole));
        prop_assert!(share(held, whole + 1) < share(held, whole));
        prop_assert!(share(held, whole) < share(held + 1, whole));
        prop_assert!(share(0, 0) < share(held, whole) && share(held, whole) < share(1, 0));
        let (held, whole) = (held / 100, whole / 100);
        prop_assert_eq!(share(held * scale, whole * scale), share(held, whole));
    }

    #[test]
    fn the_dominant_share_is_the_largest(held in resources(), whole in resources()) {
        let shares = names().map(|name| Share::new(held.get(&name), whole.get(&name)));
        prop_assert_eq!(Some(held.dominant_share(&whole)), shares.max());
    }

    #[test]
    fn resources_come_back_from_text_and_json(resources in resources()) {
        prop_assert_eq!(&resources.to_string().parse::<Resources>()?, &resources);
        let json = serde_json::to_string(&resources)?;
        prop_assert_eq!(serde_json::from_str::<Resources>(&json)?, resources);
    }

    #[test]
    fn a_readable_amount_is_at_most_a_thousandth_more(name in select(NAMES), amount in amount()) {
        let (name, amount) = (ResourceName::from(name), Amount::new(amount.units() / 4));
        let read = name.amount(name.readable(amount).to_string().parse()?)?.units();
        prop_assert!((0..=amount.units() / 1000 + 1).contains(&read.wrapping_sub(amount.units())));
    }

    #[test]
    fn a_quantity_comes_back_from_its_text(
        text in "[+-]?[0-9]{1,40}(\\.[0-9]{0,12})?([numkMGTPE]|[KMGTPE]i|[eE][+-]?[0-9]{1,3})?"
    ) {
        let quantity: Quantity = text.parse()?;
        prop_assert_eq!(quantity.to_string().parse::<Quantity>()?, quantity);
    }

    #[test]
    fn parsing_agrees_with_integers(
        whole in 0..1_000_000u128,
        hundredths in 0..100u128,
        (suffix, unit) in select(&[("", 1u128), ("k", 1000), ("G", 1_000_000_000), ("Ki", 1 << 10), ("Ti", 1 << 40)]),
    ) {
        let quantity: Quantity = format!("{whole}.{hundredths:02}{suffix}").parse()?;
        prop_assert_eq!(quantity.thousandths(), Some((whole * 100 + hundredths) * 10 * unit));
    }
}
