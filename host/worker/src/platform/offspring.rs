//! The memory of the programs that a worker has started.

/// The bytes that the other processes in this worker's group occupy together. Only Linux tells.
pub fn offspring_bytes() -> u64 {
    let own = std::process::id().to_string();
    let occupied = |entry: std::fs::DirEntry| {
        let id = entry.file_name().into_string().ok()?;
        id.parse::<u32>().ok().filter(|_| id != own)?;
        // The name in brackets may hold anything. The state, the parent and the group follow it.
        let stat = std::fs::read_to_string(entry.path().join("stat")).ok()?;
        stat.rsplit_once(')')?.1.split_whitespace().nth(2).filter(|group| *group == own)?;
        let status = std::fs::read_to_string(entry.path().join("status")).ok()?;
        let resident = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
        Some(1024 * resident.split_whitespace().next()?.parse::<u64>().ok()?)
    };
    std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(occupied).sum()
}
