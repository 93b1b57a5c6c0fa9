//! The file for Canvas's gradebook import, as `GradebookImporter` in canvas-lms reads it.
//!
//! The importer takes an empty cell for a grade to be cleared, so a student whose score is not
//! final gets no row.

use std::collections::BTreeMap;

use aalab_report::text::spreadsheet_text;
use aalab_results::{Grades, Submission};

use super::roster::{Assignment, Roster, title};
use super::sheet::fold;

pub struct Canvas {
    pub csv: Vec<u8>,
    /// What the user should know of the column.
    pub remark: Option<String>,
    /// For each submission, the students whose rows it fills, or why it fills none.
    pub rows: Vec<Result<String, String>>,
}

impl Roster {
    /// Refuses an `assignment` that the export does not have.
    pub fn check(&self) -> Result<(), String> {
        match &self.assignment {
            Some(name) if self.named(name).len() != 1 => {
                let headings: Vec<_> = self.assignments.iter().map(|it| &*it.heading).collect();
                Err(format!("--assignment must name one of the roster's: {}", headings.join("; ")))
            }
            _ => Ok(()),
        }
    }

    fn named(&self, name: &str) -> Vec<&Assignment> {
        let is_named =
            |it: &&Assignment| [&it.heading, title(&it.heading)].map(fold).contains(&fold(name));
        self.assignments.iter().filter(is_named).collect()
    }

    /// Without the user's word, a longer title counts only if its points are the rubric's.
    fn assignment_for(&self, rubric: &str, worths: [f64; 2]) -> Option<&Assignment> {
        let mut found = self.named(self.assignment.as_deref().unwrap_or(rubric));
        if found.is_empty() {
            found.extend(self.assignments.iter().filter(|it| {
                fold(&it.heading).contains(&fold(rubric))
                    && it.points.is_some_and(|points| worths.contains(&points))
            }));
        }
        found.pop().filter(|_| found.is_empty())
    }

    /// The column's heading and points, whether it takes the points that a person gives, and a remark.
    fn column(&self, grades: &Grades) -> (String, f64, bool, Option<String>) {
        let most =
            |of: fn(&Submission) -> f64| grades.submissions.iter().map(of).fold(0.0, f64::max);
        let (automatic, whole) = (most(|it| it.out_of), most(|it| it.record.total_out_of));
        let items = grades.left_to_a_person.len();
        let has_begun = items == 0
            || grades.submissions.iter().any(|it| super::undecided_items(grades, it).len() < items);
        let (rubric, worth) = (&grades.rubric, if has_begun { whole } else { automatic });
        let Some(Assignment { heading, points }) = self.assignment_for(rubric, [automatic, whole])
        else {
            let remark = format!(
                "Canvas will offer to make {rubric} a new assignment; --assignment names one that it has"
            );
            return (rubric.clone(), worth, has_begun, Some(remark));
        };
        match points.unwrap_or(worth) {
            points if points == automatic && whole > automatic => {
                (heading.clone(), points, false, None)
            }
            points if points == whole && !has_begun => {
                let part = format!("{}, automatic part", title(heading));
                let remark = format!(
                    "{heading} includes points that a person has yet to give, so the column is \"{part}\""
                );
                (part, automatic, false, Some(remark))
            }
            points => {
                let remark = format!(
                    "{heading} is out of {points} in Canvas, but the scores are out of {worth}, and are not scaled"
                );
                (heading.clone(), points, has_begun, (points != worth).then_some(remark))
            }
        }
    }

    pub fn canvas(&self, grades: &Grades) -> Canvas {
        let (heading, points, is_whole, remark) = self.column(grades);
        let prefix = repository_prefix(grades);
        let people: Vec<_> =
            grades.submissions.iter().map(|it| self.people_of(it, &prefix)).collect();
        let mut scores = BTreeMap::new();
        let row = |(submission, own): (&Submission, &Vec<Result<usize, String>>)| {
            if submission.to_review > 0.0 {
                return Err(format!("{} points wait for review", submission.to_review));
            }
            if let Some(item) =
                super::undecided_items(grades, submission).first().filter(|_| is_whole)
            {
                return Err(format!("it has no points yet for {item}"));
            }
            let by_person = grades.left_to_a_person.iter().filter(|_| !is_whole);
            let by_person: f64 =
                by_person.filter_map(|item| submission.record.points_for(&item.name)).sum();
            let score = super::to_hundredths((submission.record.total - by_person).max(0.0));
            let mut names = Vec::new();
            // One of a group may be unknown, and the rest still get their rows.
            for person in own.iter().flatten() {
                let name = &self.people[*person].name;
                if people.iter().flatten().flatten().filter(|other| *other == person).count() > 1 {
                    return Err(format!("{name} has another submission too"));
                }
                names.push(name.as_str());
            }
            scores.extend(own.iter().flatten().map(|person| (*person, score)));
            own.iter().find_map(|person| person.clone().err()).map_or(Ok(names.join("; ")), Err)
        };
        let rows = grades.submissions.iter().zip(&people).map(row).collect();

        let mut writer = csv::Writer::from_writer(Vec::new());
        let mut write = |cells: &[String], last: String| {
            let cells = cells.iter().chain([&last]).map(|cell| spreadsheet_text(cell));
            writer.write_record(cells).expect("memory can be written");
        };
        write(&self.headings, heading);
        let mut possible = vec![String::new(); self.headings.len()];
        possible[0] = "    Points Possible".to_owned();
        write(&possible, points.to_string());
        scores
            .into_iter()
            .for_each(|(person, score)| write(&self.people[person].cells, score.to_string()));
        Canvas { csv: writer.into_inner().expect("memory can be written"), remark, rows }
    }
}

/// What all the names start with, up to a hyphen, as GitHub Classroom's repositories do.
fn repository_prefix(grades: &Grades) -> String {
    let names: Vec<_> = grades.submissions.iter().map(|it| it.name.to_lowercase()).collect();
    let [first, _, ..] = &names[..] else { return format!("{}-", grades.rubric.to_lowercase()) };
    let prefixes = first.rmatch_indices('-').map(|(at, _)| &first[..=at]);
    let mut shared = prefixes.filter(|prefix| names.iter().all(|name| name.starts_with(prefix)));
    shared.next().unwrap_or_default().to_owned()
}
