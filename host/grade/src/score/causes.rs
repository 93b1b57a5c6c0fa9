//! The fewest causes that account for all of a submission's images.

use super::Outcome;
use crate::{Cause, Finding, Likeness, Technique};

/// Images that equal the staff's are copies if there are this many, with so many lit pixels in all.
/// Two right renderers round apart at one pixel in some tens of thousands.
const TOO_MANY_IDENTICAL: (usize, u64) = (3, 600_000);

/// One cause, and each case that has it, by its index.
pub struct Group {
    /// A sure finding of it, if there is one.
    pub lead: Finding,
    pub members: Vec<(usize, Finding)>,
}

/// The cause, and the technique where one cause can belong to several.
fn key(finding: &Finding) -> (Cause, Option<Technique>) {
    let cause = finding.causes[0];
    let is_shared = matches!(
        cause,
        Cause::WrongFilter | Cause::WrongSampler | Cause::MipLevel | Cause::Specular
    );
    (cause, finding.blames.first().copied().filter(|_| is_shared))
}

/// Where several faults would give one image, takes the one that accounts for most of the others too.
pub fn settle_rivals(outcomes: &mut [Outcome]) {
    let passed: Vec<_> = outcomes
        .iter()
        .filter(|outcome| outcome.judgement.findings.is_empty() && outcome.is_due())
        .collect();
    let cleared: Vec<Technique> = passed.iter().flat_map(|outcome| outcome.shows.clone()).collect();
    let findings = outcomes.iter().flat_map(|outcome| &outcome.judgement.findings);
    let options: Vec<Vec<_>> = findings
        .filter(|finding| finding.causes[0] != Cause::Blank && !finding.is_doubtful)
        .map(|finding| std::iter::once(finding).chain(&finding.rivals).map(key).collect())
        .collect();
    let support =
        |finding: &Finding| options.iter().filter(|keys| keys.contains(&key(finding))).count();
    // A technique that another image has right is the less likely to be at fault.
    let rank = |finding: &Finding| {
        (support(finding), !finding.blames.iter().any(|blamed| cleared.contains(blamed)))
    };
    let mut blanks = Vec::new();
    for finding in outcomes.iter_mut().flat_map(|outcome| &mut outcome.judgement.findings) {
        if finding.causes[0] == Cause::Blank {
            blanks.push(finding);
            continue;
        }
        let mut all = std::mem::take(&mut finding.rivals);
        all.insert(0, finding.clone());
        // The sort is stable, so the best fit leads among equals.
        all.sort_by_key(|option| std::cmp::Reverse(rank(option)));
        let is_tied =
            |other: &Finding| rank(other) == rank(&all[0]) && other.blames != all[0].blames;
        let is_doubtful = finding.is_doubtful
            || all[0].is_doubtful
            || support(&all[0]) == 1 && all[1..].iter().any(is_tied);
        *finding = Finding { is_doubtful, ..all[0].clone() };
        finding.causes.extend(all[1..].iter().map(|other| other.causes[0]));
    }
    // Many faults leave an image blank, so only one that another image proves is named.
    for blank in blanks {
        let rivals = std::mem::take(&mut blank.rivals).into_iter();
        if let Some(mut proven) = rivals.filter(|rival| support(rival) > 0).max_by_key(support) {
            proven.message += ", which leaves this image blank";
            *blank = proven.also(Cause::Blank);
        }
    }
}

/// The groups in the order in which they are charged: proven faults, cases that show nothing,
/// doubts, and copies.
pub fn group(outcomes: &[Outcome]) -> Vec<Group> {
    let mut members: Vec<_> = (outcomes.iter().enumerate())
        .flat_map(|(index, outcome)| {
            outcome.judgement.findings.iter().map(move |finding| (index, finding.clone()))
        })
        .collect();
    members.sort_by_key(|(_, finding)| {
        (
            finding.is_doubtful,
            finding.causes[0].hides_the_work(),
            finding.causes.contains(&Cause::Blank),
        )
    });
    let mut groups: Vec<Group> = Vec::new();
    for (index, mut finding) in members {
        if finding.causes[0] == Cause::Unknown && finding.blames.is_empty() {
            finding.blames = outcomes[index].shows.clone();
        }
        // A fault that is proven elsewhere is the likeliest reason for a doubt here. A wrong view is
        // found by itself wherever it shows, so it is no such reason.
        let may_explain = |lead: &Finding| {
            let is_shared = |blamed: &Technique| {
                *blamed != Technique::Camera && finding.blames.contains(blamed)
            };
            finding.is_doubtful && !lead.is_doubtful && lead.blames.iter().any(is_shared)
        };
        match groups
            .iter_mut()
            .find(|group| key(&group.lead) == key(&finding) || may_explain(&group.lead))
        {
            Some(group) => group.members.push((index, finding)),
            None => groups.push(Group { lead: finding.clone(), members: vec![(index, finding)] }),
        }
    }
    groups.extend(copies(outcomes));
    groups
}

/// The cases whose images are the staff's, if copying is the only explanation.
fn copies(outcomes: &[Outcome]) -> Option<Group> {
    let likenesses = || outcomes.iter().map(|outcome| &outcome.judgement.likeness);
    let lit: Vec<u64> = likenesses()
        .filter_map(|likeness| {
            if let Likeness::Identical(lit) = likeness { Some(u64::from(*lit)) } else { None }
        })
        .collect();
    let sign = likenesses().find_map(|likeness| {
        if let Likeness::Copied(reason) = likeness { Some(reason.clone()) } else { None }
    });
    let is_too_exact =
        lit.len() >= TOO_MANY_IDENTICAL.0 && lit.iter().sum::<u64>() >= TOO_MANY_IDENTICAL.1;
    let reason = sign.or_else(|| {
        is_too_exact.then(|| format!("{} images equal the staff's in every pixel", lit.len()))
    })?;
    let lead = Finding::new(Cause::Copied, format!("may be copied: {reason}")).doubtful();
    let members = likenesses().enumerate().filter(|(_, likeness)| **likeness != Likeness::Own);
    Some(Group { members: members.map(|(index, _)| (index, lead.clone())).collect(), lead })
}
