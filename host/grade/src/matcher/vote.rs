//! Decides between a right candidate and a mistake that an image both comes near, by asking only
//! the probes at which the two differ.

use super::FEWEST_TELLING;
use super::candidate::Candidate;
use super::ranges::{Ranges, count_misses};

/// The least difference, in levels, that rounding cannot make up.
const FAINT: f32 = 3.0;

/// Whether, at the probes where a mistake shows, `observed` mostly sides with the mistake.
pub fn is_rather(observed: &Ranges, mistake: &Candidate, right: &Candidate) -> bool {
    // Many stratified samples leave too little noise to test, but the wrong sampler's can be.
    if let (true, None, Some(noise)) = (right.is_random, &right.noise, &mistake.noise) {
        return noise.is_unmistakable() && noise.distance(observed) <= 1.0;
    }
    // The probes at which the two differ, and those of them at which `observed` is the mistake.
    let vote = |mistake: &Ranges, right: &Ranges| {
        let apart = mistake.gaps(right);
        let votes = apart.iter().zip(observed.gaps(mistake));
        let siding = votes.map(|(apart, gap)| u32::from(*apart > 0 && gap == 0)).sum::<u32>();
        (count_misses(&apart), siding as usize)
    };
    let (telling, siding) = vote(&mistake.ranges, &right.ranges);
    if siding >= FEWEST_TELLING && 2 * siding > telling {
        return true;
    }
    let Some((mistake, right)) = mistake.exact.as_ref().zip(right.exact.as_ref()) else {
        return false;
    };
    // A right image whose rays are a little off ours can side with the mistake at up to half of
    // the probes, so this takes two thirds, and five standard errors more than half.
    let (telling, siding) = vote(mistake, right);
    3 * siding > 2 * telling && (2 * siding - telling).pow(2) > 25 * telling
}

/// The same for differences within the tolerance, as in a dim scene. The image must match the
/// mistake to a level both where that is the darker and where it is the brighter, so that no
/// overall offset can decide. Mirrors may differ from ours for other reasons, so the probes that
/// see none also vote alone.
pub fn is_faintly_rather(
    observed: &Ranges,
    mistake: &Candidate,
    right: &Candidate,
    is_mirrored: &[bool],
) -> bool {
    let Some((mistake, right)) = mistake.exact.as_ref().zip(right.exact.as_ref()) else {
        return false;
    };
    // With and without mirrors, for each sign: the values that differ, those like the mistake,
    // and those like the right one.
    let mut counts = [[[0_usize; 3]; 2]; 2];
    for (probe, is_mirrored) in is_mirrored.iter().enumerate().take(mistake.len()) {
        let values =
            |channel| [observed, mistake, right].map(|ranges| ranges.middle(probe, channel));
        let [found, mistaken, expected] = [0, 1, 2]
            .map(values)
            .into_iter()
            .max_by(|a, b| (a[1] - a[2]).abs().total_cmp(&(b[1] - b[2]).abs()))
            .unwrap_or_default();
        if (mistaken - expected).abs() < FAINT {
            continue;
        }
        for poll in &mut counts[..if *is_mirrored { 1 } else { 2 }] {
            let [telling, siding, against] = &mut poll[usize::from(mistaken > expected)];
            *telling += 1;
            *siding += usize::from((found - mistaken).abs() <= 1.0);
            *against += usize::from((found - expected).abs() <= 1.0);
        }
    }
    let is_won = |&[telling, siding, against]: &[usize; 3]| {
        siding >= 2 * FEWEST_TELLING && 2 * siding > telling && siding > 3 * against
    };
    counts.iter().any(|poll| poll.iter().all(is_won))
}
