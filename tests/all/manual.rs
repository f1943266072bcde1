//! Runs every example in the README and the manual. `docs/contributing.md` says how they are written.
//! With `UPDATE_DOCS` set, rewrites their output instead: in every page, or only in those whose path holds its value.

use crate::support::{answer, entries, root};
use spellwright::render::{self, Look};
use spellwright::{Library, Source, Table, run_tests};
use std::path::{Path, PathBuf};

const SEED: u64 = 1;

#[derive(Default)]
struct Page {
    /// The `spell` blocks that make up the current library; with none, it is the demo.
    files: Vec<Source>,
    scripts: Vec<Source>,
    table: Option<Table>,
}

impl Page {
    fn load(&self) -> Result<Library, String> {
        let script = |_: &Source, name: &str| {
            self.scripts.iter().find(|script| script.name() == name).cloned().ok_or("no such block".into())
        };
        let loaded = if self.files.is_empty() {
            Library::demo()
        } else {
            Library::load_with_scripts(self.files.clone(), &script)
        };
        loaded.map_err(|errors| render::diagnostics(&errors, Look::Plain))
    }

    /// The block as it should read.
    fn block(&mut self, info: &str, body: &str) -> Result<String, String> {
        match info.split(' ').collect::<Vec<_>>()[..] {
            ["spell", ref marks @ ..] if !marks.contains(&"fragment") => {
                let earlier =
                    if marks.contains(&"more") { self.files.pop().map(|file| file.text().to_owned()) } else { None };
                (self.files, self.table) =
                    (vec![Source::new("my.spell", format!("{}{body}", earlier.unwrap_or_default()))], None);
                if !marks.contains(&"broken")
                    && let Some(failure) = run_tests(&self.load()?).find_map(|outcome| outcome.failure)
                {
                    return Err(render::diagnostics(&[failure], Look::Plain));
                }
            }
            ["rhai", name] => self.scripts.push(Source::new(name, body)),
            ["text", "errors"] => return self.load().err().ok_or("the library has no errors".into()),
            ["transcript", ref marks @ ..] => {
                self.files.retain(|_| !marks.contains(&"demo"));
                let mut table = match self.table.take().filter(|_| marks.is_empty()) {
                    Some(table) => table,
                    None => Table::new(&self.load()?, SEED),
                };
                let is_prompt = |prompt: &str| {
                    !prompt.starts_with(' ')
                        && !prompt.ends_with([' ', '-'])
                        && !prompt.contains([':', '`', ';'])
                        && prompt.len() < 16
                };
                let commands =
                    body.lines().filter_map(|line| line.split_once("> ")).filter(|(prompt, _)| is_prompt(prompt));
                let play = |(_, command)| {
                    format!(
                        "{}> {command}\n{}",
                        table.actor_name().unwrap_or_default().to_owned(),
                        answer(&mut table, command)
                    )
                };
                let transcript = commands.map(play).collect();
                self.table = Some(table);
                return Ok(transcript);
            }
            _ => {}
        }
        Ok(body.into())
    }
}

fn reference(system: &str, topic: &str) -> String {
    let report =
        Table::new(&crate::support::library(&format!("use {system}")), SEED).command(&format!("help {topic}")).unwrap();
    format!("\n{}\n", render::markdown(&report))
}

fn as_it_should_read(path: &Path, text: &str) -> String {
    let (mut page, mut out, mut lines) = (Page::default(), String::new(), text.split_inclusive('\n').enumerate());
    while let Some((index, line)) = lines.next() {
        out += line;
        let mut until = |end: &str| {
            lines.by_ref().map(|(_, line)| line).take_while(|line| line.trim_end() != end).collect::<String>()
        };
        if let Some(info) = line.strip_prefix("```") {
            out += &page
                .block(info.trim(), &until("```"))
                .unwrap_or_else(|why| panic!("{}:{}\n{why}", path.display(), index + 1));
            out += "```\n";
        } else if let Some((system, topic)) =
            line.strip_prefix("<!-- reference: ").and_then(|rest| rest.trim_end().strip_suffix(" -->")?.split_once(' '))
        {
            until("<!-- end -->");
            out += &reference(system, topic);
            out += "<!-- end -->\n";
        }
    }
    out
}

pub fn pages() -> Vec<PathBuf> {
    let all = entries("docs").into_iter().flat_map(|path| if path.is_dir() { entries(path) } else { vec![path] });
    all.chain([root().join("README.md")])
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .collect()
}

#[test]
fn every_example_prints_what_the_manual_shows() {
    let update = std::env::var("UPDATE_DOCS").ok();
    for path in pages()
        .iter()
        .filter(|path| update.as_ref().is_none_or(|only| only == "1" || path.to_string_lossy().contains(only)))
    {
        let text = std::fs::read_to_string(path).unwrap();
        let wanted = as_it_should_read(path, &text);
        if update.is_some() && wanted != text {
            std::fs::write(path, &wanted).unwrap();
        }
        let differing = text.lines().zip(wanted.lines()).enumerate().find(|(_, (is, should))| is != should);
        assert!(
            update.is_some() || wanted == text,
            "{} is out of date; run with UPDATE_DOCS=1\n{differing:#?}",
            path.display()
        );
    }
}

#[test]
fn every_link_between_pages_leads_somewhere() {
    for path in pages() {
        let text = std::fs::read_to_string(&path).unwrap();
        for target in text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split([')', '#']).next())
            .filter(|target| !target.is_empty() && !target.contains(':'))
        {
            assert!(path.parent().unwrap().join(target).exists(), "{} links to {target}", path.display());
        }
    }
}
