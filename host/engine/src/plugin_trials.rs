//! All that a plugin's verdict rests on: the technique and the properties that it claims.

use aalab_grade::{Judgement, Policy};
use aalab_results::Verdict;
use aalab_store::{Cache, Digest};
use aalab_testbench::PluginUnderTest;
use aalab_testbench::property::{self, Tested};
use aalab_testbench::technique::Trial;
use aalab_worker::{Job, Limits, Worker};
use anyhow::Result;
use image::RgbImage;
use serde::{Deserialize, Serialize};

use crate::catalogue::{Catalogue, PluginRef};
use crate::claim::{Claim, judge_failure};
use crate::failure::{self, JobResult};
use crate::host;

const PROPERTIES: &str = "properties";

pub struct PluginTrials {
    pub verdict: Verdict,
    /// Why it did not pass, likeliest cause first.
    pub reasons: Vec<String>,
    pub trials: Vec<Trial>,
    /// What the renders among the trials are held to. It is empty if there are none.
    pub expected: RgbImage,
}

impl PluginTrials {
    pub fn run(
        plugin_ref: &PluginRef,
        catalogue: &Catalogue,
        worker: &mut Worker,
        limits: Limits,
    ) -> Result<Self> {
        let info = catalogue.info(plugin_ref);
        let (mut trials, mut expected) = (Vec::new(), RgbImage::default());
        let (mut as_technique, mut reasons) = (None, Vec::new());
        match Claim::new(plugin_ref, info.technique.as_deref()) {
            Ok(claim) => {
                let tried = claim.run_trials(Policy::default(), worker, limits)?;
                as_technique = Some(Trial::verdict_of(&tried.trials));
                (trials, expected) = (tried.trials, tried.expected);
            }
            Err(reason) if info.properties.is_empty() && info.technique.is_some() => {
                reasons.push(reason)
            }
            Err(_) if info.properties.is_empty() => {
                reasons.push("it claims no technique and no property".to_owned())
            }
            // Its properties decide, but a misspelt technique must not pass unseen.
            Err(reason) if info.technique.is_some() => {
                trials.push(trial("technique".to_owned(), Judgement::ungraded(reason)))
            }
            Err(_) => {}
        }
        let tests = test_properties(plugin_ref, worker, limits)?;
        let verdict = property::verdict_of(&tests, as_technique);
        // A technique's direct tests come last and name a cause best.
        let mut likeliest_first: Vec<_> = trials.iter().rev().cloned().collect();
        let tests = tests.into_iter().map(|test| trial(test.name, test.judgement));
        likeliest_first.extend(tests.clone());
        trials.extend(tests);
        if verdict == Verdict::Fail {
            reasons.clear();
        }
        let deciding = (likeliest_first.iter())
            .filter(|trial| verdict != Verdict::Pass && trial.judgement.verdict == verdict);
        reasons
            .extend(deciding.map(|trial| format!("{}: {}", trial.name, trial.judgement.message())));
        Ok(Self { verdict, reasons, trials, expected })
    }
}

fn trial(name: String, judgement: Judgement) -> Trial {
    Trial { name, shows: Vec::new(), judgement, render: None }
}

/// The tests of a plugin's properties, from the cache or from a worker.
pub fn test_properties(
    plugin_ref: &PluginRef,
    worker: &mut Worker,
    limits: Limits,
) -> Result<Vec<Tested>> {
    let job = TestProperties(plugin_ref.clone());
    let (cache, key) = (Cache::shared()?, Digest::of(&(host::digest()?, &job)));
    if let Some(tests) = cache.get(PROPERTIES, key) {
        return Ok(tests);
    }
    Ok(match failure::attempt_twice(worker, &job, limits)? {
        Ok(tests) => {
            cache.put(PROPERTIES, key, &tests)?;
            tests
        }
        Err(failure) => {
            let judgement = judge_failure(plugin_ref, failure);
            vec![Tested { name: "properties".to_owned(), is_claimed: true, judgement }]
        }
    })
}

#[derive(Serialize, Deserialize)]
pub struct TestProperties(PluginRef);

impl Job for TestProperties {
    type Output = JobResult<Vec<Tested>>;

    fn run(self) -> Self::Output {
        let plugins = self.0.load()?;
        Ok(property::test_all(PluginUnderTest::new(&plugins, &self.0.spec)))
    }
}
