//! What each cause takes from each criterion.

use aalab_results::{Charge, CriterionScore, Fault, Points, Verdict};

use super::causes::Group;
use super::{Outcome, to_hundredths, total};
use crate::{Cause, Finding, Rubric, Technique};

/// The points of one technique of a criterion, or of a criterion that names its cases.
struct Account {
    criterion: usize,
    technique: Option<Technique>,
    points: f64,
    /// The outcomes that are its evidence.
    cases: Vec<usize>,
    lost: f64,
    held: f64,
    reasons: Vec<String>,
}

impl Account {
    /// What these cases are worth to it.
    fn share(&self, cases: &[usize]) -> f64 {
        let own = self.cases.iter().filter(|case| cases.contains(case)).count();
        self.points * own as f64 / self.cases.len() as f64
    }
}

pub struct Ledger<'a> {
    rubric: &'a Rubric,
    outcomes: &'a [Outcome],
    counts: &'a [bool],
    accounts: Vec<Account>,
    pub deductions: Vec<Points>,
    /// The outcomes on which points wait.
    pub waiting: Vec<usize>,
}

impl<'a> Ledger<'a> {
    /// `counts` says of each outcome whether it bears on the points.
    pub fn new(rubric: &'a Rubric, outcomes: &'a [Outcome], counts: &'a [bool]) -> Self {
        let mut accounts = Vec::new();
        for (index, criterion) in rubric.criteria.iter().enumerate() {
            let account = |technique: Option<Technique>| {
                let is_evidence = |outcome: &Outcome| match technique {
                    Some(technique) => outcome.shows.contains(&technique),
                    None => {
                        criterion.names(&outcome.name)
                            && (outcome.is_due() || !outcome.shows.is_empty())
                    }
                };
                let cases = (0..outcomes.len())
                    .filter(|case| counts[*case] && is_evidence(&outcomes[*case]))
                    .collect();
                Account {
                    criterion: index,
                    technique,
                    points: 0.0,
                    cases,
                    lost: 0.0,
                    held: 0.0,
                    reasons: Vec::new(),
                }
            };
            let techniques = criterion.techniques.iter().copied().map(Some);
            let mut own: Vec<_> = techniques
                .chain(criterion.techniques.is_empty().then_some(None))
                .map(account)
                .collect();
            own.retain(|account| !account.cases.is_empty());
            let points = criterion.points.points / own.len() as f64;
            accounts.extend(own.into_iter().map(|account| Account { points, ..account }));
        }
        let mut ledger = Self {
            rubric,
            outcomes,
            counts,
            accounts,
            deductions: Vec::new(),
            waiting: Vec::new(),
        };
        ledger.charge_absent_evidence();
        ledger
    }

    /// A case that counts and has no verdict earns nothing, so that `out_of` is the same for all.
    fn charge_absent_evidence(&mut self) {
        for account in &mut self.accounts {
            let is_absent = |case: &usize| !self.outcomes[*case].is_due();
            if account.cases.iter().all(is_absent) {
                account.lost = account.points;
                account.reasons.push("no case that shows this was handed in".to_owned());
            } else {
                account.cases.retain(|case| !is_absent(case));
            }
        }
    }

    pub fn charge(&mut self, group: &Group) -> Fault {
        let Group { lead, members } = group;
        let mut cases: Vec<String> = Vec::new();
        for name in members.iter().map(|(case, _)| &self.outcomes[*case].name) {
            cases.extend((!cases.contains(name)).then(|| name.clone()));
        }
        let mut fault = Fault {
            cause: lead.causes[0].name(),
            message: lead.words(),
            cases,
            charges: Vec::new(),
        };
        let counted = members.iter().filter(|(case, _)| self.counts[*case]);
        let (doubtful, sure): (Vec<_>, Vec<_>) =
            counted.partition(|(_, finding)| finding.is_doubtful);
        match lead.causes[0] {
            Cause::Copied => self.charge_cases(&mut fault, &doubtful, true),
            Cause::NotRun => self.charge_cases(&mut fault, &sure, true),
            cause if cause.hides_the_work() => self.charge_cases(&mut fault, &sure, false),
            _ => {
                self.charge_findings(&mut fault, &sure, false);
                // More cases of a fault that is proven raise no new question.
                let is_new = |member: &&(usize, Finding)| {
                    sure.is_empty() || member.1.causes[0] == Cause::Unknown
                };
                let doubtful: Vec<_> = doubtful.into_iter().filter(is_new).collect();
                self.charge_findings(&mut fault, &doubtful, true);
            }
        }
        fault
    }

