//! Magery as a prerequisite.

use crate::import::draft::literal;

/// Code that asks for Magery which helps with any of `colleges`; with none, for general Magery.
/// `level` is such as ">= 2", and without it any mage will do.
pub(in crate::import) fn test(colleges: &[String], level: Option<&str>) -> String {
    let calls = |function: &str, separator: &str| {
        let calls: Vec<_> = colleges.iter().map(|college| format!("{function}({})", literal(college))).collect();
        calls.join(separator)
    };
    match (colleges, level) {
        ([], None) => "mage".into(),
        ([_], None) => calls("mage_for", ""),
        (_, None) => format!("({})", calls("mage_for", " or ")),
        ([], Some(level)) => format!("magery {level}"),
        ([_], Some(level)) => format!("{} {level}", calls("magery_for", "")),
        (_, Some(level)) => format!("max({}) {level}", calls("magery_for", ", ")),
    }
}
