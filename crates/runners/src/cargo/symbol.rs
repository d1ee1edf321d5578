//! Short names for functions, from their symbols.

/// Such as `Cart::total` or `tests::adds`. A closure goes by the name of the function around it.
pub fn function_name(symbol: &str) -> String {
    let path = format!("{:#}", rustc_demangle::demangle(symbol));
    let (owner, rest) = match path.strip_prefix('<') {
        Some(qualified) => {
            let end = outside_brackets(qualified)
                .find(|&(_, character)| character == '>')
                .map_or(0, |(end, _)| end);
            let plain = without_generics(&qualified[..end]);
            let kind = plain
                .split(" as ")
                .next()
                .and_then(|kind| kind.rsplit("::").next())
                .map(str::to_owned);
            (kind, &qualified[end..])
        }
        None => (None, path.as_str()),
    };
    let rest = without_generics(rest);
    // The first segment is the crate, or what remains of the type.
    let segments =
        rest.split("::").skip(1).filter(|segment| !segment.is_empty() && !segment.starts_with('{'));
    let name = owner.as_deref().into_iter().chain(segments).collect::<Vec<_>>().join("::");
    if name.is_empty() { path } else { name }
}

fn without_generics(text: &str) -> String {
    outside_brackets(text).map(|(_, character)| character).collect()
}

/// The characters that lie in no pair of angle brackets.
fn outside_brackets(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut depth = 0u32;
    text.char_indices().filter(move |&(position, character)| match character {
        '<' => {
            depth += 1;
            false
        }
        '>' if text[..position].ends_with('-') => false,
        '>' if depth > 0 => {
            depth -= 1;
            false
        }
        _ => depth == 0,
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::fuzz;

    #[test]
    fn names_drop_crates_generics_and_closures() {
        for (path, name) in [
            ("shop::cart::total::<u32>::{closure#0}", "cart::total"),
            ("<shop::Cart<alloc::vec::Vec<u8>>>::add", "Cart::add"),
            ("<shop::Cart<fn() -> u8> as core::fmt::Display>::fmt", "Cart::fmt"),
            ("exported_c_function", "exported_c_function"),
        ] {
            assert_eq!(function_name(path), name);
        }
    }

    proptest! {
        #![proptest_config(fuzz::config())]

        #[test]
        fn any_symbol_gets_a_name(symbol in prop_oneof![
            fuzz::text("<größe::Cart<fn() -> u8> as core::fmt::Display>::fmt::{closure#0}"),
            fuzz::text("_ZN4shop4cart5total17h0123456789abcdefE"),
            fuzz::text("_RNvMCs1234_4shopNtB2_4Cart3add"),
        ]) {
            let path = format!("{:#}", rustc_demangle::demangle(&symbol));
            prop_assert_eq!(function_name(&symbol).is_empty(), path.is_empty());
        }
    }
}
