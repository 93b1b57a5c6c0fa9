//! The nodes of a cluster that share a folder.
//!
//! NFS with `nolock` and Lustre with `localflock` grant a lock that another node holds. So a lock
//! speaks only for this node, and the others are known by the files that they leave.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

/// Whoever has not touched a file for this long is taken to have been killed.
pub const ABANDONED: Duration = Duration::from_secs(24 * 60 * 60);

/// Names the running kernel, which is as far as any lock is sure to hold. Containers share it.
pub fn this_node() -> &'static str {
    static NODE: LazyLock<String> = LazyLock::new(|| {
        let boot = fs::read("/proc/sys/kernel/random/boot_id").unwrap_or_default();
        format!("{:.12}", crate::Digest::of_bytes(&boot))
    });
    &NODE
}

/// The time since a file or folder was changed.
pub fn age(path: &Path) -> Option<Duration> {
    Some(path.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default())
}

/// A node's file in a folder of such files. It holds the time at which the node came, and its time
/// of change is the node's last sign of life.
pub struct Presence(PathBuf);

impl Presence {
    pub fn new(folder: &Path, node: &str) -> Self {
        Self(folder.join(node))
    }

    /// Says that the node is here. A process that may not write has nothing to lose, so it is silent.
    pub fn renew(&self) {
        match age(&self.0) {
            Some(age) if age < Duration::from_secs(60) => {}
            Some(age) if age < ABANDONED => crate::files::touch(&self.0),
            _ => {
                let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
                let _ = self.0.parent().map(fs::create_dir_all);
                let _ = fs::write(&self.0, now.to_string());
            }
        }
    }

    pub fn leave(&self) {
        let _ = fs::remove_file(&self.0);
    }

    /// When the first of the other nodes came, of those that gave a sign of life `within` this time.
    pub fn others_since(&self, within: Duration) -> Option<SystemTime> {
        let paths = fs::read_dir(self.0.parent()?).ok()?.flatten().map(|file| file.path());
        let arrival = |path: PathBuf| {
            let age = age(&path)?;
            if age > ABANDONED {
                let _ = fs::remove_file(&path);
            }
            // A file that is still being written has no time in it yet.
            let seconds = fs::read_to_string(&path).ok()?.parse::<u32>().unwrap_or_default();
            (age < within).then(|| SystemTime::UNIX_EPOCH + Duration::from_secs(seconds.into()))
        };
        paths.filter(|path| *path != self.0).filter_map(arrival).min()
    }
}
