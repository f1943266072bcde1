//! What a GM types before reading the manual.

use crate::support::{answer, assert_says, library, play, table, whole};
use spellwright::Table;

const GAME: &str = r#"system fray {
  hint "long rest", "nap": "type `rest 8 hours`"
  character {
    st: whole = 10
    hits: whole 0..st starts at st
    part gear { count: whole = 1; weight: whole = 0 }
  }
  spell { duration: lasting = 1 min }
  action cast spell on subjects {
    option range: distance 0 ft or more = 0 ft
    option quiet: yes_no = no
    option look: text = ""
    option helpers: list of character = []
    option tone: low | high = low
    reached = count(subjects)
    step casting { start caster.running for spell.duration; trigger success }
  }
  action hurt on victims {
    option amount: dice
    option kind: fire | cold | none = none
    step harm {
      let harm = rolled amount
      for victim in victims {
        let dodge = rolled 1d6
        if dodge is 6 { say "{victim}: dodges" } else { lower victim.hits by harm }
      }
    }
    says "Harm falls"
  }
  action smash { step smashing { end caster.gear } }
}
spell "Fire" { choose power: 1..5 }
spell "Fire Wall" { choose width: 1..5; choose height: 1..5 }
spell "Frost at Dawn" {}
character "Clay Savilla" { st: 12; gear "Rope": 2 }
character "Clara" {}
character "Old Tom" {}
creature "Wolf" { st: 8 }

system other { character { mood: whole = 0 } }
character "Zoe" {}
"#;

fn game() -> Table {
    let mut table = table(GAME);
    play(&mut table, "as Old Tom; add 12 Wolves");
    table
}

#[test]
fn each_form_means_what_its_plain_form_does() {
    let forms = [
        ("cast Fire power=2 at Clara", "cast Fire on Clara power=2"),
        ("cast fire 2 clara", "cast Fire on Clara power=2"),
        (
            "cast Fire quiet power 2 range 30 on Clay high",
            "cast Fire on Clay Savilla power=2 range=30 ft quiet=yes tone=high",
        ),
        ("cast Fire 2 10 yd quiet no", "cast Fire power=2 range=10 yd quiet=no"),
        ("cast Fire Wa width 1 height=2", "cast Fire Wall width=1 height=2"),
        ("cast Frost at Dawn at Old T", "cast \"Frost at Dawn\" on Old Tom"),
        ("cast Fro look=a quiet light on high", "cast \"Frost at Dawn\" look=\"a quiet light on high\""),
        ("cast Fro helpers Wolf 1-2 and Clara quiet", "cast Frost helpers=Wolf 1, Wolf 2, Clara quiet=yes"),
        ("cast Fro on Wolf 1, 3, 5..6", "cast Frost on Wolf 1, Wolf 3, Wolf 5, Wolf 6"),
        ("cast Fro on all wolves", "cast Frost on Wolf 1-12"),
        ("cast Fro on Wolves", "cast Frost on Wolf 1-12"),
        ("hurt Wolf 1 4", "hurt on Wolf 1 amount=4"),
        (
            "hurt Wolf 1, Wolf 2 2d6 + 1 fire rolled 3, 1, 1",
            "hurt on Wolf 1, Wolf 2 amount=2d6 + 1 kind=fire rolled 3, 1, 1",
        ),
        ("hurt rolled 2 Clara 3", "hurt on Clara amount=3 rolled 2"),
        ("hurt all wolves amount=2 cold", "hurt on Wolf 1-12 amount=2 kind=cold"),
        ("set Clay.hits -= 99", "set Clay Savilla.hits = 0"),
        ("wait 1h30m", "wait 90 min"),
        ("wait 1 hour 30 m", "wait 90 min"),
        ("who", "show"),
    ];
    let sorted = |text: String| {
        let mut pieces: Vec<String> = text.split(['(', ')', ',']).map(|piece| piece.trim().to_owned()).collect();
        pieces.sort();
        pieces
    };
    for (loose, plain) in forms {
        play(&mut game(), plain);
        assert_eq!(sorted(answer(&mut game(), loose)), sorted(answer(&mut game(), plain)), "{loose}");
    }
}

#[test]
fn what_could_mean_two_things_is_refused_with_both() {
    let refusals = [
        ("cast Fro on Cla", "Cla could be Clay Savilla or Clara"),
        ("set Cla.hits = 1", "Cla could be Clay Savilla or Clara"),
        ("cast F", "F could be Fire, Fire Wall or Frost at Dawn"),
        ("cast Fire W", "could be fire wall or Fire and then W"),
        ("cast Fire Wall 2", "write `width=2` or `height=2`"),
        ("cast Fro on Wolf", "Wolf could be Wolf 1, Wolf 2"),
        ("hurt Wolf 13", "nobody at the table is called Wolf 13"),
        ("cast Fro on \"Old Tomm\"", "did you mean"),
        ("cast Fro on Zoe", "Zoe is a character of other"),
        ("add Wolff st=3", "did you mean"),
        ("add Bandit", "write `add \"Bandit\"`"),
        ("wait 30m", "distance"),
        ("long rest", "type `rest 8 hours`"),
        ("kill Clara", "type `remove NAME`"),
    ];
    for (command, words) in refusals {
        let mut table = game();
        let before = table.save().to_owned();
        assert_says(&answer(&mut table, command), words);
        assert_eq!(table.save(), before, "{command}");
    }
}

