//! The table as a Rust library.

use crate::support::{Folder, PARTY, answer, library, play, whole};
use spellwright::render::{self, Look};
use spellwright::{Action, Report, Shown, Table};

fn seated() -> Table {
    let mut table = Table::new(&library(PARTY), 9);
    play(&mut table, "as Aldric");
    table
}

#[test]
fn one_cast_is_the_same_by_every_way_in() {
    const CAST: &str = "cast Shield on Brenna bonus=2";
    let (mut typed, mut built, mut prepared) = (seated(), seated(), seated());
    let receipt = answer(&mut typed, CAST);
    assert_eq!(
        render::text(
            &built.act_on(&Action::new("cast").spell("Shield").on("Brenna").option("bonus", 2)).unwrap(),
            Look::Plain
        ),
        receipt
    );
    let cast = prepared.prepare(CAST).unwrap();
    prepared.perform(&cast).unwrap();
    let [state, next] = ["show", "roll 9d6"].map(|command| answer(&mut typed, command));
    for table in [&mut built, &mut prepared] {
        assert_eq!([answer(table, "show"), answer(table, "roll 9d6")], [state.clone(), next.clone()]);
    }
    for arguments in ["run a.spell --seed 9", "a.spell --seed 9 --scratch"] {
        let out = Folder::with(&[("a.spell", PARTY)]).run(arguments, &format!("as Aldric\n{CAST}\nshow\n")).ok();
        assert!(out.contains(&receipt) && out.contains(&state), "{out}");
    }
}

#[test]
fn undo_is_no_reroll_and_again_keeps_the_dice() {
    let mut table = seated();
    let first = answer(&mut table, "cast Shield bonus=1");
    let roll = whole(&mut table, "roll");
    play(&mut table, "undo");
    assert_eq!(answer(&mut table, "cast Shield bonus=1"), first);
    play(
        &mut table,
        &format!("again on Brenna bonus=3; expect roll == {roll} and base_cost == 6 and target == Brenna"),
    );
    let before = answer(&mut table, "log");
    assert!(table.command("again bonus=9").is_err());
    assert_eq!((answer(&mut table, "log"), before.matches("casts").count()), (before.clone(), 1));
    play(&mut table, &format!("undo; redo; expect roll == {roll}; undo to 0; expect Aldric.fatigue == 12"));
}

#[test]
fn again_after_a_refusal_tries_that_action_and_leaves_the_last() {
    let mut table = seated();
    play(&mut table, "cast Might on Brenna rolled 9; set Aldric.fatigue = 1");
    assert!(table.command("cast Pack rolled 9").is_err());
    play(&mut table, "again stone=Staff; expect count(Aldric.running) == 2 and Aldric.stone[\"Staff\"].charge == 8");
}

#[test]
fn what_was_prepared_notices_when_the_table_has_moved_on() {
    let mut table = seated();
    play(&mut table, "add Wolf");
    let (cast, energy) = (table.prepare("cast Might on Wolf 1").unwrap(), table.reading("Aldric.fatigue").unwrap());
    play(&mut table, "undo");
    assert!(table.perform(&cast).is_err());
    play(&mut table, "rules gurps with skill_costs; add 2 Wolf");
    table.perform(&cast).unwrap();
    assert_eq!(table.read(&energy).unwrap(), table.value("12 - energy").unwrap());
}

#[test]
fn folded_turns_are_saved_and_undone_as_one() {
    let mut table = seated();
    table.take_unsaved();
    (0..3).for_each(|_| {
        drop(table.act_on(&Action::new("cast").spell("Might").on("Brenna").rolled(Shown::Total(5))).unwrap())
    });
    table.fold_history();
    let (mut reopened, recap) = Table::open(&library(PARTY), table.save()).unwrap();
    assert_eq!((recap.turns, whole(&mut reopened, "Brenna.st")), (2, 20));
    play(&mut reopened, "undo; expect Brenna.st == 11 and count(Aldric.running) == 0");
}

#[test]
fn a_hook_changes_one_summoned_wolf_only() {
    let text = format!(
        "{PARTY}amend spell \"Might\" {{ hook success {{ summon(\"Wolf\"); let wolf = summon(\"Wolf\"); wolf.stone[\"Collar\"].charge = 0; }} }}"
    );
    let mut table = Table::new(&library(&text), 1);
    play(&mut table, "as Aldric; cast Might on Brenna rolled 9; add Wolf");
    assert_eq!([1, 2, 3].map(|wolf| whole(&mut table, &format!("Wolf {wolf}.stone[\"Collar\"].charge"))), [2, 0, 2]);
}

