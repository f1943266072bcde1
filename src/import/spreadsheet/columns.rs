//! Matches a spreadsheet's headings to a system's fields.

use super::prerequisites::REQUIRES;
use crate::base::diagnostic::series;
use crate::base::problem::{Problem, closest};
use crate::import::cells::Fields;
use crate::import::draft::tidy;
use crate::import::{Options, refusal, slots, srd};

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
        fields.extend(system.has_learning().then(|| REQUIRES.into()));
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
                Err(refusal(format!("a spell has no field `{field}` in {}", system.system))
                    .suggest(field, &matcher.fields))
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
        let shown = series(header.iter().take(30).map(|heading| format!("`{:.30}`", tidy(heading))), "and");
        if self.score(header) == 0 {
            return Err(refusal(format!("no header names a field; the first row is {shown}")).help(format!(
                "if it has no header, name its columns in order, as in `--columns {},skip`; if it has, add `--map \"{:.30}=name\"`",
                self.required.join(","),
                tidy(header.first().map_or("", String::as_str))
            )));
        }
        let is_absent = |column: &&String| !header.iter().any(|heading| key(heading) == key(column));
        if let Some(column) = self.options.map.iter().map(|pair| &pair.0).find(is_absent) {
            return Err(refusal(format!("it has no column `{column}`")).suggest(column, header));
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
                let problem = refusal(format!("the columns `{earlier}` and `{heading}` could both be `{field}`"));
                return Err(problem.help(match key(earlier) == key(heading) {
                    true => "rename one of them in the file".into(),
                    false => format!("choose one: `--map \"{earlier}={field}\"` or `--map \"{heading}={field}\"`"),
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
            let problem = refusal(format!("no column gives `{field}`; the columns are {shown}"));
            return Err(problem.help(format!("add `--map \"COLUMN={field}\"`")));
        }
        // A heading such as "Duration (min)" must not leave its field at the default unnoticed.
        for column in &columns {
            let Column::Unmatched(heading) = column else { continue };
            let first_word = key(heading.split(['(', '[']).next().unwrap_or_default());
            let near = self.named(&first_word).filter(|field| free.contains(field));
            if let Some(field) = near.or_else(|| closest(&first_word, &free).filter(|_| first_word.len() > 2)) {
                let help = format!("add `--map \"{heading}={field}\"`, or `--map \"{heading}=skip\"`");
                return Err(refusal(format!("the column `{heading}` may or may not be `{field}`")).help(help));
            }
        }
        Ok(columns)
    }
}
