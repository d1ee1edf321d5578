//! The same scenarios against every real runner, and then what is particular to each.

mod cargo_only;
mod ci;
mod kits;
mod project;
mod pytest_only;
mod scenarios;
mod unpacked;

/// Declares scenarios of one runner's own as tests of each kit that is named.
#[macro_export]
macro_rules! scenarios {
    ([$($kit:ident),*]: $($scenario:ident),* $(,)?) => {
        $crate::scenarios!(@kits [$($kit),*] ($($scenario),*));
    };
    (@kits [$($kit:ident),*] $scenarios:tt) => { $($crate::scenarios!(@kit $kit $scenarios);)* };
    (@kit $kit:ident ($($scenario:ident),*)) => {
        mod $kit {
            $(#[test]
            fn $scenario() {
                if let Some(kit) = super::$kit() {
                    super::$scenario(kit);
                }
            })*
        }
    };
}