#[test]
fn every_nearest_fit_is_accepted() {
    let mut table = Table::new(&library("use dimensions\ncharacter \"Esk\" {}"), 1);
    for (design, rolls) in [
        ("", "12, 2"),
        ("distance=1 mile damage=severe targets=2", "11, 6"),
        ("duration=1 day effects=2 distance=30 yd", "9, 5"),
    ] {
        let Ok(Report::Receipt(receipt)) = table.command(&format!("improvise {design} rolled {rolls}")) else {
            panic!()
        };
        assert!(!receipt.offers.is_empty(), "{receipt:?}");
        play(&mut table, &format!("{}; expect final == actual; undo", receipt.offers[0]));
        receipt.offers.iter().for_each(|offer| play(&mut table, &format!("{offer}; undo")));
        play(&mut table, "undo");
    }
}

#[test]
fn completion_knows_the_system_and_the_table() {
    let mut table = seated();
    play(&mut table, "add 2 Wolf; cast Might on Brenna rolled 9");
    let cases = [
        ("mai", "maintain"),
        ("cast sh", "cast Shield"),
        ("quote cast Shield on Br", "quote cast Shield on Brenna"),
        ("cast Shield on Brenna, Wolf 2", "cast Shield on Brenna, Wolf 2"),
        ("cast Shield bo", "cast Shield bonus="),
        ("cast Shield stone=S", "cast Shield stone=Staff"),
        ("cast Shield keep=y", "cast Shield keep=yes"),
        ("odds 3 times cast Mi", "odds 3 times cast Might"),
        ("end m", "end Might"),
        ("again ite", "again item="),
        ("remove all w", "remove all Wolf"),
        ("add 3 w", "add 3 Wolf"),
        ("set mana=v", "set mana=very_high"),
        ("set Wolf 1.fat", "set Wolf 1.fatigue"),
        ("rules gurps with sk", "rules gurps with skill_costs"),
        ("why ene", "why energy"),
    ];
    for (typed, finished) in cases {
        let found = table.complete(typed);
        assert_eq!(
            found
                .candidates
                .iter()
                .map(|candidate| format!("{}{candidate}", &typed[..found.start]))
                .collect::<Vec<_>>(),
            [finished]
        );
    }
}

#[test]
fn dice_are_read_as_players_write_them() {
    let mut table = seated();
    for (roll, total) in [("6dx2 rolled 20", 40), ("6d×3+18 rolled 20", 78), ("d6-d6 rolled 5, 2", 3)] {
        play(&mut table, &format!("roll {roll}; expect total == {total}"));
    }
    assert!(table.command("roll 6d 2").is_err());
}

#[test]
fn a_spell_is_shown_by_its_formula_when_nobody_acts() {
    let mut table = Table::new(&library("use gurps\nspell \"Heave\" { cost: caster.st / 2 }"), 1);
    assert!(answer(&mut table, "show Heave").contains("caster.st / 2"));
}

#[test]
fn slips_at_the_prompt_are_told_what_to_type() {
    let mut table = Table::new(&library(PARTY), 1);
    play(&mut table, "as Aldric");
    let slips = [
        ("set Aldric.staff.charge = 2", "`stone[\"Staff\"]`"),
        ("set staff.charge = 2", "`Aldric.stone[\"Staff\"]`"),
        ("set Aldric.stone[\"Staff\"] += 2", "`.charge`"),
        ("set Aldric's max fatigue = 5", "`Aldric.max_fatigue`"),
        ("set mana = very high", "`very_high`"),
        ("set Aldric.hp -= 3", "`help character`"),
        ("compare cast Might over modifier=1-3", "`1..3`"),
        ("compare cast Might vs skill_costs", "`gurps with skill_costs`"),
        ("show 1 otherwise 0 + 2", "`(a otherwise b) + c`"),
        ("cast Might on Brena rolled 9", "`Brenna`"),
        ("again on Brenna", "Aldric casts Might on Brenna"),
    ];
    for (command, help) in slips {
        let said = answer(&mut table, command);
        assert!(said.contains(help), "{command}\n{said}");
    }
}
