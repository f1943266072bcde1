//! `check` and `test`.

use super::{Stop, load, look_of};
use crate::app::files::Shelf;
use crate::base::diagnostic::{Diagnostic, counted};
use crate::render::{self, clean};
use crate::run_tests;
use std::io::{self, Write};

pub(super) fn check(shelf: &Shelf, json: bool) -> Result<bool, Stop> {
    #[derive(serde::Serialize)]
    struct Line<'a> {
        severity: &'a str,
        #[serde(flatten)]
        diagnostic: &'a Diagnostic,
    }
    if !json {
        let library = shelf.load()?;
        let warnings = library.proofread();
        io::stderr().write_all(render::warnings(&warnings, look_of(&io::stderr())).as_bytes())?;
        let but =
            if warnings.is_empty() { String::new() } else { format!(", but {}", counted(warnings.len(), "warning")) };
        writeln!(io::stdout(), "No mistakes{but}: {}.", library.summary())?;
        return Ok(true);
    }
    let (severity, found) =
        shelf.load().map_or_else(|errors| ("error", errors), |library| ("warning", library.proofread()));
    found
        .iter()
        .try_for_each(|diagnostic| writeln!(io::stdout(), "{}", render::to_json(&Line { severity, diagnostic })))?;
    Ok(severity == "warning")
}

pub(super) fn test(shelf: &Shelf) -> Result<bool, Stop> {
    let library = load(shelf)?;
    let mut out = io::stdout().lock();
    let look = look_of(&io::stdout());
    let mut passed = 0;
    let mut failed = 0;
    for outcome in run_tests(&library) {
        let Some(failure) = outcome.failure else {
            passed += 1;
            writeln!(out, "ok    {}", clean(&outcome.name))?;
            continue;
        };
        failed += 1;
        write!(
            out,
            "FAIL  {} ({})\n\n{}",
            clean(&outcome.name),
            clean(&outcome.place),
            render::diagnostics(&[failure], look)
        )?;
        outcome
            .last_report
            .iter()
            .try_for_each(|report| write!(out, "\nThe last receipt was:\n{}", render::text(report, look)))?;
        writeln!(out)?;
    }
    writeln!(out, "{passed} passed, {failed} failed")?;
    Ok(failed == 0)
}
