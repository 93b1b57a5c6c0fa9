//! The ways in which a file fails to be a library of plugins.

use aalab_plugin_api::abi;

/// Why a file gave no plugins. The caller names the file, since what is loaded is often a copy.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LoadError {
    #[error("cannot be read: {0}")]
    Unreadable(String),
    #[error("is not a library that this system can load: {0}")]
    NotALibrary(String),
    #[error(
        "does not export the symbol `{}`. In C++ the likely cause is name mangling: include \
         aalab.h or declare it `extern \"C\"`. In Rust, call `export!`",
        abi::ENTRY_SYMBOL
    )]
    MissingSymbol,
    #[error(
        "needs the newer ABI version {0}, and this aalab has version {have}: update aalab",
        have = abi::ABI_VERSION
    )]
    NewerAbi(u32),
    #[error("needs Python, but {0}")]
    NoPython(String),
    #[error("cannot be imported: {0}")]
    NotImported(String),
    #[error("describes itself wrongly: {0}")]
    Malformed(String),
}
