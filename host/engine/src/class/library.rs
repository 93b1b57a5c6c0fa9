//! A submitted plugin library.

use std::path::Path;

use aalab_grade::{Case, Cause, Finding, Judgement, Outcome, Policy, Technique};
use aalab_results::Verdict;
use aalab_worker::{Limits, Pool, Worker};
use anyhow::Result;
use image::RgbImage;

use super::case::CaseMatcher;
use crate::catalogue::{Catalogue, describe_in};
use crate::claim::Claim;

#[derive(Default)]
pub struct SubmittedLibrary {
    /// Its plugins that survived their trials, and so go on to the course's cases.
    pub claims: Vec<Claim>,
    pub outcomes: Vec<Outcome>,
}

impl SubmittedLibrary {
    /// Loads the library in a new worker, and tries each of its plugins on the project's own scenes.
    pub fn run_trials(
        path: &Path,
        catalogue: &Catalogue,
        policy: Policy,
        worker: &mut Worker,
        pool: &Pool,
    ) -> Result<Self> {
        let library = match describe_in(worker, path, pool)? {
            Ok(library) if !library.info.plugins.is_empty() => library,
            Ok(_) => return Ok(Self::unloaded("holds no plugin", String::new())),
            Err(broken) => return Ok(Self::unloaded(&broken.reason, broken.log)),
        };
        let catalogue = catalogue.overridden_by(library.clone());
        let mut tried = Self::default();
        for info in &library.info.plugins {
            let named =
                |judgement| Outcome { name: info.id.clone(), judgement, ..Outcome::default() };
            let claim = match catalogue.resolve(info.kind(), &info.id) {
                Ok(plugin_ref) => {
                    Claim::new(&plugin_ref, info.technique.as_deref()).map_err(Judgement::ungraded)
                }
                Err(error) => {
                    Err(Judgement::fail(Finding::new(Cause::Invalid, format!("{error:#}"))))
                }
            };
            match claim {
                Ok(claim) => tried.add(claim, policy, worker, pool)?,
                Err(judgement) => tried.outcomes.push(named(judgement)),
            }
        }
        Ok(tried)
    }

    fn unloaded(reason: &str, log: String) -> Self {
        Self::absent(
            Judgement::fail(Finding::new(Cause::Invalid, format!("the file {reason}"))),
            log,
        )
    }

    pub fn absent(judgement: Judgement, log: String) -> Self {
        let outcome = Outcome {
            name: "library".to_owned(),
            shows: Technique::all().collect(),
            judgement,
            log,
            ..Outcome::default()
        };
        Self { claims: Vec::new(), outcomes: vec![outcome] }
    }

    fn add(
        &mut self,
        claim: Claim,
        policy: Policy,
        worker: &mut Worker,
        pool: &Pool,
    ) -> Result<()> {
        let tried = claim.run_trials(policy, worker, pool.limits(0))?;
        for trial in tried.trials {
            let mut name = trial.name;
            if self.outcomes.iter().any(|outcome| outcome.name == name) {
                name = format!("{name}_{}", claim.plugin_ref.spec.id);
            }
            self.outcomes.push(Outcome {
                name,
                shows: trial.shows,
                is_trial: true,
                judgement: trial.judgement,
                log: tried.failure_log.clone().unwrap_or_default(),
                ..Outcome::default()
            });
        }
        self.claims.extend(tried.failure_log.is_none().then_some(claim));
        Ok(())
    }
}

/// One of the course's cases, as a test of plugins.
pub struct PluginCase<'a> {
    pub scene: &'a Path,
    pub case: &'a Case,
    pub case_matcher: &'a CaseMatcher,
    pub limits: Limits,
}

impl PluginCase<'_> {
    /// Tries each plugin that the case asks for, with the model as its partner. A failure stands.
    /// Returns the image that the verdict is about.
    pub fn judge(
        &self,
        claims: &[Claim],
        worker: &mut Worker,
        outcome: &mut Outcome,
    ) -> Result<Option<RgbImage>> {
        let mut judged = None;
        for claim in claims.iter().filter(|one| self.case.tests_claim(&one.technique)) {
            let shows = self.case.shows_of(claim.plugin_ref.kind);
            ((outcome.judgement, outcome.log), judged) =
                match claim.render(self.scene.to_owned(), self.case, worker, self.limits)? {
                    Ok(image) => {
                        ((self.case_matcher.judge(&image), worker.log().to_owned()), Some(image))
                    }
                    Err(failed) => (failed, None),
                };
            if outcome.judgement.verdict == Verdict::Fail {
                outcome.shows = shows;
                break;
            }
            outcome.shows.extend(shows);
        }
        Ok(judged)
    }
}
