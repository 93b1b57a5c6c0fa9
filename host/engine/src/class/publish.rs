//! From grades to the output folder, and joining a class's shards.

use std::path::{Path, PathBuf};

use aalab_grade::export::{self, GRADES_FILE};
use aalab_results::Shard;
use aalab_results::{ClassShard, GRADES_FORMAT, Grades};
use aalab_store::OutputFolder;
use anyhow::{Context, Result, ensure};

use crate::shard;
use crate::shard::Part;

/// Opens the folder, and refuses at once if another's file is in the way.
pub fn open(folder: &Path) -> Result<OutputFolder> {
    let output = OutputFolder::open(folder, "grades")?;
    for name in [GRADES_FILE, "grades.csv", "junit.xml", "index.html"] {
        output.check(name)?;
    }
    Ok(output)
}

/// Adds the tables and pages to the pictures that `output` has, and puts them all in place.
pub fn write(grades: &Grades, output: OutputFolder) -> Result<()> {
    for (path, bytes) in export::files(grades) {
        output.write(&path, &bytes)?;
    }
    output.commit()
}

/// Whether a folder is the output of `aalab grade`.
pub fn holds_grades(folder: &Path) -> bool {
    folder.join(GRADES_FILE).is_file()
}

/// Joins the shards in `folders` into one class in `out`.
pub fn merge(folders: &[PathBuf], out: &Path) -> Result<Grades> {
    let mut parts = folders.iter().map(|folder| read(folder)).collect::<Result<Vec<_>>>()?;
    let mismatch = "not parts of one class: their submissions, course, rubric, limits or builds of aalab differ";
    shard::sort_and_check(&mut parts, mismatch)?;
    let output = open(out)?;
    for part in &parts {
        let cases = part.content.submissions.iter().flat_map(|submission| &submission.cases);
        for name in cases.filter_map(|case| case.evidence.as_ref()) {
            output.write(name, &shard::read_named_file(part.folder, name)?)?;
        }
    }
    let mut parts = parts.into_iter().map(|part| part.content);
    let mut grades = parts.next().context("there is nothing to merge")?;
    grades.submissions.extend(parts.flat_map(|part| part.submissions));
    grades.submissions.sort_by(|a, b| a.name.cmp(&b.name));
    write(&grades, output)?;
    Ok(grades)
}

fn read(folder: &Path) -> Result<Part<'_, Grades>> {
    let file = folder.join(GRADES_FILE);
    let text = aalab_scene::read_text(&file)?;
    let mut content: Grades = serde_json::from_str(&text)
        .with_context(|| format!("{} is not the grades of a class", file.display()))?;
    ensure!(content.format <= GRADES_FORMAT, "{} is from a newer aalab", file.display());
    let split = |ClassShard { index, count, class }| (Shard { index, count }, class);
    let (shard, whole) = content.shard.take().map(split).unzip();
    Ok(Part { folder, shard, whole, content })
}
