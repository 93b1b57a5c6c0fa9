//! What is found out about each plugin on its own: its verdict and its analysis.

use aalab_loader::Spec;
use aalab_results::{Check, ImageFiles, Parameter, Plugin, Verdict, images};
use aalab_store::{Digest, OutputFolder};
use aalab_testbench::technique::Trial;
use aalab_worker::Worker;
use anyhow::Result;
use image::RgbImage;

use super::plan::{Plan, PlannedPlugin};
use super::publish::file_stem;
use super::{Matrix, RunSpec, contracts};
use crate::Progress;
use crate::catalogue::{Catalogue, PluginRef};
use crate::plugin_trials::PluginTrials;

/// Marks the plugins that fail `aalab check`. A pixel kernel that does ends the run, since every
/// cell and truth would have it.
pub(super) fn check_contracts(
    plan: &mut Plan,
    spec: &RunSpec,
    catalogue: &Catalogue,
    progress: &dyn Progress,
) -> Result<()> {
    if let Some(kernel) = &plan.pixel_kernel
        && let Some(failure) =
            contracts::first_failure(kernel, spec, catalogue, &mut spec.pool.worker_with(1))?
    {
        return Err(failure.into());
    }
    let planned_plugins: Vec<_> = plan.plugins_mut().collect();
    progress.begin("contracts checked", planned_plugins.len());
    let checked = spec.pool.map(planned_plugins, |worker, planned| {
        if let Ok(plugin_ref) = &planned.plugin_ref {
            planned.failed_check = contracts::first_failure(plugin_ref, spec, catalogue, worker)?;
        }
        if let Some(failure) = &planned.failed_check {
            log::warn!("{}", failure.reason);
        }
        progress.advance(1);
        Ok(())
    });
    checked.into_iter().collect()
}

/// Every plugin of the plan, in its order.
pub(super) fn of_all(
    matrix: &Matrix,
    catalogue: &Catalogue,
    progress: &dyn Progress,
) -> Result<Vec<Plugin>> {
    let planned_plugins: Vec<_> = matrix.plan.plugins().enumerate().collect();
    progress.begin("plugins checked", planned_plugins.len());
    let plugins = matrix.spec.pool.map(planned_plugins, |worker, (index, planned)| {
        // Every shard needs every verdict, but the merged report needs each analysis only once.
        let shard = matrix.spec.shard;
        let is_ours = shard.is_none_or(|shard| index as u32 % shard.count + 1 == shard.index);
        let plugin =
            of_one(matrix, catalogue, worker, planned, is_ours && matrix.spec.analyses_plugins);
        progress.advance(1);
        plugin
    });
    plugins.into_iter().collect()
}

fn of_one(
    matrix: &Matrix,
    catalogue: &Catalogue,
    worker: &mut Worker,
    planned: &PlannedPlugin,
    should_analyse: bool,
) -> Result<Plugin> {
    let named = Plugin {
        name: planned.name.clone(),
        id: Spec::id_of(&planned.name),
        kind: planned.kind,
        ..Plugin::default()
    };
    let failed =
        |plugin, reason| Ok(Plugin { verdict: Verdict::Fail, reasons: vec![reason], ..plugin });
    let mut plugin = match &planned.plugin_ref {
        Ok(plugin_ref) => described(named, catalogue, plugin_ref),
        Err(_) => named,
    };
    let plugin_ref = match planned.loaded() {
        Ok(plugin_ref) => plugin_ref,
        Err(failure) => return failed(plugin, failure.reason),
    };
    if let Some(reason) = matrix.isolator.failure_of(plugin_ref) {
        return failed(plugin, reason);
    }
    judge(&mut plugin, matrix, catalogue, worker, plugin_ref)?;
    if should_analyse {
        super::plugin_analysis::add(&mut plugin, plugin_ref, worker, &matrix.spec.pool)?;
    }
    Ok(plugin)
}

/// Gives a plugin its verdict and the checks behind it.
fn judge(
    plugin: &mut Plugin,
    matrix: &Matrix,
    catalogue: &Catalogue,
    worker: &mut Worker,
    plugin_ref: &PluginRef,
) -> Result<()> {
    let limits = matrix.spec.pool.limits(0);
    let tried = PluginTrials::run(plugin_ref, catalogue, worker, limits)?;
    (plugin.verdict, plugin.reasons) = (tried.verdict, tried.reasons);

    // A user who sets `bias=1` asks for something other than the technique, which is no fault.
    let has_misbehaved = tried.trials.iter().any(|trial| trial.judgement.is_misbehaviour());
    let mut is_excused = false;
    if plugin.verdict == Verdict::Fail && !plugin_ref.spec.is_default() && !has_misbehaved {
        let plugin_ref = catalogue.resolve(plugin_ref.kind, &plugin_ref.spec.id)?;
        is_excused =
            PluginTrials::run(&plugin_ref, catalogue, worker, limits)?.verdict == Verdict::Pass;
    }
    if is_excused {
        plugin.verdict = Verdict::Ungraded;
        let excuse = "it passes with its defaults, and these settings depart from what it claims";
        plugin.reasons.insert(0, excuse.to_owned());
    }
    for trial in tried.trials {
        let mut check = check_of(trial, &tried.expected, &plugin.name, &matrix.output)?;
        if is_excused && check.verdict == Verdict::Fail {
            check.verdict = Verdict::Ungraded;
        }
        plugin.checks.push(check);
    }
    Ok(())
}

/// A trial as the report shows it, with its pictures in `output`.
fn check_of(
    trial: Trial,
    expected: &RgbImage,
    plugin: &str,
    output: &OutputFolder,
) -> Result<Check> {
    let (width, height) = expected.dimensions();
    let write = |owner: &str, role: &str, extension: &str, bytes: &[u8]| {
        let (stem, digest) = (file_stem(&[owner, &trial.name, role]), Digest::of_bytes(bytes));
        let path = format!("images/{stem}_{digest:.10}.{extension}");
        output.write_hashed(&path, bytes, digest).map(|()| path)
    };
    let picture = |owner: &str, role: &str, rgb: &[u8]| {
        Ok::<_, anyhow::Error>(ImageFiles {
            image: write(owner, role, "png", &images::render_png(width, height, rgb))?,
            pixels: String::new(),
        })
    };
    let (render, evidence) = (trial.render.as_deref(), trial.judgement.evidence.as_deref());
    Ok(Check {
        name: trial.name.clone(),
        verdict: trial.judgement.verdict,
        detail: trial.judgement.message(),
        expected: render.map(|_| picture("check", "expected", expected)).transpose()?,
        actual: render.map(|rgb| picture(plugin, "actual", rgb)).transpose()?,
        evidence: evidence.map(|png| write(plugin, "evidence", "png", png)).transpose()?,
    })
}

fn described(plugin: Plugin, catalogue: &Catalogue, plugin_ref: &PluginRef) -> Plugin {
    let info = catalogue.info(plugin_ref).clone();
    let parameters = info.parameters.into_iter().zip(&plugin_ref.spec.arguments);
    let parameters = parameters.map(|(parameter, argument)| Parameter {
        value: argument.kernel.as_ref().map_or(argument.text.clone(), ToString::to_string),
        range: parameter.domain.to_string(),
        name: parameter.name,
        summary: parameter.summary,
        default: parameter.default,
    });
    Plugin {
        summary: info.summary,
        source: info.source.unwrap_or_default(),
        weakness: info.weakness.unwrap_or_default(),
        technique: info.technique,
        parameters: parameters.collect(),
        ..plugin
    }
}
