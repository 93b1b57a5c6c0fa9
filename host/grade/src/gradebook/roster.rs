//! Canvas's gradebook export, GitHub Classroom's roster, and who in them handed in a submission.

use std::path::{Path, PathBuf};

use aalab_results::{Student, Submission};
use serde::{Deserialize, Serialize};

use super::sheet::{Sheet, number};

/// What is kept of the files given to `--roster`. It holds nobody's other grades.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Roster {
    /// Those of the columns up to `Section`, which Canvas's importer wants back.
    pub(crate) headings: Vec<String>,
    pub(crate) people: Vec<Person>,
    pub(crate) assignments: Vec<Assignment>,
    /// The assignment that the user named.
    pub assignment: Option<String>,
    accounts: Vec<Account>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Person {
    pub cells: Vec<String>,
    pub name: String,
    canvas_id: String,
    sis_id: String,
    login: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Assignment {
    /// As in `Antialias (4711)`.
    pub heading: String,
    pub points: Option<f64>,
}

/// A line of GitHub Classroom's roster.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Account {
    /// Whatever the teacher listed: a name, an address or a number.
    identifier: String,
    username: String,
    group: String,
}

impl Roster {
    /// Reads a Canvas export, with GitHub Classroom's roster if that is among `paths`.
    pub fn load(paths: &[PathBuf]) -> Result<Self, String> {
        let mut roster = Self::default();
        paths.iter().try_for_each(|path| roster.add(path))?;
        if roster.headings.is_empty() {
            return Err("--roster needs a Canvas gradebook export too".to_owned());
        }
        Ok(roster)
    }

    fn add(&mut self, path: &Path) -> Result<(), String> {
        let has = |cells: &[String], names: &[&str]| {
            names.iter().all(|name| cells.iter().any(|cell| cell == name))
        };
        let is_header = |cells: &[String]| {
            has(cells, &["identifier", "github username"])
                || has(cells, &["student", "id", "section"])
                || has(cells, &["lastname", "firstname", "id", "section"])
        };
        let Some(sheet) = Sheet::read(path, is_header)? else {
            return Err(format!(
                "{} is not a Canvas gradebook export: no row has the headings Student, ID and Section",
                path.display()
            ));
        };
        match sheet.column("github username") {
            Some(username) if sheet.column("section").is_none() => {
                let [identifier, group] =
                    ["identifier", "group name"].map(|name| sheet.column(name));
                self.accounts.extend(sheet.rows.iter().map(|row| Account {
                    identifier: cell(&row.cells, identifier),
                    username: row.cells[username].to_lowercase(),
                    group: words(&cell(&row.cells, group)).join("-"),
                }));
                Ok(())
            }
            _ if !self.headings.is_empty() => {
                Err(format!("{} is a second Canvas export; give one", path.display()))
            }
            _ => self.add_canvas(&sheet),
        }
    }

    fn add_canvas(&mut self, sheet: &Sheet) -> Result<(), String> {
        // The importer knows these by their spelling and their order.
        const HEADINGS: [&str; 9] = [
            "Student",
            "LastName",
            "FirstName",
            "ID",
            "SIS User ID",
            "SIS Login ID",
            "Integration ID",
            "Root Account",
            "Section",
        ];
        let columns = HEADINGS.map(|heading| sheet.column(&heading.to_lowercase()));
        let [student, last, first, id, sis_id, login, ..] = columns;
        let kept =
            || HEADINGS.iter().zip(columns).filter_map(|(heading, at)| Some((*heading, at?)));
        self.headings = kept().map(|(heading, _)| heading.to_owned()).collect();
        let mut points: &[String] = &[];
        for row in &sheet.rows {
            let at = |column| cell(&row.cells, column);
            let name =
                student.map_or_else(|| format!("{}, {}", at(last), at(first)), |_| at(student));
            if at(student.or(last)).eq_ignore_ascii_case("Points Possible") {
                points = &row.cells;
            } else if [id, sis_id, login].iter().any(|column| !at(*column).is_empty()) {
                if !at(id).bytes().all(|byte| byte.is_ascii_digit()) {
                    let cause = format!(
                        "the ID \"{}\" is not one of Canvas's; export the gradebook again",
                        at(id)
                    );
                    return Err(sheet.error(row.line, cause));
                }
                let cells: Vec<_> = kept().map(|(_, column)| at(Some(column))).collect();
                if self.people.iter().all(|person| person.cells != cells) {
                    self.people.push(Person {
                        cells,
                        name,
                        canvas_id: at(id),
                        sis_id: at(sis_id),
                        login: at(login),
                    });
                }
            }
        }
        for (column, heading) in sheet.headings.iter().enumerate() {
            // Totals are "(read only)", and have no id in their headings.
            if title(heading) != heading {
                let points = points.get(column).and_then(|points| number(points));
                self.assignments.push(Assignment { heading: heading.clone(), points });
            }
        }
        match self.people.is_empty() {
            true => Err(sheet.error(1, "this Canvas export lists no student")),
            false => Ok(()),
        }
    }

