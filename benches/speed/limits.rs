//! Every limit, just under and far over.

use crate::limit_cases::CASES;
use crate::measured;

pub fn limits() {
    println!("\n| Limit | Just under | Far over |\n|---|--:|--:|");
    let folder = tempfile::tempdir().unwrap();
    for case in CASES {
        let [under, over] = case.sizes.map(|size| {
            let arguments = case.set_up(folder.path(), size);
            measured(folder.path(), &arguments.iter().map(String::as_str).collect::<Vec<_>>())
        });
        assert_eq!(under.status, Some(0), "{}: {}", case.limit, under.said);
        assert!(over.said.contains(case.says), "{}: {}", case.limit, over.said);
        println!("| `{}` | {under} | {over} |", case.limit);
    }
}