    /// Takes from every account what these cases are worth to it.
    fn charge_cases(&mut self, fault: &mut Fault, members: &[&(usize, Finding)], is_held: bool) {
        for index in 0..self.accounts.len() {
            let account = &self.accounts[index];
            // A blank image says nothing against the shading that others show, unless it was there for that.
            let is_spared = |&(case, ref finding): &(usize, Finding)| {
                let shading = account.technique.filter(|technique| !technique.is_antialiasing());
                finding.causes[0] == Cause::Blank
                    && shading.is_some_and(|technique| {
                        self.is_cleared(account, technique) && !self.is_subject(account, case)
                    })
            };
            let cases: Vec<_> =
                members.iter().filter(|member| !is_spared(member)).map(|member| member.0).collect();
            self.take(fault, index, account.share(&cases), &cases, is_held);
        }
    }

    /// Whether no graded technique of the case has fewer cases to show it.
    fn is_subject(&self, account: &Account, case: usize) -> bool {
        let others = self.accounts.iter().filter(|other| other.cases.contains(&case));
        // Of two that tie, a shape is the likelier to be missing from a blank image.
        let is_shape = |one: &Account| {
            matches!(
                one.technique,
                Some(
                    Technique::Cube
                        | Technique::Sphere
                        | Technique::Cylinder
                        | Technique::Cone
                        | Technique::Mesh
                )
            )
        };
        let rank = |one: &Account| (one.cases.len(), !is_shape(one));
        others.map(rank).all(|other| other >= rank(account))
    }

    /// Whether some case shows the technique to be right.
    fn is_cleared(&self, account: &Account, technique: Technique) -> bool {
        let clears = |finding: &Finding| {
            let is_vague = finding.causes[0] == Cause::Unknown && finding.blames.is_empty();
            !finding.causes.iter().any(|cause| cause.hides_the_work())
                && !is_vague
                && !finding.blames.contains(&technique)
        };
        account.cases.iter().any(|case| self.outcomes[*case].judgement.findings.iter().all(clears))
    }

    fn charge_findings(&mut self, fault: &mut Fault, members: &[&(usize, Finding)], is_held: bool) {
        let is_explained = is_held
            && fault.cause != Cause::Unknown.name()
            && members.iter().any(|member| member.1.causes[0] == Cause::Unknown);
        let mut has_account = false;
        for index in 0..self.accounts.len() {
            let account = &self.accounts[index];
            let Some(technique) = account.technique else { continue };
            let blaming: Vec<_> = members
                .iter()
                .copied()
                .filter(|member| member.1.blames.contains(&technique))
                .collect();
            let cases: Vec<_> = blaming.iter().map(|member| member.0).collect();
            has_account |= blaming.iter().any(|member| member.1.causes[0] != Cause::Unknown)
                || account.share(&cases) > 0.0;
            let is_settled = if account.lost > 0.0 {
                !technique.is_antialiasing()
            } else {
                self.is_cleared(account, technique)
            };
            if cases.is_empty() || is_explained && is_settled {
                continue;
            }
            self.take(fault, index, self.cost(account, technique, &blaming), &cases, is_held);
        }
        if has_account || is_explained || members.is_empty() {
            return;
        }
        // A fault of one criterion's cases alone belongs to that criterion.
        let cases: Vec<_> = members.iter().map(|member| member.0).collect();
        let is_named =
            |account: &Account| account.technique.is_none() && account.share(&cases) > 0.0;
        let holds_all = |account: &Account| cases.iter().all(|case| account.cases.contains(case));
        let is_unknown = fault.cause == Cause::Unknown.name();
        let owners: Vec<_> = (0..self.accounts.len())
            .filter(|index| {
                is_named(&self.accounts[*index])
                    && (is_unknown || holds_all(&self.accounts[*index]))
            })
            .collect();
        for &index in owners.iter().take(if is_unknown { usize::MAX } else { 1 }) {
            self.take(fault, index, self.accounts[index].share(&cases), &cases, is_held);
        }
        // A rubric that leaves out a sampler or a filter does not ask for it.
        let is_asked = |member: &&(usize, Finding)| {
            member.1.blames.is_empty()
                || !member.1.blames.iter().all(|blamed| blamed.is_antialiasing())
        };
        if owners.is_empty() && members.iter().any(is_asked) {
            self.slip(fault, &cases, is_held);
        }
    }

