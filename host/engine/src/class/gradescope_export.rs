//! Who handed in each folder of Gradescope's "Export Submissions".

use std::collections::BTreeMap;
use std::path::Path;

use aalab_results::Student;
use aalab_store::stays_inside;
use anyhow::{Context, Result};
use yaml_rust2::{Yaml, YamlLoader};

pub const METADATA: &str = "submission_metadata.yml";

/// The submitters of each folder.
pub struct Export(BTreeMap<String, Vec<Student>>);

impl Export {
    /// `None` if the folder is not an export.
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(METADATA);
        if !path.is_file() {
            return Ok(None);
        }
        let cannot_read = || format!("cannot read {}", path.display());
        // It holds every autograder's output too, so it may be past the limit of other text files.
        let bytes = std::fs::read(&path).with_context(cannot_read)?;
        let documents = YamlLoader::load_from_str(&encoding_rs::UTF_8.decode(&bytes).0)
            .with_context(cannot_read)?;
        let listed = documents.first().and_then(Yaml::as_hash);
        let listed = listed.with_context(|| format!("{} lists no submission", path.display()))?;
        let student = |it: &Yaml| {
            let [name, id, email] = ["name", "sid", "email"].map(|key| text(field(it, key)));
            Student { name, id, email }
        };
        let submitters =
            |it| field(it, "submitters").as_vec().into_iter().flatten().map(student).collect();
        let folders = listed.iter().map(|(folder, it)| (text(folder), submitters(it)));
        Ok(Some(Self(folders.filter(|(folder, _)| stays_inside(folder)).collect())))
    }

    pub fn folders(&self) -> impl Iterator<Item = &String> {
        self.0.keys()
    }

    /// A folder's name in the grades, and its students. Namesakes get their addresses too.
    pub fn submitters(&self, folder: &str) -> Option<(String, Vec<Student>)> {
        let joined = |students: &[Student], part: fn(&Student) -> &str| {
            students.iter().map(part).collect::<Vec<_>>().join(" & ")
        };
        let students = self.0.get(folder)?;
        let sharing = |part| {
            self.0.values().filter(|other| joined(other, part) == joined(students, part)).count()
        };
        let name = match joined(students, |it| &it.name) {
            name if name.is_empty() => folder.to_owned(),
            name if sharing(|it| &it.name) == 1 => name,
            name if sharing(|it| &it.email) == 1 => {
                format!("{name} ({})", joined(students, |it| &it.email))
            }
            name => format!("{name} ({folder})"),
        };
        Some((name, students.clone()))
    }
}

/// The keys are Ruby's symbols, as in `:name`.
fn field<'a>(object: &'a Yaml, key: &str) -> &'a Yaml {
    let named = |key: String| object.as_hash()?.get(&Yaml::String(key));
    named(format!(":{key}")).or(named(key.to_owned())).unwrap_or(&Yaml::BadValue)
}

fn text(value: &Yaml) -> String {
    match value {
        Yaml::String(text) | Yaml::Real(text) => text.trim().to_owned(),
        Yaml::Integer(number) => number.to_string(),
        _ => String::new(),
    }
}
