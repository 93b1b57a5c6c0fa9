//! The contract checks of each plugin, one job at a time so that a crash is laid to its check, and then
//! the tests of its properties.

use std::path::{Path, PathBuf};

use aalab_loader::Spec;
use aalab_results::BrokenLibrary;
use aalab_testbench::property::Tested;
use aalab_testbench::{PluginUnderTest, contract};
use aalab_worker::{Job, Pool, Worker};
use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::catalogue::{Catalogue, PluginRef, describe, is_library, is_script};
use crate::failure;
use crate::failure::{FailureKind, JobResult, PluginFailure};
use crate::plugin_trials::test_properties;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Pass,
    Fail,
    Unsupported,
}

/// What one check found of one plugin.
#[derive(Serialize)]
pub struct CheckResult {
    pub plugin: String,
    pub check: String,
    pub verdict: Verdict,
    pub reason: String,
    pub log: String,
}

impl From<BrokenLibrary> for CheckResult {
    fn from(BrokenLibrary { name, reason, log, .. }: BrokenLibrary) -> Self {
        let reason = format!("{name} {reason}");
        Self {
            plugin: name,
            check: "builds and loads".to_owned(),
            verdict: Verdict::Fail,
            reason,
            log,
        }
    }
}

/// Runs one contract check.
#[derive(Serialize, Deserialize)]
pub(crate) struct RunCheck {
    pub plugin_ref: PluginRef,
    pub name: String,
}

impl Job for RunCheck {
    type Output = JobResult<()>;

    fn run(self) -> Self::Output {
        let plugins = self.plugin_ref.load()?;
        Ok(contract::run(PluginUnderTest::new(&plugins, &self.plugin_ref.spec), &self.name)?)
    }
}

/// Checks the plugins and libraries that are named, or with `None` every plugin.
pub fn run(
    catalogue: &Catalogue,
    subjects: Option<&[String]>,
    pool: &Pool,
) -> Result<Vec<CheckResult>> {
    let mut plan = Plan::default();
    if subjects.is_none() {
        catalogue
            .plugins()
            .iter()
            .try_for_each(|(info, _)| plan.add_plugin(catalogue, &info.id))?;
        plan.results.extend(catalogue.broken.iter().cloned().map(CheckResult::from));
    }
    for subject in subjects.unwrap_or_default() {
        let path = Path::new(subject);
        let is_plugin = catalogue.find(&Spec::id_of(subject)).is_some();
        if !is_plugin
            && (path.is_file()
                || is_library(path)
                || is_script(path)
                || path.components().count() > 1)
        {
            plan.add_library(catalogue, path.to_owned(), pool)?;
        } else {
            plan.add_plugin(catalogue, subject)?;
        }
    }

    let mut results = plan.results;
    let by_plugin = pool.map(plan.plugins, |worker, (plugin_ref, names)| {
        check_plugin(worker, pool, &plugin_ref, &names)
    });
    for found in by_plugin {
        results.extend(found?);
    }
    Ok(results)
}

/// The plugins to check with the names of their checks, and what failed before it came to that.
#[derive(Default)]
struct Plan {
    plugins: Vec<(PluginRef, Vec<&'static str>)>,
    results: Vec<CheckResult>,
}

impl Plan {
    fn add_library(&mut self, catalogue: &Catalogue, path: PathBuf, pool: &Pool) -> Result<()> {
        ensure!(path.is_file(), "there is no file {}", path.display());
        match describe(&[path], pool)?.remove(0) {
            Err(broken) => self.results.push(broken.into()),
            Ok(library) => {
                library.info.notices.iter().for_each(|notice| log::warn!("{notice}"));
                if library.info.plugins.is_empty() {
                    let path = library.path.display();
                    bail!(PluginFailure::invalid(format!(
                        "{path} holds no plugin that this aalab can use"
                    )));
                }
                let catalogue = catalogue.overridden_by(library.clone());
                for plugin in &library.info.plugins {
                    self.add_plugin(&catalogue, &plugin.id)?;
                }
            }
        }
        Ok(())
    }

    fn add_plugin(&mut self, catalogue: &Catalogue, text: &str) -> Result<()> {
        let id = Spec::id_of(text);
        if let Some(broken) = catalogue.broken_library_of(&id) {
            self.results.push(broken.clone().into());
            return Ok(());
        }
        let info = catalogue.require(&id)?;
        match catalogue.resolve(info.kind(), text) {
            Ok(plugin_ref) => {
                self.plugins.push((plugin_ref, contract::names(info.interface).collect()))
            }
            // With no setting from the user, the plugin's own defaults are at fault.
            Err(error) if text == id => self.results.push(CheckResult {
                plugin: id,
                check: "has defaults that can be used".to_owned(),
                verdict: Verdict::Fail,
                reason: format!("{error:#}"),
                log: String::new(),
            }),
            Err(error) => return Err(error),
        }
        Ok(())
    }
}

fn check_plugin(
    worker: &mut Worker,
    pool: &Pool,
    plugin_ref: &PluginRef,
    names: &[&'static str],
) -> Result<Vec<CheckResult>> {
    // What another plugin left in the process must not be laid to this one.
    worker.restart();
    let mut results = Vec::new();
    for &check in names {
        let job = RunCheck { plugin_ref: plugin_ref.clone(), name: check.to_owned() };
        let (verdict, reason, log, goes_on) = match failure::attempt(worker, &job, pool.limits(0))?
        {
            Ok(()) => (Verdict::Pass, String::new(), worker.log().to_owned(), true),
            Err(failure) => {
                let is_declined = failure.kind == FailureKind::Unsupported;
                // After a hang or the like, each further check might take the whole time limit too.
                let goes_on = !failure.ended_worker() || failure.kind == FailureKind::Crashed;
                let reason = match failure.blamed {
                    Some(id) if is_declined || id == plugin_ref.spec.id => failure.reason,
                    Some(id) => format!("its kernel {id}: {}", failure.reason),
                    None => format!("it {}", failure.reason),
                };
                let verdict = if is_declined { Verdict::Unsupported } else { Verdict::Fail };
                (verdict, reason, failure.log, goes_on)
            }
        };
        // If the basic check fails, the rest would only say the same.
        let is_hopeless = verdict == Verdict::Fail && results.is_empty();
        results.push(CheckResult {
            plugin: plugin_ref.to_string(),
            check: check.to_owned(),
            verdict,
            reason,
            log,
        });
        if is_hopeless || !goes_on {
            break;
        }
    }
    if results.iter().all(|result| result.verdict != Verdict::Fail) {
        results.extend(check_properties(worker, pool, plugin_ref)?);
    }
    Ok(results)
}

fn check_properties(
    worker: &mut Worker,
    pool: &Pool,
    plugin_ref: &PluginRef,
) -> Result<Vec<CheckResult>> {
    let mut tests = test_properties(plugin_ref, worker, pool.limits(0))?;
    // A claim is about the default settings.
    tests.retain(|test| !test.is_claimed || plugin_ref.spec.is_default());
    let result = |Tested { name, judgement, .. }| CheckResult {
        plugin: plugin_ref.to_string(),
        check: format!("has the property `{name}`"),
        verdict: match judgement.verdict {
            aalab_results::Verdict::Pass => Verdict::Pass,
            aalab_results::Verdict::Fail => Verdict::Fail,
            aalab_results::Verdict::Ungraded => Verdict::Unsupported,
        },
        reason: judgement.message(),
        log: String::new(),
    };
    Ok(tests.into_iter().map(result).collect())
}
