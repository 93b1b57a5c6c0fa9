//! The analysis of one sampler or filter, measured in a worker and cached.

use aalab_loader::PluginKind;
use aalab_results::{FilterAnalysis, Plugin, SamplerAnalysis};
use aalab_store::{Cache, Digest};
use aalab_testbench::PluginUnderTest;
use aalab_testbench::analysis::{analyse_filter, analyse_sampler};
use aalab_worker::{Job, Pool, Worker};
use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::catalogue::PluginRef;
use crate::failure::JobResult;
use crate::{failure, host};

const ANALYSES: &str = "analyses";

#[derive(Serialize, Deserialize)]
pub struct Analyse(PluginRef);

#[derive(Serialize, Deserialize)]
pub enum Analysis {
    Sampler(SamplerAnalysis),
    Filter(FilterAnalysis),
}

/// Gives a sampler or filter its analysis, or the reason why it has none. Its verdict is untouched.
pub(super) fn add(
    plugin: &mut Plugin,
    plugin_ref: &PluginRef,
    worker: &mut Worker,
    pool: &Pool,
) -> Result<()> {
    if !matches!(plugin_ref.kind, PluginKind::Sampler | PluginKind::Filter) {
        return Ok(());
    }
    let (cache, job) = (Cache::shared()?, Analyse(plugin_ref.clone()));
    // A filter's analysis holds timings, which another machine's would not match.
    let key = Digest::of(&(host::digest()?, &job, host::machine().id));
    let analysis = match cache.get(ANALYSES, key) {
        Some(analysis) => Ok(analysis),
        None => {
            let made = failure::attempt(worker, &job, pool.limits(0))?;
            made.iter().try_for_each(|analysis| cache.put(ANALYSES, key, analysis))?;
            made
        }
    };
    match analysis {
        Ok(Analysis::Sampler(analysis)) => plugin.sampler_analysis = Some(analysis),
        Ok(Analysis::Filter(analysis)) => plugin.filter_analysis = Some(analysis),
        Err(failure) => plugin.analysis_failure = Some(failure.about("it").reason),
    }
    Ok(())
}

impl Job for Analyse {
    type Output = JobResult<Analysis>;

    fn run(self) -> Self::Output {
        let plugins = self.0.load()?;
        let plugin = PluginUnderTest::new(&plugins, &self.0.spec);
        if self.0.kind == PluginKind::Sampler {
            return Ok(Analysis::Sampler(analyse_sampler(plugin)?));
        }
        let mut analysis = analyse_filter(plugin)?;
        if let Some(cost) = &mut analysis.cost {
            cost.machine = host::machine().id;
        }
        Ok(Analysis::Filter(analysis))
    }
}
