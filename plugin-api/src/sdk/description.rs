//! How a plugin describes itself, and the arguments that it gets back.

use crate::Property;

/// What `aalab plugins` and the report say of a plugin.
#[derive(Clone, Copy, Debug)]
pub struct Description {
    /// Lower-case ASCII letters, digits and hyphens.
    pub id: &'static str,
    /// One line.
    pub summary: &'static str,
    /// The known technique that the plugin claims and is graded as, or empty.
    pub technique: &'static str,
    /// What the plugin promises of its default settings, and is tested on.
    pub properties: &'static [Property],
    /// The paper or other origin of the method, or empty.
    pub source: &'static str,
    /// What the method is bad at, or empty.
    pub weakness: &'static str,
    /// What users may set, as in `id:name=value`.
    pub parameters: &'static [Parameter],
}

impl Description {
    /// A description with no claim and no parameters.
    pub const fn new(id: &'static str, summary: &'static str) -> Self {
        Self {
            id,
            summary,
            technique: "",
            properties: &[],
            source: "",
            weakness: "",
            parameters: &[],
        }
    }
}

/// A setting with its default. The host checks values before the plugin sees them.
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub(crate) name: &'static str,
    pub(crate) summary: &'static str,
    pub(crate) domain: Domain,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Domain {
    Integer { default: i32, range: [i32; 2] },
    Number { default: f64, range: [f64; 2] },
    Choice(&'static [&'static str]),
    Kernel(&'static str),
    File,
}

impl Parameter {
    /// A whole number within an inclusive range.
    pub const fn integer(
        name: &'static str,
        summary: &'static str,
        default: i32,
        range: [i32; 2],
    ) -> Self {
        Self { name, summary, domain: Domain::Integer { default, range } }
    }

    /// A real number within an inclusive range.
    pub const fn number(
        name: &'static str,
        summary: &'static str,
        default: f64,
        range: [f64; 2],
    ) -> Self {
        Self { name, summary, domain: Domain::Number { default, range } }
    }

    /// One of a few words; the first is the default.
    pub const fn choice(
        name: &'static str,
        summary: &'static str,
        choices: &'static [&'static str],
    ) -> Self {
        Self { name, summary, domain: Domain::Choice(choices) }
    }

    /// The id of a kernel plugin, to pass to [`Texture::resample`](crate::Texture::resample).
    pub const fn kernel(name: &'static str, summary: &'static str, default: &'static str) -> Self {
        Self { name, summary, domain: Domain::Kernel(default) }
    }

    /// A file that the user names, and the host reads. It has no default.
    pub const fn file(name: &'static str, summary: &'static str) -> Self {
        Self { name, summary, domain: Domain::File }
    }
}

/// The value of each declared parameter. Asking for an undeclared one panics.
#[derive(Clone, Debug)]
pub struct Arguments {
    pub(crate) values: Vec<(&'static str, f64, String)>,
    /// The content of each file that was named, in the order of `values`.
    pub(crate) files: Vec<Option<Vec<u8>>>,
}

impl Arguments {
    /// The defaults, for a plugin's own tests.
    pub fn defaults(description: &Description) -> Self {
        let value = |parameter: &Parameter| match parameter.domain {
            Domain::Integer { default, .. } => (parameter.name, default.into(), String::new()),
            Domain::Number { default, .. } => (parameter.name, default, String::new()),
            Domain::Choice(choices) => (parameter.name, 0.0, choices[0].to_owned()),
            Domain::Kernel(default) => (parameter.name, 0.0, default.to_owned()),
            Domain::File => (parameter.name, 0.0, String::new()),
        };
        let values: Vec<_> = description.parameters.iter().map(value).collect();
        Self { files: vec![None; values.len()], values }
    }

    /// Sets one value without checking it, for a plugin's own tests.
    #[must_use]
    pub fn with(mut self, name: &str, value: &str) -> Self {
        let position = self.position(name);
        self.values[position].1 = value.parse().unwrap_or_default();
        self.values[position].2 = value.to_owned();
        self
    }

    /// Sets the content of a file parameter, for a plugin's own tests.
    #[must_use]
    pub fn with_file(mut self, name: &str, content: &[u8]) -> Self {
        let position = self.position(name);
        self.files[position] = Some(content.to_vec());
        self
    }

    /// The content of a file parameter, if the user named a file.
    pub fn file(&self, name: &str) -> Option<&[u8]> {
        self.files[self.position(name)].as_deref()
    }

    /// The value of an integer parameter.
    pub fn integer(&self, name: &str) -> i32 {
        self.values[self.position(name)].1 as i32
    }

    /// The value of a number parameter.
    pub fn number(&self, name: &str) -> f32 {
        self.values[self.position(name)].1 as f32
    }

    /// The value of a choice or kernel parameter. Of a file it is the path, for messages alone.
    pub fn text(&self, name: &str) -> &str {
        &self.values[self.position(name)].2
    }

    fn position(&self, name: &str) -> usize {
        let position = self.values.iter().position(|value| value.0 == name);
        position.unwrap_or_else(|| panic!("the parameter `{name}` is not declared"))
    }
}