#[test]
fn a_number_or_an_absent_name_is_not_the_start_of_another() {
    let mut table = table(&GAME.replace("\"Clara\"", "\"Clay\""));
    play(&mut table, "add 10 Wolf; remove Wolf 1, Clay");
    assert_says(&answer(&mut table, "as Wolf 1"), "nobody at the table is called Wolf 1");
    assert_says(&answer(&mut table, "as Clay"), "`add Clay` brings them");
}

#[test]
fn the_targets_system_answers_an_action_that_is_nobodys() {
    let mut table = table(GAME);
    play(&mut table, "hurt Clara 3 rolled 1; as Zoe; hurt Clara 2 rolled 1");
    assert_eq!(whole(&mut table, "Clara.hits"), 5);
    assert_says(&answer(&mut crate::support::table(GAME), "cast Fire 1 on Clara"), "as ");
}

#[test]
fn again_corrects_a_line_however_it_was_typed() {
    let mut table = game();
    play(
        &mut table,
        "cast Fire 2 at Clara; again 3; expect power is 3; again power 4 quiet; expect power is 4 and quiet",
    );
    play(&mut table, "hurt Wolf 1 4 rolled 1; again Wolf 2; expect Wolf 1.hits is 8 and Wolf 2.hits is 4");
}

#[test]
fn many_targets_make_a_table() {
    let receipt = answer(&mut game(), "hurt Wolf 1-4 3 rolled 1, 6, 2, 3");
    let rows: Vec<String> = receipt.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    assert_eq!(rows[1..], ["dodge hits", "Wolf 1 1 8 -> 5", "Wolf 2 6 dodges", "Wolf 3 2 8 -> 5", "Wolf 4 3 8 -> 5"]);
}

const EVENING: &str = r#"add 2 Bandits st=14; add Wolf as Fang st=11; add "Wolff"; hurt all bandits 4 rolled 1, 1
give Clara gear Lamp 3 weight=2; take Clay gear Rope; give Clay gear Rope; give Old Tom gear Pot; smash
set Clay.st = 3; reset Clay.st; set Clara.st = 4; reset Clara; note He said "run // now
cast Fro on "the door", Clara; cast Fire 1; end all Fire"#;

const AFTERWARDS: &str = r#"expect Bandit 2.hits is 10 and Fang.hits is 11 and Wolff 1.st is 10
expect Clara.gear["Lamp"].count is 3 and "Clay Savilla".gear["Rope"].count is 1 and count("Old Tom".gear) is 0
expect Clara.st is 10 and Clara.hits is 10 and count("Old Tom".running) is 1"#;

#[test]
fn what_the_gm_arranges_is_saved_and_can_be_undone() {
    let mut played = game();
    let before = answer(&mut played, "show all");
    play(&mut played, EVENING);
    play(&mut played, AFTERWARDS);
    let (mut reopened, _) = Table::open(&library(GAME), played.save()).unwrap();
    play(&mut reopened, AFTERWARDS);
    assert_eq!(answer(&mut reopened, "show all"), answer(&mut played, "show all"));
    assert_says(&answer(&mut reopened, "show"), "Frost at Dawn on Clara and the door");
    assert_says(&answer(&mut reopened, "log all"), "Note: He said \"run // now");
    play(&mut reopened, "end Frost on \"the door\"; undo to 2");
    assert_eq!(answer(&mut reopened, "show all"), before);
}

#[test]
fn a_field_that_is_reset_follows_its_sheet_again() {
    let mut played = game();
    play(&mut played, "set Clay.st = 3; reset Clay.st");
    let (mut edited, _) = Table::open(&library(&GAME.replace("st: 12", "st: 15")), played.save()).unwrap();
    assert_eq!(whole(&mut edited, "\"Clay Savilla\".st"), 15);
}

#[test]
fn another_answer_does_not_move_real_dice_to_another_roll() {
    let hexes = std::fs::read_to_string(crate::support::root().join("examples/hexes.spell")).unwrap();
    let mut table = table(&hexes);
    play(&mut table, "as Doc; cast Prickle on Rival Widow.counter=yes rolled 1, 2");
    let refusal = answer(&mut table, "again Rival.counter=no");
    assert_says(&refusal, "real roll number 2 was for nerve (Rival), and would now be for nerve (Widow)");
    play(&mut table, "again Rival.counter=no rolled 1, 1; expect Rival.grit is 1 and Widow.grit is 1");
}

#[test]
fn the_first_target_of_nobodys_action_has_its_row() {
    let mut table = table(GAME);
    play(&mut table, "add 4 Wolves");
    let receipt = answer(&mut table, "hurt all Wolves 2 rolled 1, 1, 1, 1");
    assert_eq!(receipt.lines().filter(|line| line.contains("1      8 -> 6")).count(), 4, "{receipt}");
}

#[test]
fn a_sheet_leaves_out_what_its_character_does_not_have() {
    let mut table = table("use spell_slots\ncharacter \"Pip\" { ritual_caster: no }");
    let sheet = answer(&mut table, "show Pip");
    assert_says(&sheet, "slots_1 2");
    assert_says(&sheet, "ritual_caster no");
    for lacked in ["slots_2", "points", "position", "temp_hits", "arcane_recovery"] {
        assert!(!sheet.contains(lacked), "{sheet}");
    }
}
