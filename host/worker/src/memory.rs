//! The memory that workers may take together.

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use crate::job::MEGABYTE;

/// The bytes that are available now: on the machine, in this process's cgroup and to its Slurm job.
/// It is `None` on a system that does not tell.
pub fn available_memory() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    let own = sysinfo::get_current_pid().ok()?;
    let nothing = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, nothing);
    let cgroup = system.process(own).and_then(|process| process.cgroup_limits());
    // A cgroup's own figure of free memory counts cached files as taken.
    let in_cgroup = cgroup.map(|cgroup| cgroup.total_memory.saturating_sub(cgroup.rss));
    let on_machine = (system.total_memory() > 0).then(|| system.available_memory());
    let of_job = slurm_limit(|name| std::env::var(name).ok()?.parse().ok());
    [on_machine, in_cgroup, of_job].into_iter().flatten().min()
}

/// Not every cluster holds its jobs in cgroups. Slurm counts in megabytes, and 0 means the whole node.
fn slurm_limit(variable: impl Fn(&str) -> Option<u64>) -> Option<u64> {
    let by_cpu = || variable("SLURM_MEM_PER_CPU")?.checked_mul(variable("SLURM_CPUS_ON_NODE")?);
    variable("SLURM_MEM_PER_NODE").or_else(by_cpu).filter(|&size| size > 0)?.checked_mul(MEGABYTE)
}

#[test]
fn a_slurm_job_has_memory_by_the_node_or_by_the_cpu() {
    let limit = |set: &[(&str, u64)]| {
        slurm_limit(|name| set.iter().find(|(own, _)| *own == name).map(|(_, value)| *value))
    };
    let cpus = ("SLURM_CPUS_ON_NODE", 4);
    assert_eq!(limit(&[cpus, ("SLURM_MEM_PER_NODE", 3000)]), Some(3000 << 20));
    assert_eq!(limit(&[cpus, ("SLURM_MEM_PER_CPU", 500)]), Some(2000 << 20));
    assert_eq!(limit(&[cpus, ("SLURM_MEM_PER_NODE", 0)]), None);
    assert_eq!(limit(&[cpus]), None);
}
