//! Any text is refused, or is a quantity or resource list that survives being printed.
#![no_main]

use gangplank_resource::{Quantity, ResourceName, Resources};

libfuzzer_sys::fuzz_target!(|text: &str| {
    match text.parse::<Quantity>() {
        Ok(quantity) => check_quantity(quantity),
        Err(error) => assert!(!error.to_string().contains(char::is_control)),
    }
    // A name is printed with its control characters escaped, which makes it another name.
    if let (Ok(list), false) = (text.parse::<Resources>(), text.contains(char::is_control)) {
        assert_eq!(list.to_string().parse(), Ok(list));
    }
});

fn check_quantity(quantity: Quantity) {
    assert_eq!(quantity.to_string().parse(), Ok(quantity));
    for resource in [ResourceName::CPU, ResourceName::MEMORY, ResourceName::PODS] {
        let Ok(amount) = resource.amount(quantity) else { continue };
        let rounded = resource.quantity(amount);
        assert_eq!(resource.amount(rounded.to_string().parse().unwrap()), Ok(amount));
        let added = rounded.thousandths().unwrap() - quantity.thousandths().unwrap();
        assert!(added < u128::from(1000 / resource.units_per_whole()), "it rounds up too far");
    }
}