    /// The indices of those who handed it in, or why they are not known. `prefix` is what the
    /// names of the class's repositories start with.
    pub(crate) fn people_of(
        &self,
        submission: &Submission,
        prefix: &str,
    ) -> Vec<Result<usize, String>> {
        if !submission.record.students.is_empty() {
            return submission.record.students.iter().map(|student| self.find(student)).collect();
        }
        let folder = submission.name.split('/').next().unwrap_or_default().to_lowercase();
        let owner = folder.strip_prefix(prefix).unwrap_or(&folder);
        let by_account = self.identifiers_of(&folder, owner);
        if !by_account.is_empty() {
            return by_account.into_iter().map(|identifier| self.find_label(identifier)).collect();
        }
        let stem = Path::new(owner).file_stem().unwrap_or_default().to_string_lossy();
        let is_file = [".so", ".dylib", ".dll", ".exe"].iter().any(|end| owner.ends_with(end));
        let found = self.find_label(&folder).or_else(|error| {
            self.find_label(if is_file { &stem } else { owner }).map_err(|_| error)
        });
        vec![found]
    }

    /// A repository is named `ASSIGNMENT-USERNAME` or `ASSIGNMENT-GROUP`, and each may hold hyphens.
    fn identifiers_of(&self, folder: &str, owner: &str) -> Vec<&str> {
        let names = self.accounts.iter().flat_map(|account| [&account.username, &account.group]);
        let fits = |name: &&String| {
            !name.is_empty()
                && (*name == owner || (owner == folder && folder.ends_with(&format!("-{name}"))))
        };
        let Some(name) = names.filter(fits).max_by_key(|name| name.len()) else {
            return Vec::new();
        };
        let accounts = self.accounts.iter().filter(|it| it.username == *name || it.group == *name);
        accounts.map(|account| account.identifier.as_str()).collect()
    }

    /// `label` may be any of a student's ids, a login, a name, or the name of Canvas's download.
    fn find_label(&self, label: &str) -> Result<usize, String> {
        self.first_of(
            label,
            &[
                &|person| is_same_login(label, &person.login),
                &|person| is_same_id(label, &person.sis_id) || is_same_id(label, &person.canvas_id),
                &|person| is_same_name(label, &person.name),
                &|person| {
                    let mut parts = label.split('_').filter(|part| *part != "late");
                    parts.next() == Some(&words(&person.name).concat())
                        && parts.next() == Some(&person.canvas_id)
                },
            ],
        )
    }

    fn find(&self, Student { name, id, email }: &Student) -> Result<usize, String> {
        self.first_of(
            name,
            &[
                &|person| is_same_id(id, &person.sis_id),
                &|person| is_same_login(email, &person.login),
                // Two ids that differ are two people, whatever their names.
                &|person| {
                    is_same_name(name, &person.name) && (id.is_empty() || person.sis_id.is_empty())
                },
            ],
        )
    }

    /// The one person who passes the first of `tests` that anybody passes.
    fn first_of(&self, who: &str, tests: &[&dyn Fn(&Person) -> bool]) -> Result<usize, String> {
        for test in tests {
            let found = (0..self.people.len()).filter(|index| test(&self.people[*index]));
            match found.collect::<Vec<_>>()[..] {
                [] => {}
                [index] => return Ok(index),
                _ => return Err(format!("several students in the roster could be {who}")),
            }
        }
        Err(format!("nobody in the roster is {who}"))
    }
}

/// A heading without the id that Canvas adds to it.
pub(super) fn title(heading: &str) -> &str {
    let parts = heading.strip_suffix(')').and_then(|rest| rest.rsplit_once(" ("));
    parts.filter(|(_, id)| id.parse::<u64>().is_ok()).map_or(heading, |(title, _)| title)
}

fn cell(cells: &[String], column: Option<usize>) -> String {
    column.map(|column| cells[column].clone()).unwrap_or_default()
}

fn words(text: &str) -> Vec<String> {
    let words = text.split(|letter: char| !letter.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

/// A spreadsheet drops leading zeros.
fn is_same_id(first: &str, second: &str) -> bool {
    let [first, second] = [first, second].map(|id| id.trim_start_matches('0'));
    !first.is_empty() && first.eq_ignore_ascii_case(second)
}

/// Either may be a whole address where the other is only its first part.
fn is_same_login(first: &str, second: &str) -> bool {
    let is_part = |part: &str, whole: &str| {
        whole.split('@').next().is_some_and(|it| it.eq_ignore_ascii_case(part))
    };
    !first.is_empty()
        && (first.eq_ignore_ascii_case(second) || is_part(first, second) || is_part(second, first))
}

/// Canvas has the family name first.
fn is_same_name(given: &str, listed: &str) -> bool {
    let (family, first) = listed.split_once(',').unwrap_or(("", listed));
    let given = words(given);
    !given.is_empty()
        && [listed, &format!("{first} {family}")].iter().any(|name| words(name) == given)
}
