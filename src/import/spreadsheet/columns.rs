//! Matches a spreadsheet's headings to a system's fields.

use super::prerequisites::REQUIRES;
use crate::base::problem::{Problem, closest};
use crate::import::cells::Fields;
use crate::import::draft::tidy;
use crate::import::problems::ImportError;
use crate::import::{Options, slots, srd};

pub(super) enum Column {
    Field(String),
    /// With its heading.
    Unmatched(String),
    Skipped,
}

/// Other names for a field, as `key` spells them. Each counts only in a system that has the field.
const ALIASES: [(&str, &str); 21] = [
    (REQUIRES, "prerequisites prerequisite prereqs prereq"),
    ("name", "spell spellname title"),
    ("description", "desc text effect"),
    ("notes", "note comment comments"),
    ("cost", "castingcost costtocast energy energycost basecost"),
    ("maintain", "maintenance maintenancecost costtomaintain upkeep"),
    ("time", "castingtime timetocast casttime"),
    ("duration", "lasts"),
    ("class", "spellclass"),
    ("college", "colleges"),
    ("resisted_by", "resist resisted resistance"),
    ("level", "spelllevel lvl"),
    ("classes", "class"),
    ("ritual", "schoolritual isritual"),
    ("area", "rangearea areaofeffect"),
    ("material", "materials componentmisc materialcomponents"),
    ("attack", "attacktype"),
    ("higher_level", "higherlevels athigherlevels"),
    ("verbal", "v componentverbal"),
    ("somatic", "s componentsomatic componentsemantic"),
    ("has_material", "m componentmaterial"),
];

/// A heading without its case, spaces or punctuation.
fn key(heading: &str) -> String {
    heading.to_lowercase().chars().filter(|letter| letter.is_alphanumeric()).collect()
}

pub(super) struct Matcher<'a> {
    options: &'a Options,
    fields: Vec<String>,
    required: Vec<String>,
}

impl<'a> Matcher<'a> {
    pub fn new(system: &Fields, options: &'a Options) -> Result<Self, Problem> {
        let mut fields = vec!["name".to_owned()];
        fields.extend(system.all().map(|field| field.name.to_string()));
        if system.has_learning() {
            fields.push(REQUIRES.into());
        }
        if system.system == srd::SYSTEM {
            fields.extend(slots::COMPONENT_COLUMNS.map(|column| column.0.into()));
        }
        let required = system.all().filter(|field| system.is_required(field)).map(|field| field.name.to_string());
        let matcher = Self { options, fields, required: std::iter::once("name".into()).chain(required).collect() };
        let typed = options.map.iter().map(|pair| &pair.1).chain(&options.columns);
        match typed
            .into_iter()
            .find(|field| !matches!(key(field).as_str(), "skip" | "") && matcher.named(field).is_none())
        {
            Some(field) => {
                let error = ImportError::UnknownField { field: field.clone(), system: system.system.to_string() };
                Err(Problem::of(error).suggest(field, &matcher.fields))
            }
            None => Ok(matcher),
        }
    }

    fn named(&self, heading: &str) -> Option<&String> {
        let heading = key(heading);
        let is_alias = |field: &&String| {
            ALIASES.iter().any(|(name, aliases)| name == field && aliases.split(' ').any(|alias| alias == heading))
        };
        self.fields.iter().find(|field| key(field) == heading).or_else(|| self.fields.iter().find(is_alias))
    }

    fn mapped(&self, heading: &str) -> Option<&str> {
        self.options.map.iter().rev().find(|pair| key(&pair.0) == key(heading)).map(|pair| pair.1.as_str())
    }

    /// How much a row looks like a header.
    pub fn score(&self, row: &[String]) -> usize {
        row.iter().filter(|heading| self.mapped(heading).is_some() || self.named(heading).is_some()).count()
    }

    pub fn columns(&self, header: &[String]) -> Result<Vec<Column>, Problem> {
        let tidy_header = || header.iter().map(|heading| tidy(heading)).collect();
        if self.score(header) == 0 {
            return Err(Problem::of(ImportError::NoHeader {
                first_row: tidy_header(),
                required: self.required.clone(),
            }));
        }
        let is_absent = |column: &&String| !header.iter().any(|heading| key(heading) == key(column));
        if let Some(column) = self.options.map.iter().map(|pair| &pair.0).find(is_absent) {
            return Err(Problem::of(ImportError::UnknownColumn { column: column.clone() }).suggest(column, header));
        }
        let mut taken: Vec<(&String, &String)> = Vec::new();
        let mut columns = Vec::new();
        for (number, heading) in (1..).zip(header) {
            let mapped = self.mapped(heading);
            let is_mapped_elsewhere =
                |field: &&String| self.options.map.iter().any(|pair| self.named(&pair.1) == Some(*field));
            let field = mapped.map_or_else(
                || self.named(heading).filter(|field| !is_mapped_elsewhere(field)),
                |field| self.named(field),
            );
            if let Some((field, earlier)) = taken.iter().find(|(other, _)| Some(*other) == field) {
                return Err(Problem::of(ImportError::RivalColumns {
                    first: earlier.to_string(),
                    second: heading.clone(),
                    field: field.to_string(),
                    are_alike: key(earlier) == key(heading),
                }));
            }
            taken.extend(field.map(|field| (field, heading)));
            columns.push(match field {
                Some(field) => Column::Field(field.clone()),
                None if mapped.is_some() || key(heading) == "skip" => Column::Skipped,
                None if heading.is_empty() => Column::Unmatched(format!("Column {number}")),
                None => Column::Unmatched(tidy(heading)),
            });
        }
        let free: Vec<String> =
            self.fields.iter().filter(|field| !taken.iter().any(|pair| pair.0 == *field)).cloned().collect();
        if let Some(field) = self.required.iter().find(|field| free.contains(field)) {
            return Err(Problem::of(ImportError::MissingColumn { field: field.clone(), header: tidy_header() }));
        }
        // A heading such as "Duration (min)" must not leave its field at the default unnoticed.
        for column in &columns {
            let Column::Unmatched(heading) = column else { continue };
            let first_word = key(heading.split(['(', '[']).next().unwrap_or_default());
            let near = self.named(&first_word).filter(|field| free.contains(field));
            if let Some(field) = near.or_else(|| closest(&first_word, &free).filter(|_| first_word.len() > 2)) {
                return Err(Problem::of(ImportError::DoubtfulColumn {
                    heading: heading.clone(),
                    field: field.clone(),
                }));
            }
        }
        Ok(columns)
    }
}
