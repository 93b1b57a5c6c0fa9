//! The contract checks behind `aalab check`.
//!
//! They ask whether a plugin keeps the promises of `aalab.h`, not whether its technique is good.
//! Each is run by name, so that the caller can say which one a crash or a hang came in.

mod filter;
mod kernel;
mod post;
mod purity;
mod region;
mod sampler;
mod temporal;

use aalab_loader::{Domain, Interface, float_mode};
use aalab_render::methods::{Fault, FaultKind};

use crate::{PluginUnderTest, noise};

/// A promise in words, and its test. The first of each interface is the basic one on output.
type Check = (&'static str, fn(PluginUnderTest) -> Result<(), Fault>);

const COMMON: &[Check] = &[
    ("works at the limits of each parameter", parameter_limits),
    ("leaves the floating-point mode alone", floating_point_mode),
];

const FIRST_RELEASE: &str = "stays within the shorter structs of aalab 0.1.0";

fn fits_first_release(plugin: PluginUnderTest) -> Result<(), Fault> {
    match plugin.plugins.fits_first_release(plugin.spec) {
        // To decline a host that is too old is right.
        Err(fault) if fault.kind == FaultKind::Unsupported => Ok(()),
        outcome => outcome,
    }
}

fn checks(interface: Interface) -> impl Iterator<Item = &'static Check> {
    let own = match interface {
        Interface::PointSampler => sampler::CHECKS,
        Interface::RegionSampler => region::CHECKS,
        Interface::Filter => filter::CHECKS,
        Interface::Kernel => kernel::CHECKS,
        Interface::Post => post::CHECKS,
        Interface::Temporal => temporal::CHECKS,
    };
    own.iter().chain(COMMON)
}

/// The checks of an interface, each as a promise whose subject is the plugin.
pub fn names(interface: Interface) -> impl Iterator<Item = &'static str> {
    checks(interface).map(|(name, _)| *name)
}

/// Runs one of [`names`]. [`FaultKind::Unsupported`] means that the plugin declined every case.
pub fn run(plugin: PluginUnderTest, name: &str) -> Result<(), Fault> {
    let (_, check) =
        checks(plugin.info.interface).find(|check| check.0 == name).expect("it is listed");
    check(plugin)
}

impl PluginUnderTest<'_> {
    fn basic_check(self) -> Result<(), Fault> {
        checks(self.info.interface).next().map_or(Ok(()), |(_, check)| check(self))
    }
}

/// Tries each case, and adds its label to a fault. A plugin may decline some cases.
fn each_case<Case>(
    cases: impl IntoIterator<Item = Case>,
    label: impl Fn(&Case) -> String,
    mut test: impl FnMut(&Case) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let (mut declined, mut any_passed) = (None, false);
    for case in cases {
        match test(&case) {
            Ok(()) => any_passed = true,
            Err(fault) if fault.kind == FaultKind::Unsupported => declined = Some(fault),
            Err(fault) => {
                let message = format!("{} ({})", fault.message, label(&case));
                return Err(Fault { message, ..fault });
            }
        }
    }
    declined.filter(|_| !any_passed).map_or(Ok(()), Err)
}

fn parameter_limits(plugin: PluginUnderTest) -> Result<(), Fault> {
    let mut variants = Vec::new();
    for (index, parameter) in plugin.info.parameters.iter().enumerate() {
        let values = match &parameter.domain {
            Domain::Integer { minimum, maximum } | Domain::Number { minimum, maximum } => {
                vec![minimum.to_string(), maximum.to_string()]
            }
            Domain::Choice(choices) => choices.clone(),
            Domain::Kernel | Domain::File => Vec::new(),
        };
        for (number, text) in values.iter().filter_map(|value| parameter.domain.read(value)) {
            let mut spec = plugin.spec.clone();
            let argument = &mut spec.arguments[index];
            if argument.text != text {
                (argument.is_default, argument.number) = (text == parameter.default, number);
                argument.text = text;
                variants.push(spec);
            }
        }
    }
    each_case(
        variants,
        |spec| format!("as {spec}"),
        |spec| PluginUnderTest { spec, ..plugin }.basic_check(),
    )
}

fn floating_point_mode(plugin: PluginUnderTest) -> Result<(), Fault> {
    let outcome = plugin.basic_check();
    if float_mode::was_changed() {
        let message = "it changed the rounding mode or flush-to-zero, and did not change it back; \
                       linking with -ffast-math does that";
        return Err(plugin.broken(message.into()));
    }
    // Any other fault is the basic check's to report.
    outcome.or_else(|fault| if fault.kind == FaultKind::Unsupported { Err(fault) } else { Ok(()) })
}
