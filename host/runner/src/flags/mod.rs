//! The flags that several commands share.

mod resampling;
mod scene;
mod shadows;
mod values;
mod workers;

pub use resampling::{EdgesFlag, FormatFlag, ResamplingFlags};
pub use scene::SceneFlags;
pub use values::*;
pub use workers::{PluginFolders, WorkerFlags};

/// Declares the values of a flag, which stand for the variants of a library's enum by their names.
macro_rules! choices {
    ($visibility:vis $flag:ident for $plain:ty { $($(#[$meta:meta])* $variant:ident,)* }) => {
        #[derive(Clone, Copy, Debug, clap::ValueEnum)]
        $visibility enum $flag {
            $($(#[$meta])* $variant,)*
        }

        impl From<$flag> for $plain {
            fn from(flag: $flag) -> Self {
                match flag {
                    $($flag::$variant => Self::$variant,)*
                }
            }
        }
    };
}

pub(crate) use choices;

/// A choice as it is typed.
fn value_name(choice: impl clap::ValueEnum) -> Option<String> {
    Some(choice.to_possible_value()?.get_name().to_owned())
}
