//! A plugin that fails `aalab check` gets no figures, since they would not be those of its method.

use aalab_loader::PluginKind;
use aalab_store::{Cache, Digest};
use aalab_testbench::contract;
use aalab_worker::{Worker, platform};
use anyhow::Result;

use super::{Matrix, RunSpec};
use crate::catalogue::{Catalogue, PluginRef, with_full_paths};
use crate::check::RunCheck;
use crate::failure::{self, PluginFailure};
use crate::host;

/// The cache's kind for the plugins that passed.
const CONTRACTS: &str = "contracts";

/// The first check that a plugin or one of its kernels fails.
pub(super) fn first_failure(
    plugin_ref: &PluginRef,
    spec: &RunSpec,
    catalogue: &Catalogue,
    worker: &mut Worker,
) -> Result<Option<PluginFailure>> {
    let blamed = Some(plugin_ref.to_string());
    for kernel in plugin_ref.spec.kernels() {
        let kernel = catalogue.resolve(PluginKind::Kernel, &kernel.to_string())?;
        if let Some(failure) = first_failure(&kernel, spec, catalogue, worker)? {
            return Ok(Some(PluginFailure { blamed, ..failure }));
        }
    }
    let (cache, key) = (Cache::shared()?, Digest::of(&(host::digest()?, plugin_ref)));
    if !spec.fresh && cache.get(CONTRACTS, key) == Some(true) {
        return Ok(None);
    }
    for name in contract::names(catalogue.info(plugin_ref).interface) {
        let job = RunCheck { plugin_ref: plugin_ref.clone(), name: name.to_owned() };
        if let Err(failure) = failure::attempt(worker, &job, spec.pool.limits(0))?
            && failure.status().is_fault()
        {
            // A race may show only now and then, and an earlier pass must not outlive this.
            cache.put(CONTRACTS, key, &false)?;
            let reason = format!(
                "{} fails \"{name}\" in `aalab check`: {}{}",
                plugin_ref.subject(),
                if failure.ended_worker() { "it " } else { "" },
                failure.reason
            );
            return Ok(Some(PluginFailure { blamed, reason, ..failure }));
        }
    }
    cache.put(CONTRACTS, key, &true)?;
    Ok(None)
}

/// The command that repeats a failure, if a check found it. A render might not show it.
pub(super) fn command(
    Matrix { spec, plan, .. }: &Matrix,
    failure: &PluginFailure,
) -> Option<String> {
    let mut planned_plugins = plan.plugins().filter(|planned| planned.failed_check.is_some());
    let planned = planned_plugins.find(|planned| Some(&planned.name) == failure.blamed.as_ref())?;
    let kernels = planned.plugin_ref.as_ref().ok()?.spec.kernels().map(ToString::to_string);
    let mut words = vec!["check".to_owned(), planned.name.clone()];
    words.extend(kernels);
    let folders = spec.plugin_folders.iter().flat_map(std::path::absolute);
    words.extend(folders.map(|folder| format!("--plugins={}", folder.display())));
    words.extend(spec.pool.timeout.map(|time| format!("--timeout={}", time.as_secs_f64())));
    words.extend(spec.pool.memory_limit.map(|limit| format!("--memory-limit={limit}")));
    Some(platform::command_line(words.into_iter().map(with_full_paths)))
}
