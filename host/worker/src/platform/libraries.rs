//! The dynamic libraries in this process, and where the system finds them.

use std::path::{Path, PathBuf};

/// Whether a library is part of the operating system, as the C and C++ runtimes are.
pub fn is_system_library(path: &Path) -> bool {
    if cfg!(windows) {
        let root = std::env::var("SystemRoot").unwrap_or_else(|_| r"C:\Windows".into());
        return Path::new(&path.to_string_lossy().to_lowercase()).starts_with(root.to_lowercase());
    }
    let folders = ["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/System"];
    folders.iter().any(|folder| path.starts_with(folder))
}

/// The folders in which the user has the system look for libraries first.
pub fn library_search_path() -> String {
    let name = if cfg!(target_os = "macos") { "DYLD_LIBRARY_PATH" } else { "LD_LIBRARY_PATH" };
    std::env::var_os(name).unwrap_or_default().to_string_lossy().into_owned()
}

/// The files of the libraries that are loaded, by the names under which they were found.
pub fn loaded_libraries() -> Vec<PathBuf> {
    let paths = names().into_iter().filter_map(|name| std::path::absolute(name).ok());
    paths.filter(|path| path.is_file()).collect()
}

/// # Safety
/// `name` is null or ends in a zero.
#[cfg(unix)]
unsafe fn path_at(name: *const libc::c_char) -> Option<PathBuf> {
    use std::ffi::{CStr, OsStr};
    use std::os::unix::ffi::OsStrExt;
    // SAFETY: the caller vouches for it.
    (!name.is_null()).then(|| OsStr::from_bytes(unsafe { CStr::from_ptr(name) }.to_bytes()).into())
}

#[cfg(all(unix, not(target_os = "macos")))]
fn names() -> Vec<PathBuf> {
    unsafe extern "C" fn add(
        info: *mut libc::dl_phdr_info,
        _: usize,
        names: *mut libc::c_void,
    ) -> libc::c_int {
        // SAFETY: the C library passes a valid record, and the pointer that it was given below.
        unsafe { (*names.cast::<Vec<PathBuf>>()).extend(path_at((*info).dlpi_name)) };
        0
    }
    let mut names = Vec::<PathBuf>::new();
    // SAFETY: the vector outlives the call, and is of the type that `add` takes it for.
    unsafe { libc::dl_iterate_phdr(Some(add), (&raw mut names).cast()) };
    names
}

#[cfg(target_os = "macos")]
fn names() -> Vec<PathBuf> {
    unsafe extern "C" {
        safe fn _dyld_image_count() -> u32;
        safe fn _dyld_get_image_name(index: u32) -> *const libc::c_char;
    }
    // SAFETY: a name is null or a C string, and no library is unloaded meanwhile.
    (0.._dyld_image_count()).filter_map(|at| unsafe { path_at(_dyld_get_image_name(at)) }).collect()
}

#[cfg(windows)]
fn names() -> Vec<PathBuf> {
    use std::os::windows::ffi::OsStringExt;

    use windows_sys::Win32::System::LibraryLoader::GetModuleFileNameW;
    use windows_sys::Win32::System::ProcessStatus::K32EnumProcessModules;
    use windows_sys::Win32::System::Threading::GetCurrentProcess;

    let (mut modules, mut needed) = ([std::ptr::null_mut(); 1024], 0);
    let size = size_of_val(&modules) as u32;
    // SAFETY: the array has the size given.
    unsafe { K32EnumProcessModules(GetCurrentProcess(), modules.as_mut_ptr(), size, &mut needed) };
    let mut name = vec![0_u16; 1 << 15];
    let name_of = |module| {
        // SAFETY: the module is loaded, and the buffer has the length given.
        let length = unsafe { GetModuleFileNameW(module, name.as_mut_ptr(), name.len() as u32) };
        std::ffi::OsString::from_wide(&name[..length as usize]).into()
    };
    modules.into_iter().take_while(|module| !module.is_null()).map(name_of).collect()
}
