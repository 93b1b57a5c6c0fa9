//! The decisions file: `submission,criterion,points,comment`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use aalab_results::{Decision, Grades, Points, Submission};
use aalab_scene::nearest_name;

use super::sheet::{Row, Sheet, fold, number};
use super::{COMMENT, EXTRA_CREDIT, SLIP, to_hundredths};

/// The decisions for each submission that the files name. An empty one withdraws an earlier one.
pub struct Decisions(BTreeMap<String, Vec<Decision>>);

impl Decisions {
    /// `names` are those of the class's submissions, and `criteria` all of the rubric's.
    pub fn load(paths: &[PathBuf], names: &[&str], criteria: &[Points]) -> Result<Self, String> {
        let mut decisions = Self(BTreeMap::new());
        paths.iter().try_for_each(|path| decisions.add_file(path, names, criteria))?;
        Ok(decisions)
    }

    fn add_file(&mut self, path: &Path, names: &[&str], criteria: &[Points]) -> Result<(), String> {
        let is_header = |cells: &[String]| {
            ["submission", "criterion", "points"]
                .iter()
                .all(|name| cells.iter().any(|cell| cell == name))
        };
        let sheet = Sheet::read(path, is_header)?.ok_or_else(|| {
            format!(
                "{} has no row of headings: submission,criterion,points,comment",
                path.display()
            )
        })?;
        for row in &sheet.rows {
            let added =
                read_row(&sheet, row, names, criteria).and_then(|(name, it)| self.add(name, it));
            added.map_err(|cause| sheet.error(row.line, cause))?;
        }
        Ok(())
    }

    fn add(&mut self, name: &str, decision: Decision) -> Result<(), String> {
        let own = self.0.entry(name.to_owned()).or_default();
        match own.iter_mut().find(|earlier| earlier.criterion == decision.criterion) {
            None => own.push(decision),
            Some(earlier) if *earlier == decision => {}
            Some(earlier) if earlier.points.is_some() && decision.points.is_some() => {
                return Err(format!(
                    "an earlier row gives {name} points for {} too; keep one",
                    decision.criterion
                ));
            }
            Some(earlier) => {
                earlier.points = earlier.points.or(decision.points);
                earlier.comment =
                    format!("{}\n{}", earlier.comment, decision.comment).trim().to_owned();
            }
        }
        Ok(())
    }

    /// Each row takes the place of any earlier decision on its criterion. The others stay.
    pub fn record_in(mut self, grades: &mut Grades) {
        for Submission { name, record, .. } in &mut grades.submissions {
            let Some(new) = self.0.remove(name) else { continue };
            record.decisions.retain(|old| new.iter().all(|it| it.criterion != old.criterion));
            for Decision { criterion, .. } in &record.decisions {
                log::warn!(
                    "{name} keeps an earlier decision on {criterion}; an empty row for it withdraws it"
                );
            }
            let says_something = |it: &Decision| it.points.is_some() || !it.comment.is_empty();
            record.decisions.extend(new.into_iter().filter(says_something));
        }
    }
}

fn read_row<'a>(
    sheet: &Sheet,
    row: &Row,
    names: &[&'a str],
    criteria: &[Points],
) -> Result<(&'a str, Decision), String> {
    let [submission, criterion, points] = ["submission", "criterion", "points"]
        .map(|heading| sheet.column(heading).expect("the header has it"));
    let name = find("submission", &row.cells[submission], names)?;
    let mut cells = row.cells.clone();
    while cells.len() > sheet.headings.len() && cells.last().is_some_and(String::is_empty) {
        cells.pop();
    }
    // A name with a comma in it, typed without quotes, falls into two cells.
    let pair = cells.get(criterion..criterion + 2).map(|pair| pair.join(", "));
    if let Some(pair) = pair.filter(|pair| criteria.iter().any(|it| fold(&it.name) == fold(pair))) {
        cells.splice(criterion..criterion + 2, [pair]);
        cells.resize(cells.len().max(sheet.headings.len()), String::new());
    }
    let comment_at = sheet.column("comment").or(sheet.column("comments"));
    let mut comment = comment_at.map(|column| cells[column].clone()).unwrap_or_default();
    if cells.len() > sheet.headings.len() {
        if comment_at != Some(sheet.headings.len() - 1) || number(&comment).is_some() {
            return Err(
                "this row has more cells than headings; put quotes around one that has a comma"
                    .into(),
            );
        }
        comment = cells[sheet.headings.len() - 1..].join(&format!("{} ", sheet.separator));
    }
    let points = match cells[points].as_str() {
        "" => None,
        text => Some(
            number(text)
                .ok_or(format!("expected a number of points, as in 7.5, found \"{text}\""))?,
        ),
    };
    let (criterion, points) = check(&cells[criterion], points.map(to_hundredths), criteria)?;
    Ok((name, Decision { criterion, points, comment }))
}

/// The criterion as the rubric spells it, with points that it can have.
fn check(
    typed: &str,
    points: Option<f64>,
    criteria: &[Points],
) -> Result<(String, Option<f64>), String> {
    if let Some(cause) = typed.to_lowercase().strip_prefix(&SLIP.trim().to_lowercase()) {
        // A cost of 3 is often typed as -3.
        return Ok((format!("{SLIP}{}", cause.trim()), points.map(f64::abs)));
    }
    let mut known: Vec<_> = criteria.iter().map(|criterion| criterion.name.as_str()).collect();
    known.extend(
        [EXTRA_CREDIT, COMMENT]
            .into_iter()
            .filter(|name| criteria.iter().all(|it| fold(&it.name) != fold(name))),
    );
    let name = if typed.is_empty() { COMMENT } else { find("criterion", typed, &known)? };
    match (criteria.iter().find(|criterion| criterion.name == name), points) {
        (Some(most), Some(points)) if !(0.0..=most.points).contains(&points) => Err(format!(
            "{name} takes 0 to {} points, not {points}; use \"{EXTRA_CREDIT}\" for more or less",
            most.points
        )),
        (None, Some(_)) if name == COMMENT => Err("these points have no criterion".to_owned()),
        _ => Ok((name.to_owned(), points)),
    }
}

/// Letter case and spaces matter only where they tell two names apart.
fn find<'a>(kind: &str, typed: &str, known: &[&'a str]) -> Result<&'a str, String> {
    let alike: Vec<_> = known.iter().filter(|name| fold(name) == fold(typed)).collect();
    match (known.iter().find(|name| **name == typed), &alike[..]) {
        (Some(name), _) | (None, &[name]) => Ok(name),
        _ => {
            let hint = nearest_name(typed, known.iter().copied())
                .map_or_else(String::new, |nearest| format!("; the nearest is \"{nearest}\""));
            Err(format!("there is no {kind} \"{typed}\"{hint}"))
        }
    }
}
