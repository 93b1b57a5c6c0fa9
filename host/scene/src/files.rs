//! Reading files within a limit, and finding the files that others name.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use crate::{Place, SceneError, limits};

/// Reads UTF-8, or UTF-16 with a byte order mark. Every line ending becomes `\n`.
pub fn read_text(path: &Path) -> Result<String, SceneError> {
    decode_text(&read_bytes(path, limits::TEXT_BYTES)?, path)
}

pub(crate) fn decode_text(bytes: &[u8], path: &Path) -> Result<String, SceneError> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    if text.contains('\0') {
        let cause = match bytes {
            [1..=127, 0, 1..=127, 0, ..] | [0, 1..=127, 0, 1..=127, ..] => {
                "this looks like UTF-16 text without its byte order mark; save it as UTF-8"
            }
            _ => "this is not a text file",
        };
        return Err(SceneError::new(path, None, cause));
    }
    let text: String = if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.into()
    };
    match conflict_marker(&text) {
        Some(offset) => {
            let place = Place::at_offset(&text, offset, String::new());
            Err(SceneError::new(path, Some(place), "a merge conflict is left unresolved here"))
        }
        None => Ok(text),
    }
}

/// The offset of the line with which Git opens a conflict.
fn conflict_marker(text: &str) -> Option<usize> {
    let opens =
        |&at: &usize| text[at..].starts_with("<<<<<<<") && (at == 0 || text[..at].ends_with('\n'));
    text.match_indices('<').map(|(at, _)| at).find(opens)
}

pub(crate) fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>, SceneError> {
    let refuse = |cause: String| SceneError::new(path, None, cause);
    let unreadable = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound => refuse("no such file".into()),
        _ => refuse(format!("cannot read the file: {error}")),
    };
    let metadata = fs::metadata(path).map_err(unreadable)?;
    // A pipe or a device could block, or never end.
    if !metadata.is_file() {
        let what = if metadata.is_dir() { "a folder" } else { "a pipe or device" };
        return Err(refuse(format!("this is {what}, not a file")));
    }
    if metadata.len() > limit {
        let (size, limit) = (metadata.len().div_ceil(1 << 20), limit >> 20);
        return Err(refuse(format!("the file has {size} MiB, past the limit of {limit} MiB")));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    fs::File::open(path)
        .and_then(|file| file.take(limit).read_to_end(&mut bytes))
        .map_err(unreadable)?;
    Ok(bytes)
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// A path as someone typed it, on any system.
pub(crate) fn typed_path(text: &str) -> PathBuf {
    PathBuf::from(text.trim().replace('\\', "/"))
}

/// The folder that holds `path`, even where `path` is a bare name or ends in `..`.
pub(crate) fn folder_above(path: &Path) -> PathBuf {
    match (path.components().next_back(), path.parent()) {
        (Some(Component::Normal(_)), Some(parent)) => parent.to_owned(),
        _ => path.join(".."),
    }
}

/// Where an asset may be, in order: under the parent of the scene's folder, as the course has it;
/// under the scene's folder; and beside the scene, by its file name alone.
pub(crate) fn asset_candidates(scene: &Path, written: &str) -> Vec<PathBuf> {
    // JSON reads the single backslash of "maps\tile.png" as part of a tab. No file name holds one.
    let escapes = [('\t', "/t"), ('\n', "/n"), ('\r', "/r"), ('\x08', "/b"), ('\x0c', "/f")];
    let restore = |text: String, (control, meant): (char, &str)| text.replace(control, meant);
    let written = typed_path(&escapes.into_iter().fold(written.trim_end().to_owned(), restore));
    let folder = folder_above(scene);
    let mut candidates = vec![folder_above(&folder).join(&written), folder.join(&written)];
    candidates.extend(written.file_name().map(|name| folder.join(name)));
    candidates.dedup();
    candidates
}

/// Where a file that a model names may be: under the model's folder, or by its file name alone in
/// that folder or its `textures`. Exporters often write a path of their own machine.
pub(crate) fn beside(model: &Path, written: &str) -> Vec<PathBuf> {
    let (folder, written) = (folder_above(model), typed_path(written));
    let name = written.file_name().into_iter();
    let by_name = name.flat_map(|name| [folder.join(name), folder.join("textures").join(name)]);
    [folder.join(&written)].into_iter().chain(by_name).collect()
}

/// The first candidate that exists. Failing that, the first that exists in another letter case or
/// with its accents composed otherwise, since such a path works on the Windows or macOS machine
/// where the scene was written.
pub(crate) fn first_existing(candidates: &[PathBuf]) -> Option<PathBuf> {
    let exact = candidates.iter().find(|path| path.exists()).cloned();
    exact.or_else(|| candidates.iter().find_map(|path| in_any_spelling(path)))
}

fn in_any_spelling(path: &Path) -> Option<PathBuf> {
    let folded = |name: &OsStr| name.to_string_lossy().to_lowercase().nfd().collect::<String>();
    let mut found = PathBuf::new();
    for component in path.components() {
        if found.join(component).exists() {
            found.push(component);
            continue;
        }
        let entries = fs::read_dir(found.join(".")).ok()?.flatten();
        let wanted = folded(component.as_os_str());
        let mut matches =
            entries.map(|entry| entry.file_name()).filter(|name| folded(name) == wanted);
        match (matches.next(), matches.next()) {
            (Some(name), None) => found.push(name),
            _ => return None,
        }
    }
    Some(found)
}