    /// What a fault that `blaming` show costs its technique.
    fn cost(&self, account: &Account, technique: Technique, blaming: &[&(usize, Finding)]) -> f64 {
        let share = account.share(&blaming.iter().map(|member| member.0).collect::<Vec<_>>());
        let all = |holds: &dyn Fn(&Outcome, &Finding) -> bool| {
            blaming.iter().all(|(case, finding)| holds(&self.outcomes[*case], finding))
        };
        if all(&|_, finding| finding.causes[0] == Cause::Unknown) {
            return share;
        }
        if !technique.is_antialiasing() {
            let kept = if all(&|_, finding| !finding.is_absence) {
                self.rubric.partial_credit
            } else {
                0.0
            };
            let techniques = blaming.iter().map(|member| member.1.blames.len()).max().unwrap_or(1);
            return (share * (1.0 - kept)).max(self.rubric.slip_points / techniques as f64);
        }
        // A renderer works out the mip level for each kind of shape apart, and may have some right.
        // An image with no mipmapping says nothing against the levels that other images show.
        let may_be_partly_right = all(&|outcome, finding| {
            !outcome.is_trial
                && (technique == Technique::MipLevel
                    || finding.causes.contains(&Cause::NoMipmapping))
        });
        // Nor does an image whose noise can hide the fault.
        let is_noisy = |case: &usize| {
            [Technique::Random, Technique::Stratified]
                .iter()
                .any(|sampler| self.outcomes[*case].shows.contains(sampler))
        };
        let is_clear =
            |case: &usize| !is_noisy(case) && blaming.iter().all(|member| member.0 != *case);
        if may_be_partly_right && account.cases.iter().any(is_clear) {
            share
        } else {
            account.points
        }
    }

    fn take(
        &mut self,
        fault: &mut Fault,
        account: usize,
        points: f64,
        cases: &[usize],
        is_held: bool,
    ) {
        let account = &mut self.accounts[account];
        let points = points.min(account.points - account.lost - account.held);
        if points < 1e-9 {
            return;
        }
        let own = account.cases.iter().filter(|case| cases.contains(case));
        let all = aalab_report::text::count(account.cases.len(), "case");
        let waits = if is_held { "waits for review: " } else { "" };
        // The fault's own words may be about a case of another criterion.
        let findings = own.clone().flat_map(|case| &self.outcomes[*case].judgement.findings);
        let mut alike = findings.filter(|finding| finding.causes[0].name() == fault.cause);
        let words = alike.next().map_or_else(|| fault.message.clone(), Finding::words);
        account.reasons.push(match own.clone().count() {
            0 => format!("{waits}{words}"),
            count => format!("{waits}in {count} of {all}, {words}"),
        });
        if is_held {
            self.waiting.extend(own);
        }
        *if is_held { &mut account.held } else { &mut account.lost } += points;
        let criterion = Some(self.rubric.criteria[account.criterion].points.name.clone());
        let known = fault.charges.iter().position(|charge| charge.criterion == criterion);
        let charge = match known {
            Some(known) => &mut fault.charges[known],
            None => fault.charges.push_mut(Charge { criterion, ..Charge::default() }),
        };
        let taken = if is_held { &mut charge.to_review } else { &mut charge.points };
        *taken = to_hundredths(*taken + points);
    }

    fn slip(&mut self, fault: &mut Fault, cases: &[usize], is_held: bool) {
        let points = self.rubric.slip_points;
        if points == 0.0 || self.deductions.iter().any(|deduction| deduction.name == fault.cause) {
            return;
        }
        self.deductions.push(Points { name: fault.cause.clone(), points });
        let (points, to_review) = if is_held { (0.0, points) } else { (points, 0.0) };
        fault.charges.push(Charge { criterion: None, points, to_review });
        self.waiting.extend(cases.iter().filter(|_| is_held));
    }

    pub fn out_of(&self) -> f64 {
        total(self.accounts.iter().map(|account| account.points))
    }

    pub fn criteria(&self) -> Vec<CriterionScore> {
        let score = |(index, criterion): (usize, &crate::rubric::Criterion)| {
            let own = || self.accounts.iter().filter(move |account| account.criterion == index);
            let (lost, held) = (
                total(own().map(|account| account.lost)),
                total(own().map(|account| account.held)),
            );
            let mut cases: Vec<_> = own().flat_map(|account| account.cases.clone()).collect();
            cases.sort_unstable();
            cases.dedup();
            let mut reasons: Vec<_> = own().flat_map(|account| account.reasons.clone()).collect();
            reasons.dedup();
            let is_faulted = |case: &usize| {
                self.waiting.contains(case)
                    && self.outcomes[*case].judgement.verdict == Verdict::Fail
            };
            let (verdict, detail) = match () {
                () if cases.is_empty() => (Verdict::Ungraded, "no case shows this".to_owned()),
                () if lost > 0.0 || held > 0.0 && cases.iter().any(is_faulted) => {
                    (Verdict::Fail, reasons.join("; "))
                }
                () => (Verdict::Pass, reasons.join("; ")),
            };
            let Points { name, points } = criterion.points.clone();
            let earned =
                if cases.is_empty() { 0.0 } else { to_hundredths(points - lost - held).max(0.0) };
            let cases = cases.into_iter().map(|case| self.outcomes[case].name.clone()).collect();
            CriterionScore { name, points, earned, to_review: held, verdict, detail, cases }
        };
        self.rubric.criteria.iter().enumerate().map(score).collect()
    }
}
