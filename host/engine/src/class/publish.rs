//! From grades to the output folder and back, and joining a class's shards.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use aalab_grade::export::{self, CANVAS_FILE, Files, GRADES_FILE};
use aalab_grade::gradebook::{self, Canvas, Roster};
use aalab_results::{ClassShard, GRADES_FORMAT, Grades, Shard, Submission};
use aalab_store::OutputFolder;
use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use crate::shard::{self, Part};

/// Keeps the roster, so that a regrade brings the file for Canvas up to date.
const ROSTER_FILE: &str = "roster.json";
const MOST_NOTICES: usize = 10;

/// Opens the folder, and refuses at once if another's file is in the way.
pub fn open(folder: &Path) -> Result<OutputFolder> {
    let output = OutputFolder::open(folder, "grades")?;
    for name in [GRADES_FILE, "grades.csv", "junit.xml", "index.html"] {
        output.check(name)?;
    }
    Ok(output)
}

/// Adds up the decisions, and puts all the files in place. `pictures_of` gives a submission's, so
/// that only a few submissions' are in memory at once.
pub fn write(
    grades: &mut Grades,
    roster: Option<&Roster>,
    output: OutputFolder,
    pictures_of: impl Fn(&mut Submission) -> Result<Files> + Sync,
) -> Result<()> {
    gradebook::add_up(grades);
    let write =
        |files: &Files| files.iter().try_for_each(|(path, bytes)| output.write(path, bytes));
    let mut submissions = std::mem::take(&mut grades.submissions);
    let is_alone = submissions.len() == 1 && grades.shard.is_none();
    submissions.par_iter_mut().try_for_each(|submission| {
        let pictures = pictures_of(submission)?;
        write(&pictures)?;
        write(&export::submission_files(grades, submission, &pictures, is_alone))
    })?;
    grades.submissions = submissions;
    let canvas = roster.map(|roster| roster.canvas(grades));
    write(&export::class_files(grades, canvas.as_ref()))?;
    if let Some(roster) = roster {
        output.write(ROSTER_FILE, &serde_json::to_vec(roster)?)?;
    }
    output.commit()?;
    canvas.iter().for_each(|canvas| tell_of(canvas, grades));
    Ok(())
}

fn tell_of(canvas: &Canvas, grades: &Grades) {
    canvas.remark.iter().for_each(|remark| log::warn!("{remark}"));
    let rows = grades.submissions.iter().zip(&canvas.rows);
    let mut left_out =
        rows.filter_map(|(submission, row)| Some((&submission.name, row.as_ref().err()?)));
    for (name, reason) in left_out.by_ref().take(MOST_NOTICES) {
        log::warn!("{CANVAS_FILE} leaves out {name}: {reason}");
    }
    if let more @ 1.. = left_out.count() {
        log::warn!("{CANVAS_FILE} leaves out {more} more; the class's page says why");
    }
}

/// Whether a folder is the output of `aalab grade`.
pub fn holds_grades(folder: &Path) -> bool {
    folder.join(GRADES_FILE).is_file()
}

pub fn read(folder: &Path) -> Result<Grades> {
    let file = folder.join(GRADES_FILE);
    let grades: Grades = serde_json::from_str(&aalab_scene::read_text(&file)?)
        .with_context(|| format!("{} is not the grades of a class", file.display()))?;
    ensure!(grades.format <= GRADES_FORMAT, "{} is from a newer aalab", file.display());
    Ok(grades)
}

/// The class that a folder holds, if any.
pub fn earlier(folder: &Path) -> Result<Option<Grades>> {
    holds_grades(folder).then(|| read(folder)).transpose()
}

pub fn earlier_roster(folder: &Path) -> Option<Roster> {
    serde_json::from_slice(&std::fs::read(folder.join(ROSTER_FILE)).ok()?).ok()
}

fn picture_paths(submission: &Submission) -> impl Iterator<Item = &String> {
    let whole = submission.record.pictures.values().flat_map(|pictures| pictures.paths());
    submission.cases.iter().filter_map(|case| case.evidence.as_ref()).chain(whole)
}

/// The pictures of an earlier submission. One that was deleted is not worth a class's grades.
pub fn remaining_pictures(folder: &Path, submission: &Submission) -> Files {
    let read = |path: &String| Some((path.clone(), shard::read_named_file(folder, path).ok()?));
    picture_paths(submission).filter_map(read).collect()
}

/// Joins the shards in `folders` into one class in `out`. Decisions that `out` holds are kept.
pub fn merge(folders: &[PathBuf], out: &Path) -> Result<Grades> {
    let mut parts = folders.iter().map(|folder| read_part(folder)).collect::<Result<Vec<_>>>()?;
    let mismatch = "not parts of one class: their submissions, course, rubric, limits or builds of aalab differ";
    shard::sort_and_check(&mut parts, mismatch)?;
    let output = open(out)?;
    let mut homes = HashMap::new();
    for part in &parts {
        homes.extend(part.content.submissions.iter().map(|it| (it.name.clone(), part.folder)));
    }
    let mut parts = parts.into_iter().map(|part| part.content);
    let mut grades = parts.next().context("there is nothing to merge")?;
    grades.submissions.extend(parts.flat_map(|part| part.submissions));
    grades.submissions.sort_by(|a, b| a.name.cmp(&b.name));
    let earlier = earlier(out)?.filter(|earlier| earlier.rubric == grades.rubric);
    for before in earlier.into_iter().flat_map(|earlier| earlier.submissions) {
        let now = grades.submissions.iter_mut().find(|it| it.name == before.name);
        if let Some(now) = now.filter(|now| now.record.decisions.is_empty()) {
            now.record.decisions = before.record.decisions;
        }
    }
    let roster = folders.iter().map(PathBuf::as_path).chain([out]).find_map(earlier_roster);
    write(&mut grades, roster.as_ref(), output, |submission| {
        let read = |path: &String| {
            Ok((path.clone(), shard::read_named_file(homes[&submission.name], path)?))
        };
        picture_paths(submission).map(read).collect()
    })?;
    Ok(grades)
}

fn read_part(folder: &Path) -> Result<Part<'_, Grades>> {
    let mut content = read(folder)?;
    let split = |ClassShard { index, count, class }| (Shard { index, count }, class);
    let (shard, whole) = content.shard.take().map(split).unzip();
    Ok(Part { folder, shard, whole, content })
}
