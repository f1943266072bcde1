//! A correction is offered only if the corrected text would be accepted.

use crate::support::{PARTY, answer, assert_says, errors, play, table};

#[test]
fn a_command_is_corrected_only_to_one_that_works() {
    let mut game = table(PARTY);
    play(&mut game, "as Aldric");
    for (typed, meant) in [("cats Might", "cast"), ("quote cats Might", "cast"), ("cast Mihgt on Brena", "Might")] {
        assert_says(&answer(&mut game, typed), &format!("did you mean `{meant}`?"));
    }
    for typed in ["odds as Aldric", "quote shwo", "expect Aldric.hits Brenna", "expect Aldric.max power == 1"] {
        let said = answer(&mut game, typed);
        assert!(said.starts_with("error") && !said.contains("did you mean"), "{said}");
    }
    assert_says(&answer(&mut game, "expect Aldric.max hits == 10"), "did you mean `max_hits`?");
    play(&mut game, "expect clock == 0 s and Aldric.fatigue == 12");
}

#[test]
fn a_file_is_corrected_only_to_one_that_checks() {
    let system = |rule: &str| format!("system s {{ character {{ top_speed: whole = 1\n {rule}\n }} }}");
    assert_says(&errors(&system("pace = top speed")), "did you mean `top_speed`?");
    assert_says(&errors(&system("pace = top_sped")), "did you mean `top_speed`?");
    for rule in ["pace = low speed", "pace = top_speed plus one"] {
        assert!(!errors(&system(rule)).contains("did you mean"), "{rule}");
    }
}
