//! Odds say what they are of, and hide no error.

use crate::support::{Folder, PARTY, answer, assert_says, play, table};
use spellwright::Report;

#[test]
fn an_error_in_a_rule_is_reported_with_its_chance() {
    let mut game = table(
        r#"system s { character {}
             action draw { step a { let card = rolled d4 }; worth = cases card { 1..3: 5 }; show card } }
           character "Ida" {}"#,
    );
    let said = answer(&mut game, "odds draw for worth");
    assert_says(&said, "no row");
    assert_says(&said, "25.0%");
    assert!(game.command("simulate 100 trials of draw for worth").is_err());
}

#[test]
fn an_error_in_a_hook_is_no_refusal() {
    let mut game = table(&format!(
        "{PARTY}amend spell \"Might\" {{ hook failure {{ for each in targets {{ each.hts -= 1; }} }} }}"
    ));
    play(&mut game, "as Aldric");
    let error = game.command("odds cast Might on Brenna for Brenna.hits").unwrap_err();
    assert_says(&error.diagnostic.message, "hts");
}

#[test]
fn every_distribution_adds_up_to_one() {
    let mut game = table(PARTY);
    play(&mut game, "as Aldric; cast Might on Brenna rolled 9");
    for question in
        ["cast Shield bonus=5", "3 times cast Shield bonus=3 for energy", "cast Pack then cast Shield bonus=5"]
    {
        let Ok(Report::Odds(odds)) = game.command(&format!("odds {question}")) else { panic!("{question}") };
        assert!(!odds.distributions.is_empty());
        for distribution in odds.distributions {
            let sum: f64 = distribution.outcomes.iter().map(|(_, chance)| chance.value()).sum();
            assert!((sum - 1.0).abs() < 1e-9, "{question}: {} adds up to {sum}", distribution.name);
        }
    }
}

#[test]
fn an_entry_that_may_have_ended_has_a_mean() {
    let mut game = table(
        r#"system s { character { record task { done: whole = 0 } }
             action begin { step a { start caster.task for permanent } }
             action toil own in task { step a { if rolled d4 is 1 { end own } else { own.done += 1 } } } }
           character "Ida" {}"#,
    );
    play(&mut game, "begin; odds 2 times toil; expect mean(first(Ida.task).done) == 9/8");
}

#[test]
fn a_sweep_answers_where_a_later_step_is_sure_to_be_refused() {
    let mut game = table(PARTY);
    play(&mut game, "as Aldric");
    let said = answer(&mut game, "compare 30 times cast Shield over bonus=4..5 for completed");
    assert_says(&said, "mean completed, over all outcomes");
}

#[test]
fn a_swept_field_is_as_if_written_on_the_sheet() {
    let mut game = table(
        "use spell_slots\nspell \"Ray\" { level: 1; damage: (slot)d4 }\ncharacter \"Ida\" { level: 1; knows \"Ray\" }",
    );
    let said = answer(&mut game, "compare cast Ray slot=2 over Ida.level=3..4 for damage");
    assert_eq!(said.matches("5.00").count(), 2, "{said}");
}

#[test]
fn a_swept_option_reaches_every_action() {
    let mut game = table(
        r#"system s { character { score: whole = 0 }
             action push { option by: 1..9 = 1; step a { caster.score += by } } }
           character "Ida" {}"#,
    );
    assert_says(&answer(&mut game, "compare push then push over by=7..7 for Ida.score"), "14.0");
}

#[test]
fn sampled_figures_are_marked_in_every_file() {
    let folder = Folder::with(&[("a.spell", PARTY)]);
    for file in ["a.csv", "a.md", "a.html"] {
        folder.run("run a.spell", &format!("compare roll d1000000! over Aldric.st=9..9 for total to {file}")).ok();
        assert_says(&folder.read(file).to_lowercase(), "sampled");
    }
}

#[test]
fn a_choice_in_brackets_is_part_of_the_roll() {
    play(&mut table(PARTY), "odds roll (if d4 == 1 then 0 else 2d6); expect mean(total) == 21/4");
}

#[test]
fn the_last_action_is_not_passed_off_as_a_total() {
    let mut game = table(PARTY);
    play(&mut game, "as Aldric; odds 2 times cast Might for sum(each who in characters: who.fatigue)");
    play(&mut game, "odds 2 times cast Might; expect mean(energy) < 1 and mean(sum(energy)) == 2 * mean(energy)");
}

#[test]
fn the_chance_of_refusal_is_compared_once() {
    let mut game = table(PARTY);
    play(&mut game, "as Aldric");
    let said = answer(&mut game, "compare 9 times cast Shield over bonus=4..5 for refused, completed");
    assert_eq!(said.matches("chance: refused").count(), 1, "{said}");
}
